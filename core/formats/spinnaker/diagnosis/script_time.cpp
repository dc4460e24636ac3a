#include "core/formats/spinnaker/diagnosis/script_time.h"

#include "core/base/units.h"
#include "core/formats/spinnaker/timeline.h"

#include <cassert>

namespace stallview::spinnaker {
namespace {

/// A stage that never closed lasted at least until the last line of the log.
Nanos endOfScript(const Provenance& file) {
    Nanos end = file.stages.back().range.end;
    if (file.stages.back().isOpen())
        for (const LogLine& line : file.log)
            end = std::max(end, line.time);
    return end;
}

void addStageTime(ScriptTime& time, const Provenance& file, const Stage& stage, TimeRange whole) {
    const TimeRange part = whole.clipped(time.span);
    Nanos untimed = part.length();
    for (const std::size_t index : stage.timers) {
        const Timer& timer = file.timers[index];
        const Nanos length = part.overlap(timer.range());
        if (length == 0)
            continue;
        untimed -= length;
        if (timer.isSimulation()) {
            time.simulation.add(timer.algorithm, length, timer.range());
        } else {
            time.algorithms.add(timer.algorithm, length, timer.range());
            time.works.add(workOf(file, timer), length, timer.range());
            time.workOfAlgorithm.try_emplace(timer.algorithm, workOf(file, timer));
        }
    }
    assert(untimed >= 0);
    if (untimed > 0)
        (stage.isUserCode() ? time.ownCode : time.unaccounted).add(stage.category, untimed, whole);
}

} // namespace

std::string ScriptTime::share(Nanos time) const {
    return formatShare(static_cast<double>(time) /
                       static_cast<double>(std::max<Nanos>(1, span.length())));
}

ScriptTime scriptTimeIn(const Provenance& file, TimeRange range, const Job& job) {
    if (file.stages.empty())
        return {};
    const Nanos end = endOfScript(file);
    ScriptTime time{range.clipped({0, end})};
    time.span.end = std::max(time.span.begin, time.span.end);
    for (const Stage& stage : file.stages) {
        job.checkpoint();
        addStageTime(time, file, stage,
                     {stage.range.begin, &stage == &file.stages.back() ? end : stage.range.end});
    }
    return time;
}

Budget budgetOf(const ScriptView& view, const ScriptTime& time) {
    constexpr std::size_t kMostKindsOfWork = 10;
    constexpr Nanos kPartsWorthARow = 200;
    Budget budget{"script", 1, time.span.length()};
    const auto addWhole = [&](const char* kind, const TotalsBy<std::string>& totals, bool lost) {
        if (!totals.empty())
            budget.parts.push_back(
                {kind, "", totals.total(), lost, view.linkToTime(totals.ranked().front().example)});
    };
    addWhole("simulation", time.simulation, false);
    addWhole("script", time.ownCode, false);
    Nanos otherWork = time.works.total();
    std::size_t kinds = 0;
    for (const auto& work : time.works.ranked()) {
        if (++kinds > kMostKindsOfWork || work.total < budget.span / kPartsWorthARow)
            break;
        budget.parts.push_back({"work", work.key, work.total, true, view.linkToTime(work.example)});
        otherWork -= work.total;
    }
    if (otherWork > 0)
        budget.parts.push_back({"work", "", otherWork, true});
    addWhole("unaccounted", time.unaccounted, true);
    assert(budget.total() == budget.span);
    return budget;
}

} // namespace stallview::spinnaker
