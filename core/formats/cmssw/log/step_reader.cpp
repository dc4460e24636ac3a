#include "core/formats/cmssw/log/step_reader.h"

#include "core/base/units.h"
#include "core/formats/cmssw/log/lines.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/io/pipeline.h"

#include <cassert>
#include <fmt/format.h>
#include <utility>

namespace stallview::cmssw {
namespace {

constexpr Trouble kMalformedLines{"malformed_lines", "malformed lines were skipped"};
constexpr std::string_view kStampAdvice =
    "run the job with cms.Service(\"Tracer\", printTimestamps = cms.untracked.bool(True)), or "
    "with the StallMonitor service";

} // namespace

std::string LogInfo::unitName() const {
    return unit == kMillisecond   ? "ms"
           : unit == kMicrosecond ? "us"
                                  : formatDuration(unit.value_or(0));
}

Diagnostics LogInfo::allDiagnostics() const {
    Diagnostics all = diagnostics;
    if (unitGuessed)
        all.note({"time_unit_guessed",
                  fmt::format("the header does not tell ms from us: the records suggest {}, and "
                              "--time-unit overrides that",
                              unitName())});
    return all;
}

StepReader::StepReader(const ReadOptions& options, Jobs jobs)
    : m_options(options), m_jobs(jobs), m_chunker(options.chunkBytes) {}

StepReader StepReader::nextJob() && {
    assert(isBeforeNextJob());
    StepReader next(m_options, m_jobs);
    next.m_chunker = std::move(m_chunker);
    next.m_unread = std::move(m_nextJob);
    next.m_slots = std::move(m_slots);
    next.m_lines = m_lines;
    return next;
}

/// Takes the next lines of this job. False if there are none for now.
bool StepReader::takeLines(ByteSource& source, std::string& text) {
    if (isBeforeNextJob())
        return false;
    if (!m_head.empty())
        text = std::exchange(m_head, {});
    else if (!m_chunker.next(source, text))
        return false;
    std::optional<std::size_t> next;
    if (m_dialect->kind != LogKind::Tracer)
        next = m_splitter.findInRecords(text);
    else if (m_jobs == Jobs::Apart)
        next = m_splitter.findInTracerText(text);
    if (next) {
        const std::size_t lineStart = *next == 0 ? 0 : text.rfind('\n', *next - 1) + 1;
        m_nextJob = text.substr(*next);
        m_cutLine = text.substr(lineStart, *next - lineStart);
        text.resize(lineStart);
    }
    return true;
}

void StepReader::read(ByteSource& source, const Job& job, const StepSink& sink,
                      const std::function<void()>& afterChunk,
                      const std::function<void()>& sideWork) {
    if (!m_dialect && !findDialect(source, job))
        return;
    m_slots.resize(pipelineSlots(job));
    runPipeline(job,
                {.fill = [&](std::size_t slot) { return takeLines(source, m_slots[slot].text); },
                 .parse =
                     [&](std::size_t slot) {
                         parse(m_slots[slot]);
                         if (sideWork)
                             sideWork();
                     },
                 .consume =
                     [&](std::size_t slot) {
                         consume(m_slots[slot], sink);
                         afterChunk();
                     }});
    // Someone who follows such a job should not wait for its end to be told.
    if (m_unstampedLines >= 100)
        requireStamps();
}

void StepReader::finish(const StepSink& sink) {
    if (!m_dialect) {
        m_finder.feed(m_chunker.unterminated());
        const std::optional<Dialect> dialect = m_finder.result();
        if (!dialect)
            throw NotALog();
        adoptDialect(*dialect);
    }
    Chunk head;
    head.text = std::exchange(m_head, {});
    parse(head);
    consume(head, sink);
    consumeLastLine(sink);
    if (!m_log.unit && !m_held.steps.empty())
        passHeld(sink);
    requireStamps();
    if (!m_lastRawTime)
        m_log.diagnostics.warn(
            {"no_records", "the log holds no records: the job has not begun, or ended at once"});
    if (!isBeforeNextJob())
        m_slots.clear();
    else if (m_jobs == Jobs::AsOne)
        m_log.diagnostics.warn({"second_job",
                                "a second job's log follows the first and was left out: "
                                "give it as a file of its own"},
                               fmt::format("line {}", m_lines + 1));
}

bool StepReader::findDialect(ByteSource& source, const Job& job) {
    for (std::string lines = std::exchange(m_unread, {});
         !lines.empty() || m_chunker.next(source, lines); lines.clear()) {
        job.checkpoint();
        m_head += lines;
        if (m_finder.feed(lines)) {
            adoptDialect(*m_finder.result());
            return true;
        }
        if (m_head.size() > kMaxRecordBytes)
            throw NotALog();
    }
    return false;
}

void StepReader::adoptDialect(const Dialect& dialect) {
    m_dialect = dialect;
    m_log.kind = dialect.kind;
    if (dialect.oldWording)
        throw ObsoleteLog(fmt::format("this Tracer log has the wording of CMSSW before 2014, with "
                                      "no streams or time stamps: in a later release, {}",
                                      kStampAdvice));
    if (dialect.logsAllocations)
        throw Error("this is a ModuleAllocMonitor log, which records memory and not waits: use the "
                    "StallMonitor or Tracer service");
    m_log.startUpNames = dialect.startUpNames;
    m_log.wallClock = dialect.kind == LogKind::Tracer;
    m_log.unit = m_options.timeUnit && !m_log.wallClock ? m_options.timeUnit : dialect.unit;
    if (!m_log.wallClock)
        m_log.origin = 0;

    const std::string_view banner = std::string_view(m_head).substr(0, m_finder.bannerBytes());
    m_lines += static_cast<std::uint64_t>(std::count(banner.begin(), banner.end(), '\n'));
    m_head.erase(0, banner.size());
}

void StepReader::parse(Chunk& chunk) const {
    chunk.steps.clear();
    chunk.events.clear();
    chunk.remarks.clear();
    chunk.names.clear();
    chunk.lineCount = 0;
    if (m_dialect->kind == LogKind::Tracer)
        parseTracerText(chunk);
    else
        parseRecords(*m_dialect, chunk);
}

void StepReader::consume(Chunk& chunk, const StepSink& sink) {
    std::size_t done = 0;
    const auto passUpTo = [&](std::size_t end) {
        const std::span<Step> steps = std::span(chunk.steps).subspan(done, end - done);
        done = end;
        if (steps.empty())
            return;
        if (steps.size() > 1 || steps.back().action != Action::StreamCount)
            m_lastRawTime = steps.back().time;
        resolveModules(steps, chunk);
        pass(steps, chunk.events, sink);
    };
    for (const Remark& remark : chunk.remarks) {
        passUpTo(remark.stepsBefore);
        heed(remark);
    }
    passUpTo(chunk.steps.size());
    m_lines += chunk.lineCount;
}

void StepReader::consumeLastLine(const StepSink& sink) {
    const std::string_view line = trimmed(isBeforeNextJob() ? m_cutLine : m_chunker.unterminated());
    if (line.empty())
        return;
    if (m_lines == 0 && holds(line, "\r"))
        throw Error("its lines end with a bare carriage return: convert it with tr '\\r' '\\n'");
    Chunk chunk;
    chunk.text = std::string(line) + '\n';
    parse(chunk);
    if (isWholeLine(chunk))
        consume(chunk, sink);
    else
        m_log.diagnostics.warn({"cut_line",
                                "the last line is cut off, as a killed or running job leaves it, "
                                "and was left out"},
                               quote({Remark::Kind::Malformed, 0, 0, line}));
}

/// Tells a last line that only lacks its newline from one that was cut.
bool StepReader::isWholeLine(const Chunk& chunk) const {
    if (m_log.kind != LogKind::Tracer) {
        // A time that lost a digit is a tenth of what it was.
        return chunk.remarks.empty() &&
               (chunk.steps.empty() || chunk.steps[0].time * 2 >= m_lastRawTime.value_or(0));
    }
    if (chunk.steps.empty())
        return !isDigit(chunk.text[0]) || chunk.text.ends_with("finished: end job\n");
    const Step& step = chunk.steps[0];
    if (!step.namesModule() || step.has(Step::EsModule))
        return true;
    const ModuleName& name = chunk.names[step.subject];
    const std::uint32_t known = m_log.modules.find(false, name.id);
    return known != ModuleTable::kAbsent && m_log.modules[known].label == name.label;
}

std::string StepReader::quote(const Remark& remark) const {
    return fmt::format("line {}: {}", m_lines + remark.line + 1,
                       elided(validUtf8(remark.text.substr(0, 400)), 100));
}

void StepReader::heed(const Remark& remark) {
    switch (remark.kind) {
    case Remark::Kind::Comment:
        return heedComment(remark);
    case Remark::Kind::Malformed:
        return m_log.diagnostics.warn(kMalformedLines, quote(remark));
    case Remark::Kind::UnknownLetter:
        return m_log.diagnostics.warn(
            {"unknown_step", "lines with an unknown step letter were skipped"}, quote(remark));
    case Remark::Kind::HugeStream:
        throw Error(fmt::format("{}: the stream number is past the limit of 1,000,000 lanes",
                                quote(remark)));
    case Remark::Kind::NoStamp:
        ++m_unstampedLines;
        return m_log.diagnostics.warn(
            {"no_time_stamp", "Tracer lines without a time stamp were skipped"}, quote(remark));
    case Remark::Kind::Zone:
        return m_zones.enter(remark.text);
    case Remark::Kind::JobEnd:
        m_log.jobEnded = true;
        return;
    case Remark::Kind::DroppedLines:
        return m_log.diagnostics.warn(
            {kDroppedLinesKey, "the job's logger could not keep up and dropped lines, so calls and "
                               "stalls are missing; StallMonitor drops none"},
            quote(remark),
            wholeNumber<std::uint32_t>(remark.text.substr(remark.text.rfind(' ') + 1)).value_or(1));
    case Remark::Kind::ThreadCount:
        if (const auto count =
                wholeNumber<std::uint16_t>(remark.text.substr(remark.text.rfind(' ') + 1)))
            m_log.threads = std::max<std::int64_t>(*count, m_log.threads.value_or(1));
        return;
    }
}

void StepReader::heedComment(const Remark& remark) {
    std::string_view line = remark.text;
    const std::string_view table = takeWord(line);
    if (table != "#M" && table != "#N")
        return;
    const auto id = wholeNumber<std::uint32_t>(takeWord(line));
    // A compact file may give the C++ type as a third column.
    const std::string_view label =
        m_log.kind == LogKind::CompactTracer ? takeWord(line) : trimmed(line);
    if (!id)
        m_log.diagnostics.warn(kMalformedLines, quote(remark));
    else if (!label.empty())
        m_log.modules.define(table == "#N", *id, label);
}

void StepReader::resolveTracerSteps(std::span<Step> steps, const Chunk& chunk) {
    ModuleTable& modules = m_log.modules;
    for (Step& step : steps) {
        if (step.action != Action::StreamCount)
            step.time = std::max(-kTimeLimit, m_zones.convert(step.time));
        if (!m_log.origin && !step.has(Step::Extra))
            m_log.origin = step.time;
        if (!step.namesModule())
            continue;
        const ModuleName& name = chunk.names[step.subject];
        step.subject = modules.define(step.has(Step::EsModule), name.id, name.label);
        step.flags |= modules[step.subject].sharesLabel ? Step::SharesLabel : 0;
    }
    m_log.wallClock = m_zones.givesUnixTimes();
}

void StepReader::resolveModules(std::span<Step> steps, const Chunk& chunk) {
    if (m_log.kind == LogKind::Tracer)
        return resolveTracerSteps(steps, chunk);
    const ModuleTable& modules = m_log.modules;
    for (Step& step : steps) {
        if (!step.namesModule())
            continue;
        const std::uint32_t known = modules.find(step.has(Step::EsModule), step.subject);
        step.subject = known != ModuleTable::kAbsent ? known : addPlaceholder(step);
        if (modules[step.subject].sharesLabel)
            step.flags |= Step::SharesLabel;
    }
}

std::uint32_t StepReader::addPlaceholder(const Step& step) {
    const bool eventSetup = step.has(Step::EsModule);
    const std::string label = fmt::format("{}module_{}", eventSetup ? "es" : "", step.subject);
    m_log.diagnostics.warn(
        {"unnamed_modules", "module ids missing from the header got placeholder names"}, label);
    return m_log.modules.define(eventSetup, step.subject, label);
}

void StepReader::pass(std::span<Step> steps, std::span<const EventId> events,
                      const StepSink& sink) {
    if (m_log.unit) {
        const Nanos unit = *m_log.unit;
        bool overflow = false;
        for (Step& step : steps)
            overflow |=
                __builtin_mul_overflow(step.time, unit, &step.time) || step.time > kTimeLimit;
        if (overflow)
            throw Error("a time in the log is over 126 years: the log is damaged, or --time-unit "
                        "is needed");
        return sink(steps, events);
    }
    bool isSettled = false;
    for (Step step : steps) {
        isSettled = isSettled || m_unitGuess.add(step);
        if (step.action == Action::Span) {
            m_held.events.push_back(events[step.subject]);
            step.subject = static_cast<std::uint32_t>(m_held.events.size() - 1);
        }
        m_held.steps.push_back(step);
    }
    if (isSettled)
        passHeld(sink);
}

void StepReader::passHeld(const StepSink& sink) {
    m_log.unit = m_unitGuess.unit();
    m_log.unitGuessed = true;
    pass(m_held.steps, m_held.events, sink);
    m_held = {};
}

void StepReader::requireStamps() const {
    if (m_unstampedLines > 0 && !m_lastRawTime)
        throw Error(fmt::format("this Tracer log has no time stamps, so nothing in it has a "
                                "duration: {}",
                                kStampAdvice));
}

} // namespace stallview::cmssw
