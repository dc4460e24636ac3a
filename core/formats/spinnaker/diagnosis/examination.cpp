#include "core/formats/spinnaker/diagnosis/examination.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/diagnosis/time_findings.h"

#include <fmt/format.h>
#include <set>

namespace stallview::spinnaker {
namespace {

/// Python's level for errors.
constexpr std::int64_t kErrorLevel = 40;

void addFailedAlgorithms(std::vector<Finding>& findings, const ScriptView& view, TimeRange range) {
    const std::vector<Timer>& timers = view.script().global->timers;
    const auto failed = [range](const Timer& timer) {
        return timer.outcome == Timer::Outcome::Failed && range.touches(timer.range());
    };
    const auto first = std::find_if(timers.begin(), timers.end(), failed);
    if (first == timers.end())
        return;
    findings.push_back(
        {.key = "failed_algorithms",
         .severity = Finding::Severity::Problem,
         .title = formatCount(std::count_if(first, timers.end(), failed), "algorithm") + " failed",
         .detail = fmt::format("{} ended after {}: {}.", first->algorithm,
                               formatDuration(first->duration), first->reason.value_or("")),
         .link = view.linkTo("timers", {{"outcome", "failed"}, {"algorithm", ""}}),
         .name = first->algorithm,
         .advice = "Read the traceback that the script printed.",
         .evidence = Evidence::Proven,
         .resultsInDoubt = true});
}

void addLoggedErrors(std::vector<Finding>& findings, const ScriptView& view, TimeRange range) {
    constexpr std::size_t kLongestMessage = 300;
    const std::vector<LogLine>& log = view.script().global->log;
    const auto isError = [range](const LogLine& line) {
        return line.level >= kErrorLevel && range.touches({line.time, line.time});
    };
    const auto first = std::find_if(log.begin(), log.end(), isError);
    if (first == log.end())
        return;
    findings.push_back(
        {.key = "logged_errors",
         .severity = Finding::Severity::Problem,
         .title = "The log has " + formatCount(std::count_if(first, log.end(), isError), "error"),
         .detail = elided(first->message, kLongestMessage),
         .link = view.linkTo("log", {{"level", std::to_string(kErrorLevel)}}),
         .advice =
             "Read the lines before it in the log, and any traceback that the script printed.",
         .evidence = Evidence::Proven,
         .resultsInDoubt = true});
}

/// A script that only leaves out end() stops in its own code, with its results whole.
Finding missingEnd(const ScriptView& view, const Stage& last) {
    const bool wasInTools = !last.isUserCode();
    return {.key = "unfinished",
            .severity = Finding::Severity::Warning,
            .title = "The script did not reach its end",
            .detail = fmt::format("Its last stage, {}, never closed: it {}, or is still running.",
                                  last.category,
                                  wasInTools ? "was killed" : "did not call end(), was killed"),
            .link = view.linkToTime(last.range),
            .name = last.category,
            .advice = wasInTools ? "Look for a limit on the job's time or memory."
                                 : "Call end(), which frees the machine and closes the timers.",
            .evidence = Evidence::Proven,
            .resultsInDoubt = wasInTools};
}

/// Keeps a file whose reset the timers do not know, since nothing says that it is outside.
void keepResetsIn(std::vector<ProvenancePtr>& files, const Provenance& global, TimeRange range) {
    std::set<std::int64_t> known;
    std::set<std::int64_t> touched;
    for (const Stage& stage : global.stages) {
        if (!stage.reset)
            continue;
        known.insert(*stage.reset);
        if (range.touches(stage.range))
            touched.insert(*stage.reset);
    }
    std::erase_if(files, [&](const ProvenancePtr& file) {
        return known.contains(file->reset()) && !touched.contains(file->reset());
    });
}

} // namespace

std::vector<Finding> Examination::findings() const {
    std::vector<Finding> all;
    for (const auto* part : {&failures, &counters.trouble, &slowness, &counters.coverage})
        all.insert(all.end(), part->begin(), part->end());
    rankFindings(all);
    return all;
}

Examination examine(const ScriptView& view, std::vector<ProvenancePtr> dataFiles, const Job& job) {
    Examination result;
    if (const ProvenancePtr& global = view.script().global) {
        const TimeRange range = view.range();
        result.time = scriptTimeIn(*global, range, job);
        result.slowness = timeFindings(view, result.time, job);
        rankFindings(result.slowness);
        addFailedAlgorithms(result.failures, view, range);
        addLoggedErrors(result.failures, view, range);
        result.unfinished = !global->stages.empty() && global->stages.back().isOpen();
        if (result.unfinished && range.end >= global->stages.back().range.begin)
            result.failures.push_back(missingEnd(view, global->stages.back()));
        keepResetsIn(dataFiles, *global, range);
    }
    // Where the range holds no reset, the counters are outside it and not missing.
    if (!dataFiles.empty() || view.script().data.empty())
        result.counters = checkCounters(view, dataFiles, job);
    return result;
}

} // namespace stallview::spinnaker
