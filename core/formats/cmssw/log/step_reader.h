#pragma once

#include "core/base/error.h"
#include "core/formats/cmssw/log/chunk.h"
#include "core/formats/cmssw/log/job_splitter.h"
#include "core/formats/cmssw/log/module_table.h"
#include "core/formats/cmssw/log/tracer_stamp.h"
#include "core/formats/cmssw/log/unit_guess.h"
#include "core/formats/format.h"
#include "core/io/line_chunker.h"

namespace stallview::cmssw {

/// What is known of a log besides its steps. It grows as the log is read.
struct LogInfo {
    LogKind kind = LogKind::StallMonitor;
    ModuleTable modules;
    std::optional<Nanos> unit; ///< of the records' times; set before the first step is passed on
    /// Time 0 for people: the log's own, or in Tracer text the first step of the first event.
    std::optional<Nanos> origin;
    std::optional<std::int64_t> threads;
    std::map<std::int64_t, std::string> startUpNames; ///< by the slot of a start-up phase's span
    bool jobEnded = false; ///< the log says so, which only Tracer text does
    bool unitGuessed = false;
    bool wallClock = false;
    Diagnostics diagnostics;

    /// As --time-unit takes it.
    [[nodiscard]] std::string unitName() const;
    /// With the note that the unit was guessed, if it was.
    [[nodiscard]] Diagnostics allDiagnostics() const;
};

/// Takes steps in file order, with times in nanoseconds and modules as places in the log's table.
using StepSink = std::function<void(std::span<const Step>, std::span<const EventId>)>;

class NotALog : public Error {
public:
    NotALog() : Error("not a CMSSW log: it has no StallMonitor header and no Tracer line") {}
};

/// Tracer text that is too old to hold streams or time stamps.
class ObsoleteLog : public Error {
public:
    using Error::Error;
};

/// Turns any CMSSW log into steps, parsing on all of a job's threads. The steps do not depend
/// on how the bytes arrive.
class StepReader {
public:
    /// What to do about further jobs in the same input.
    enum class Jobs : std::uint8_t {
        AsOne, ///< Tracer text is read on as the script does; other logs are left out with a
               ///< warning
        Apart, ///< reading stops before each of them: see nextJob()
    };

    explicit StepReader(const ReadOptions& options, Jobs jobs = Jobs::AsOne);

    /// Reads until `source` has nothing more for now. The threads that parse also call `sideWork`,
    /// between chunks. Throws Error.
    void read(ByteSource& source, const Job& job, const StepSink& sink,
              const std::function<void()>& afterChunk, const std::function<void()>& sideWork = {});
    /// The input has ended. Throws Error if it was no usable log.
    void finish(const StepSink& sink);

    /// Whether read() stopped because another job's log begins.
    [[nodiscard]] bool isBeforeNextJob() const noexcept { return !m_nextJob.empty(); }
    /// After finish(), returns the reader of that job, which goes on with the same source.
    [[nodiscard]] StepReader nextJob() &&;

    [[nodiscard]] const LogInfo& log() const noexcept { return m_log; }

private:
    bool findDialect(ByteSource& source, const Job& job);
    bool takeLines(ByteSource& source, std::string& text);
    void adoptDialect(const Dialect& dialect);
    void parse(Chunk& chunk) const;
    void consume(Chunk& chunk, const StepSink& sink);
    void consumeLastLine(const StepSink& sink);
    [[nodiscard]] bool isWholeLine(const Chunk& chunk) const;
    void heed(const Remark& remark);
    void heedComment(const Remark& remark);
    void resolveTracerSteps(std::span<Step> steps, const Chunk& chunk);
    void resolveModules(std::span<Step> steps, const Chunk& chunk);
    std::uint32_t addPlaceholder(const Step& step);
    void pass(std::span<Step> steps, std::span<const EventId> events, const StepSink& sink);
    void passHeld(const StepSink& sink);
    void requireStamps() const;
    [[nodiscard]] std::string quote(const Remark& remark) const;

    ReadOptions m_options;
    Jobs m_jobs;
    LineChunker m_chunker;
    DialectFinder m_finder;
    std::optional<Dialect> m_dialect;
    std::string m_head; // lines that were read to find the dialect, until they are parsed
    std::vector<Chunk> m_slots;
    JobSplitter m_splitter;
    std::string m_unread;  // lines that the previous job's reader took from the chunker
    std::string m_nextJob; // the lines of the next job that this one took
    std::string m_cutLine; // what came before the next job on its first line
    ZoneTracker m_zones;
    UnitGuess m_unitGuess;
    StepBatch m_held; // steps that wait for the unit to be guessed
    LogInfo m_log;
    std::uint64_t m_lines = 0;
    std::uint64_t m_unstampedLines = 0;
    std::optional<std::int64_t> m_lastRawTime;
};

} // namespace stallview::cmssw
