#include "core/formats/darshan/darshan_format.h"

#include "core/base/error.h"
#include "core/formats/darshan/binary/binary_reader.h"
#include "core/formats/darshan/causes/explainer.h"
#include "core/formats/darshan/findings/diagnose.h"
#include "core/formats/darshan/job_identity.h"
#include "core/formats/darshan/lanes/timeline.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/darshan/sql_tables.h"
#include "core/formats/darshan/text/text_splitter.h"
#include "core/io/line_chunker.h"
#include "core/io/output_file.h"
#include "core/io/whole_input.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace stallview {
namespace darshan {
namespace {

/// Gives back the bytes that were taken to tell binary from text, then the rest.
class ResumedSource final : public ByteSource {
public:
    ResumedSource(std::string taken, ByteSource& rest) : m_taken(std::move(taken)), m_rest(rest) {}
    std::size_t read(std::span<char> buffer) override {
        const std::size_t count = m_taken.read(buffer);
        return count + (count < buffer.size() ? m_rest.read(buffer.subspan(count)) : 0);
    }

private:
    MemorySource m_taken;
    ByteSource& m_rest;
};

/// Darshan writes a log when the job ends, so there is nothing to show before all of it is read.
class LogReader final : public Reader {
public:
    explicit LogReader(const Input& input) : m_input(input), m_chunker(input.options.chunkBytes) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& afterChunk) override {
        constexpr std::size_t kHeadBytes = 16;
        while (!m_text && m_bytes.size() < kHeadBytes)
            if (!readBytes(source, kHeadBytes - m_bytes.size()))
                return;
        if (!m_text && isBinaryLog(m_bytes)) {
            reserveForFile(job);
            return appendRest(m_bytes, source, job);
        }
        if (!m_text)
            m_text.emplace();
        ResumedSource resumed(std::exchange(m_bytes, {}), source);
        for (std::string chunk; m_chunker.next(resumed, chunk); afterChunk()) {
            job.checkpoint();
            m_text->read(chunk);
        }
    }

    Trace finish(const Job& job) override {
        if (!m_text && isBinaryLog(m_bytes))
            return finishBinary(job);
        if (!m_text)
            m_text.emplace();
        m_text->read(m_bytes + std::string(m_chunker.unterminated()));
        const auto& parts = m_text->finish();
        std::vector<Trace> traces;
        traces.reserve(parts.size());
        for (const TextSplitter::Part& part : parts)
            traces.push_back(buildTimeline(part.log, part.diagnostics, m_input.path, job));
        return darshanFormat().combine(std::move(traces), job);
    }

private:
    Trace finishBinary(const Job& job) {
        std::vector<std::pair<std::shared_ptr<Log>, Diagnostics>> logs;
        for (const std::string_view bytes : splitBinaryLogs(m_bytes, job)) {
            auto& [log, diagnostics] = logs.emplace_back(std::make_shared<Log>(), Diagnostics());
            readBinaryLog(bytes, m_input.options.chunkBytes, *log, diagnostics, job);
        }
        std::string().swap(m_bytes);
        std::vector<Trace> traces;
        traces.reserve(logs.size());
        for (const auto& [log, diagnostics] : logs)
            traces.push_back(buildTimeline(log, diagnostics, m_input.path, job));
        return darshanFormat().combine(std::move(traces), job);
    }

    bool readBytes(ByteSource& source, std::size_t most) {
        const std::size_t before = m_bytes.size();
        m_bytes.resize(before + most);
        m_bytes.resize(before + source.read(std::span(m_bytes).subspan(before)));
        return m_bytes.size() > before;
    }

    void reserveForFile(const Job& job) {
        std::error_code error;
        const auto size = m_input.isPlainFile ? std::filesystem::file_size(m_input.path, error) : 0;
        if (error || size <= m_bytes.capacity())
            return;
        job.requireMemory(size);
        m_bytes.reserve(size);
    }

    Input m_input;
    std::string m_bytes;
    LineChunker m_chunker;
    std::optional<TextSplitter> m_text;
};

class DarshanFormat final : public Format {
public:
    std::string_view id() const override { return "darshan"; }
    std::string_view title() const override { return "Darshan log"; }
    bool recognises(std::string_view head) const override {
        return isBinaryLog(head) || isParserText(head);
    }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return std::make_unique<LogReader>(input);
    }

