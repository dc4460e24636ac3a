#include "core/formats/cmssw/summaries/job_events.h"

#include "core/base/quantile.h"
#include "core/base/stable_sort.h"
#include "core/formats/cmssw/assembly/event_table.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/model/slice_arguments.h"

#include <map>

namespace stallview::cmssw {
namespace {

bool inSameLumi(const JobEvent& a, const JobEvent& b) {
    return a.id.run == b.id.run && a.id.lumi == b.id.lumi;
}

Nanos usualGap(const std::vector<JobEvent>& events) {
    std::vector<Nanos> gaps;
    for (std::size_t i = 1; i < events.size(); ++i) {
        if (events[i].lane == events[i - 1].lane && inSameLumi(events[i], events[i - 1]))
            gaps.push_back(std::max<Nanos>(0, events[i].range.begin - events[i - 1].range.end));
    }
    return gaps.empty() ? 0 : quantileOf(gaps, 0.5);
}

} // namespace

std::vector<JobEvent> startedEvents(const Trace& trace, const Job& job) {
    const std::vector<char> chosen = labelsWhere(trace, [&](LabelId label) {
        return trace.labels[label].state == EventSpan && !trace.labels[label].has(Label::Estimated);
    });
    SliceArguments arguments(trace);
    std::vector<JobEvent> events;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        std::vector<JobEvent> spans;
        forEachChosen(trace, lane, chosen, job, [&](const Row& row, SliceRef ref, LabelId) {
            const Slice slice = row.at(ref.index);
            spans.push_back({eventIdIn(arguments.json(lane, slice)), slice.range(), lane, slice.id,
                             !trace.isUnfinished(slice.label)});
        });
        std::sort(spans.begin(), spans.end(), [](const JobEvent& a, const JobEvent& b) {
            return std::tie(a.range.begin, a.slice) < std::tie(b.range.begin, b.slice);
        });
        for (const JobEvent& span : spans) {
            if (!events.empty() && events.back().lane == lane && events.back().id == span.id) {
                events.back().range = events.back().range.united(span.range);
                events.back().finished &= span.finished;
            } else {
                events.push_back(span);
            }
        }
    }
    return events;
}

std::vector<JobEvent> finishedEvents(const Trace& trace, const Job& job) {
    std::vector<JobEvent> events = startedEvents(trace, job);
    std::erase_if(events, [](const JobEvent& event) { return !event.finished; });
    return events;
}

std::vector<Boundary> findBoundaries(const std::vector<JobEvent>& events) {
    const Nanos usual = usualGap(events);
    std::map<std::pair<std::uint32_t, std::uint32_t>, Boundary> byLumi;
    for (std::size_t i = 1; i < events.size(); ++i) {
        const JobEvent& before = events[i - 1];
        const JobEvent& next = events[i];
        if (before.lane != next.lane || inSameLumi(before, next))
            continue;
        const TimeRange gap{std::min(before.range.end, next.range.begin), next.range.begin};
        Boundary& boundary = byLumi[{next.id.run, next.id.lumi}];
        boundary.lumi = {next.id.run, next.id.lumi, 0};
        boundary.newRun |= before.id.run != next.id.run;
        boundary.range = boundary.streams++ == 0 ? gap : boundary.range.united(gap);
        boundary.lost = saturatingAdd(boundary.lost, std::max<Nanos>(0, gap.length() - usual));
    }
    std::vector<Boundary> boundaries;
    boundaries.reserve(byLumi.size());
    for (const auto& entry : byLumi)
        boundaries.push_back(entry.second);
    stableSort(boundaries,
               [](const Boundary& a, const Boundary& b) { return a.range.begin < b.range.begin; });
    return boundaries;
}

Value eventNumberValue(std::uint64_t event) {
    if (event > INT64_MAX)
        return std::to_string(event);
    return static_cast<std::int64_t>(event);
}

SqlTable eventSqlTable(const TracePtr& trace) {
    const auto cache = std::make_shared<std::optional<std::vector<JobEvent>>>();
    const auto events = [trace, cache]() -> const std::vector<JobEvent>& {
        if (!*cache)
            *cache = finishedEvents(*trace, {});
        return **cache;
    };
    return {"cmssw_event",
            {"slice_id", "lane_id", "run", "lumi", "event", "ts", "dur", "source_id"},
            [events] { return events().size(); },
            [trace, events](std::size_t row, std::size_t column) {
                const JobEvent& event = events()[row];
                const std::array<Value, 8> cells = {std::int64_t{event.slice},
                                                    std::int64_t{event.lane},
                                                    std::int64_t{event.id.run},
                                                    std::int64_t{event.id.lumi},
                                                    eventNumberValue(event.id.event),
                                                    event.range.begin,
                                                    event.range.length(),
                                                    std::int64_t{trace->lanes[event.lane].source}};
                return cells[column];
            }};
}

} // namespace stallview::cmssw
