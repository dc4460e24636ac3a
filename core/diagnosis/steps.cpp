#include "core/diagnosis/steps.h"

#include "core/base/sorting.h"
#include "core/base/text.h"
#include "core/model/roles.h"

#include <map>
#include <tuple>

namespace stallview {
namespace {

bool marksStep(const Label& label) {
    return label.role == SliceRole::Step && !label.has(Label::Unfinished);
}

void keepOutermost(std::vector<Slice>& steps, const Job& job) {
    sortRecords(steps, job, [](const Slice& a, const Slice& b) {
        return std::tie(a.start, b.duration) < std::tie(b.start, a.duration);
    });
    Nanos reach = INT64_MIN;
    std::erase_if(steps, [&reach](const Slice& step) {
        const bool isInside = step.end() <= reach;
        reach = std::max(reach, step.end());
        return isInside;
    });
}

} // namespace

bool hasSteps(const Trace& trace) {
    return std::any_of(trace.labels.begin(), trace.labels.end(), marksStep);
}

std::vector<RankSteps> findSteps(const Trace& trace, const Job& job) {
    if (!hasSteps(trace))
        return {};
    std::vector<std::vector<std::pair<LaneId, Slice>>> ofSource(trace.sources.size());
    Checkpoints checkpoints(job);
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        for (const Row& row : trace.lanes[id].rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                checkpoints.step();
                if (marksStep(trace.labels[row.label(i)]))
                    ofSource[trace.lanes[id].source].emplace_back(id, row.at(i));
            }
        }
    }
    const auto isRepeat = [&trace](const std::pair<LaneId, Slice>& step) {
        const LaneRole role = trace.lanes[step.first].role;
        return role == LaneRole::Summary || role == LaneRole::Device;
    };
    std::map<std::string, std::vector<Slice>, decltype(&naturalLess)> byRank(&naturalLess);
    for (SourceId source = 0; source < ofSource.size(); ++source) {
        auto& steps = ofSource[source];
        if (!std::all_of(steps.begin(), steps.end(), isRepeat))
            std::erase_if(steps, isRepeat);
        const std::string& node = trace.sources[source].node;
        for (const auto& [lane, step] : steps)
            byRank[node.empty() ? trace.groups[trace.lanes[lane].group].name : node].push_back(
                step);
    }
    std::vector<RankSteps> ranks;
    ranks.reserve(byRank.size());
    for (auto& [rank, steps] : byRank) {
        keepOutermost(steps, job);
        ranks.push_back({rank, std::move(steps)});
    }
    return ranks;
}

std::size_t warmUpSteps(const std::vector<Slice>& steps) {
    // A slow first step is warm-up only if nothing like it comes again.
    constexpr double kSlowerBy = 1.5;
    constexpr std::size_t kFewestSteady = 2;
    constexpr std::size_t kMostWarmUp = 8;
    std::size_t warmUp = 0;
    for (std::size_t count = 1;
         count <= kMostWarmUp && count + std::max(count, kFewestSteady) <= steps.size(); ++count) {
        const auto shorter = [](const Slice& a, const Slice& b) { return a.duration < b.duration; };
        const auto steady = steps.begin() + static_cast<std::ptrdiff_t>(count);
        if (static_cast<double>(std::min_element(steps.begin(), steady, shorter)->duration) >
            kSlowerBy *
                static_cast<double>(std::max_element(steady, steps.end(), shorter)->duration))
            warmUp = count;
    }
    return warmUp;
}

Pace paceOf(const std::vector<RankSteps>& ranks, TimeRange work, TimeRange range) {
    // Ranks in separate groups keep their own pace, and the job ends with the slowest.
    const auto amountOf = [](const RankSteps& rank) {
        Nanos time = 0;
        for (const Slice& step : rank.steps)
            time = saturatingAdd(time, step.duration);
        return std::pair(rank.steps.size(), time);
    };
    const auto fullest = std::ranges::max_element(ranks, {}, amountOf);
    Pace pace{.unit = "step", .units = 0};
    for (std::size_t i = ranks.empty() ? 0 : warmUpSteps(fullest->steps);
         !ranks.empty() && i < fullest->steps.size(); ++i) {
        const Slice& step = fullest->steps[i];
        if (step.start < range.begin || step.end() > range.end)
            continue;
        pace.range = pace.units++ == 0 ? step.range() : pace.range.united(step.range());
        pace.steady = saturatingAdd(pace.steady, step.duration);
        pace.durations.push_back(step.duration);
    }
    if (pace.units == 0)
        return {.steady = work.length(), .range = work};
    pace.startUp = std::max<Nanos>(0, pace.range.begin - work.begin);
    pace.shutDown = std::max<Nanos>(0, work.end - pace.range.end);
    return pace;
}

} // namespace stallview