    Trace combine(std::vector<Trace> traces, const Job& job) const override {
        traces = withoutCopiedLogs(std::move(traces), job);
        const bool mixed = std::any_of(traces.begin(), traces.end(), [&](const Trace& trace) {
            return trace.rule.description != traces.front().rule.description;
        });
        Trace merged = Format::combine(std::move(traces), job);
        if (mixed) {
            merged.rule.description =
                "a rank blocked in one read or write or, without DXT, all its I/O time on one file";
            merged.stackTitle = "Lanes in I/O or in a span";
        }
        return merged;
    }

    std::vector<std::uint32_t> runOfSources(const Trace& trace) const override {
        return runOfLogs(trace);
    }

    std::string identityOf(const Source& source) const override {
        const auto* log = dynamic_cast<const Log*>(source.data.get());
        return log ? identityOfLog(*log) : "";
    }

    Diagnosis diagnose(const TracePtr& run, TimeRange range, const Job& job) const override {
        return diagnoseJob(*run, range, job);
    }

    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope) const override {
        const auto panel = [&](const char* key, const char* title,
                               void (*fill)(PanelBuilder&, const TracePtr&, TimeRange),
                               bool inReport = true) {
            const auto fillRange = [trace, fill, range = scope.range](PanelBuilder& builder) {
                fill(builder, trace, range);
            };
            return makePanel(key, title, fillRange, inReport);
        };
        return {panel("job", "Job", fillJobPanel),
                panel("findings", "Findings", fillFindingPanel),
                panel("heatmap", "Heat map", fillHeatMapPanel),
                panel("operations", "Operations", fillOperationPanel),
                panel("files", "Files", fillFilePanel),
                panel("offsets", "Offsets", fillOffsetPanel, false),
                panel("osts", "Storage targets", fillTargetPanel),
                panel("records", "Records", fillRecordPanel, false)};
    }

    std::vector<SqlTable> tables(const TracePtr& trace) const override { return sqlTables(trace); }

    std::vector<ExampleQuery> exampleQueries() const override {
        return {
            {"Files by bytes written", "SELECT name, sum(value) AS bytes\n"
                                       "FROM darshan_counter\n"
                                       "WHERE counter = 'POSIX_BYTES_WRITTEN'\n"
                                       "GROUP BY name ORDER BY bytes DESC LIMIT 20"},
            {"Describe the POSIX times",
             "SELECT counter, count(value) AS count, avg(value) AS mean,\n"
             "       stddev(value) AS std, median(value) AS median, max(value) AS max\n"
             "FROM darshan_counter\n"
             "WHERE counter IN ('POSIX_F_READ_TIME', 'POSIX_F_WRITE_TIME', 'POSIX_F_META_TIME')\n"
             "GROUP BY counter"},
            {"Latency by operation and size (DXT)",
             "SELECT module, op, length, count(*) AS count,\n"
             "       median(dur) AS median_ns, percentile(dur, 99) AS p99_ns\n"
             "FROM darshan_dxt\n"
             "GROUP BY module, op, length ORDER BY sum(dur) DESC LIMIT 20"}};
    }

    std::shared_ptr<const Explainer> explainer(const TracePtr& trace,
                                               const Job& job) const override {
        return makeExplainer(trace, job);
    }

    std::shared_ptr<const FormatData> restoreData(std::string_view bytes,
                                                  const Job& job) const override {
        return Log::restore(bytes, job);
    }

    std::optional<Demo> demo() const override {
        return Demo{"MPI job's I/O, 16 ranks (simulated)",
                    "DXT_ENABLE_IO_TRACE=1 LD_PRELOAD=libdarshan.so mpiexec ./program",
                    [](const std::string& folder) {
                        const std::string path = folder + "/simulated-mpi-job.darshan";
                        writeWholeFile(path, simulateLog({.ranks = 16,
                                                          .readsPerStep = 16,
                                                          .contention = 0.3,
                                                          .stragglers = 0.34,
                                                          .slowReads = 0.4}));
                        return path;
                    }};
    }
};

} // namespace
} // namespace darshan

std::string darshanJobKey(std::string_view head) {
    try {
        if (darshan::isBinaryLog(head))
            return darshan::jobKey(darshan::readBinaryJob(head));
        darshan::TextSplitter text;
        text.read(head);
        return darshan::jobKey(text.finish().front().log->job);
    } catch (const Error&) {
        return {}; // Loading the file will say what is wrong with it.
    }
}

const Format& darshanFormat() {
    static const darshan::DarshanFormat format;
    return format;
}

} // namespace stallview
