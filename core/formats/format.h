#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/explanation.h"
#include "core/formats/read_options.h"
#include "core/io/byte_source.h"
#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview {

/// What a reader is told of its file.
struct Input {
    std::string path; ///< as the user gave it; "-" for standard input
    /// `path` is an uncompressed regular file, which a library may open by itself.
    bool isPlainFile = false;
    ReadOptions options;
};

/// Reads one file. Its Errors give the position and the cause; the loader adds the file's name.
class Reader {
public:
    virtual ~Reader() = default;

    /// Reads until `source` has nothing more for now; a followed file gets further calls. A reader
    /// that streams calls `afterChunk` between chunks, where snapshot() may be called.
    virtual void read(ByteSource& source, const Job& job,
                      const std::function<void()>& afterChunk) = 0;

    /// What has been read so far, without changing what is read later. A half-written last record
    /// waits. Empty when there is nothing to show yet.
    [[nodiscard]] virtual std::optional<Trace> snapshot(const Job& /*job*/) { return {}; }

    /// The input has ended. Called once, last.
    [[nodiscard]] virtual Trace finish(const Job& job) = 0;
};

struct ExampleQuery {
    std::string title;
    std::string sql;
};

/// A small example for the empty window. The title of a simulated one says so.
struct Demo {
    std::string title;       ///< "CMSSW job, 8 streams"
    std::string howToRecord; ///< one line on making a real one
    /// Writes it into an existing folder and returns the file or folder to open.
    std::function<std::string(const std::string& folder)> write;
};

/// A family of inputs, whose files merge into one timeline. Stateless.
class Format {
public:
    virtual ~Format() = default;

    /// Trace::format, and `format` in `info --json`.
    [[nodiscard]] virtual std::string_view id() const = 0;
    [[nodiscard]] virtual std::string_view title() const = 0;

    /// Judges by `head`, the file's first MiB or all of it, with no byte order mark.
    [[nodiscard]] virtual bool recognises(std::string_view head) const = 0;
    [[nodiscard]] virtual std::unique_ptr<Reader> open(const Input& input) const = 0;

    /// Names the recording that a source holds, in the same words whatever form it was saved in.
    /// Of files with the same identity only the fullest is read. The default is empty, which
    /// leaves it to the loader to compare the sources' slices.
    [[nodiscard]] virtual std::string identityOf(const Source& source) const;

    /// Makes one timeline of several files, or of one. The default is mergeTraces().
    [[nodiscard]] virtual Trace combine(std::vector<Trace> traces, const Job& job) const;

    /// Which of the trace's sources belong to one run: a number for each, equal within a run. The
    /// default is that each source is a run of its own.
    [[nodiscard]] virtual std::vector<std::uint32_t> runOfSources(const Trace& trace) const;
    /// The budget, findings and verdict of one run, over its part in `range`. The caller ranks the
    /// findings. Call it on a worker.
    [[nodiscard]] virtual Diagnosis diagnose(const TracePtr& run, TimeRange range,
                                             const Job& job) const;

    /// The format's summaries. Returns at once: the work is in each panel's compute().
    [[nodiscard]] virtual std::vector<Panel> panels(const TracePtr& trace,
                                                    const PanelScope& scope) const;
    /// Returns at once, too.
    [[nodiscard]] virtual std::vector<SqlTable> tables(const TracePtr& trace) const;
    [[nodiscard]] virtual std::vector<ExampleQuery> exampleQueries() const;
    /// For one run. May build indexes, so call it on a worker and keep the result. May be null.
    [[nodiscard]] virtual std::shared_ptr<const Explainer> explainer(const TracePtr& run,
                                                                     const Job& job) const;
    /// The inverse of FormatData::save(). Throws Error for bytes that it cannot use.
    [[nodiscard]] virtual std::shared_ptr<const FormatData> restoreData(std::string_view bytes,
                                                                        const Job& job) const;
    /// Works out the roles of lanes and slices for a SQLite export that has none.
    virtual void upgradeExport(Trace& trace, const Job& job) const;
    [[nodiscard]] virtual std::optional<Demo> demo() const;
};

} // namespace stallview
