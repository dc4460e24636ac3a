#include "core/formats/darshan/job_identity.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/formats/darshan/lanes/timeline.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>
#include <tuple>

namespace stallview::darshan {
namespace {

/// Without a scheduler the job id is a process id, which comes round again. After this long with
/// none of its processes running, an id stands for another job.
constexpr Nanos kLongestPause = 3600 * kSecond;
/// The parsers print the run time with four decimals, and timestamps with six.
constexpr Nanos kRunTimeRounding = 100 * kMicrosecond;
constexpr double kTimestampRounding = 1e-6;

/// Compares two logs whose job, user, size and starting second are equal. So are those of a job's
/// worker processes, which differ only in their times and contents.
bool isSameLog(const Log& a, const Log& b) {
    if (a.job.start == 0 || std::abs(a.job.runTime - b.job.runTime) > kRunTimeRounding)
        return false;
    for (const ModuleSpec& spec : moduleSpecs()) {
        const Module& one = a.module(spec.id);
        const Module& other = b.module(spec.id);
        if (one.records().empty() || other.records().empty() ||
            !one.counter("F_OPEN_START_TIMESTAMP"))
            continue;
        const auto differs = [&](std::string_view counter) {
            return std::abs(one.amount(one.records()[0], one.counter(counter)) -
                            other.amount(other.records()[0], other.counter(counter))) >
                   kTimestampRounding;
        };
        return one.records()[0].id == other.records()[0].id && !differs("F_OPEN_START_TIMESTAMP") &&
               !differs("F_WRITE_START_TIMESTAMP");
    }
    return std::equal(a.modules.begin(), a.modules.end(), b.modules.begin(),
                      [](const Module& one, const Module& other) {
                          return one.storedBytes == other.storedBytes;
                      });
}

/// Orders the forms of a log. Only the binary one has the nanoseconds of the job's start.
auto fullnessOf(const Log& log) {
    std::size_t records = 0;
    for (const Module& module : log.modules)
        records += module.entries.size();
    return std::tuple(records, log.segmentCount(), log.job.start % kSecond != 0);
}

/// Returns `counted` with the DXT trace of `traced` added.
Trace withTraceOf(const Trace& counted, const Log& traced, const Job& job) {
    const std::shared_ptr<Log> log = Log::restore(counted.sources[0].data->save(), job);
    for (const ModuleId id : {ModuleId::DxtPosix, ModuleId::DxtMpiIo}) {
        const Module& from = traced.module(id);
        Module& to = log->module(id);
        to.present = from.present;
        to.partial = from.partial;
        to.traced = from.traced;
        for (DxtRecord& record : to.traced)
            for (StringId* text : {&record.name, &record.mount, &record.fsType, &record.host})
                *text = log->strings.intern(traced.strings[*text]);
        for (std::size_t i = 0; i < from.segments.size(); ++i)
            to.segments.append(from.segments.at(i));
        to.segments.seal();
    }
    Diagnostics diagnostics;
    for (const Diagnostic& diagnostic : counted.diagnostics.all())
        if (diagnostic.key != "no_dxt")
            diagnostics.add(diagnostic);
    return buildTimeline(log, diagnostics, counted.sources[0].path, job);
}

const Log* onlyLogOf(const Trace& trace) {
    return trace.sources.size() == 1 ? dynamic_cast<const Log*>(trace.sources[0].data.get())
                                     : nullptr;
}

/// Leaves the fuller of two forms of a log in `kept`.
void absorbCopy(Trace& kept, Trace copy, const Job& job) {
    if (fullnessOf(*onlyLogOf(copy)) > fullnessOf(*onlyLogOf(kept)))
        std::swap(kept, copy);
    const std::string path = validUtf8(copy.sources[0].path);
    if (onlyLogOf(kept)->segmentCount() > 0 || onlyLogOf(copy)->segmentCount() == 0)
        return kept.diagnostics.note({"copy_left_out", "another form of the same log was left out"},
                                     path);
    kept = withTraceOf(kept, *onlyLogOf(copy), job);
    kept.diagnostics.note({"trace_joined", "the log's DXT trace was read from another file"}, path);
    for (const Diagnostic& diagnostic : copy.diagnostics.all())
        if (diagnostic.severity == Diagnostic::Severity::Warning)
            kept.diagnostics.add(diagnostic);
}

} // namespace

std::string jobKey(const JobInfo& job) {
    return job.ranks == 1 && job.id > 0 ? fmt::format("job {} of user {}", job.id, job.uid) : "";
}

std::string identityOfLog(const Log& log) {
    if (log.job.start == 0)
        return {};
    std::string identity =
        fmt::format("job {} at {} for {}:", log.job.id, log.job.start, log.job.runTime);
    for (const Module& module : log.modules) {
        const std::string_view cells(reinterpret_cast<const char*>(module.cells.data()),
                                     module.cells.size() * sizeof(std::int64_t));
        identity += fmt::format(" {}/{}/{:x}", module.storedBytes, module.segments.size(),
                                std::hash<std::string_view>()(cells));
    }
    return identity;
}

std::vector<std::uint32_t> runOfLogs(const Trace& trace) {
    std::vector<std::uint32_t> runs(trace.sources.size());
    std::iota(runs.begin(), runs.end(), 0U);
    std::vector<LogRef> logs = logsOf(trace);
    stableSort(
        logs, [](const LogRef& a, const LogRef& b) { return a.log->job.start < b.log->job.start; });
    struct OpenRun {
        std::uint32_t number;
        Nanos end;
    };
    std::map<std::string, OpenRun> open;
    for (const LogRef& ref : logs) {
        const JobInfo& job = ref.log->job;
        const std::string key = jobKey(job);
        if (key.empty())
            continue;
        OpenRun& run = open.try_emplace(key, OpenRun{ref.source, job.start}).first->second;
        if (job.start - run.end > kLongestPause)
            run.number = ref.source;
        run.end = std::max(run.end, job.start + ref.log->health.window.length());
        runs[ref.source] = run.number;
    }
    return runs;
}

std::vector<Trace> withoutCopiedLogs(std::vector<Trace> traces, const Job& job) {
    std::vector<Trace> kept;
    std::map<std::array<std::int64_t, 4>, std::vector<std::size_t>> keptOfJob;
    for (Trace& trace : traces) {
        job.checkpoint();
        if (const Log* log = onlyLogOf(trace)) {
            auto& alike =
                keptOfJob[{log->job.id, log->job.uid, log->job.ranks, log->job.start / kSecond}];
            const auto same = std::ranges::find_if(
                alike, [&](std::size_t i) { return isSameLog(*log, *onlyLogOf(kept[i])); });
            if (same != alike.end()) {
                absorbCopy(kept[*same], std::move(trace), job);
                continue;
            }
            alike.push_back(kept.size());
        }
        kept.push_back(std::move(trace));
    }
    return kept;
}

} // namespace stallview::darshan
