#include "core/diagnosis/threads/suspects.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/diagnosis/phrases.h"
#include "core/import/producers/short_name.h"

namespace stallview {

void PauseGroup::add(const Pause& pause, TimeRange range) {
    lanes.insert(pause.lane);
    ranges.push_back(range);
    withoutThem.removed[pause.lane].push_back(range);
    total = saturatingAdd(total, range.length());
    if (longest == nullptr || pause.range.length() > longest->range.length())
        longest = &pause;
}

std::string PauseGroup::who(const ThreadRun& run) const {
    return lanes.size() == 1 ? workerName(run, *lanes.begin())
                             : formatCount(lanes.size(), run.budget.resource);
}

std::string PauseGroup::share(const ThreadRun& run) const {
    return percentOf(total / static_cast<Nanos>(lanes.size()), run.span.length());
}

std::string culpritName(const Trace& trace, StringId name) {
    return shortName(trace.strings[name]);
}

std::string workerName(const ThreadRun& run, LaneId lane) {
    constexpr std::size_t kLongest = 48;
    const Trace& trace = run.trace;
    if (const std::string_view rank = rankOf(trace, lane);
        run.budget.resource == "rank" && !rank.empty())
        return std::string(rank);
    const bool hasOneProcess =
        trace.lanes[run.workers.front().lane].group == trace.lanes[run.workers.back().lane].group;
    return elided(hasOneProcess ? trace.lanes[lane].name : trace.lanePath(lane), kLongest);
}

} // namespace stallview
