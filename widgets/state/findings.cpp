#include "widgets/state/findings.h"

#include "core/base/units.h"
#include "core/import/producers/short_name.h"
#include "widgets/state/navigation.h"

#include <cassert>
#include <fmt/format.h>

namespace stallview {
namespace {

/// The stall on `lane` that is most of `range`, or of which `range` is a part.
std::optional<Stall> stallAround(const AnalysedTrace& data, LaneId lane, TimeRange range) {
    if (const std::optional<Stall> exact = stallAt(*data.stalls, lane, range))
        return exact;
    const Nanos middle = range.begin + range.length() / 2;
    const auto index = longestStallIn(*data.stalls, data.marks.lanes[lane], {middle, middle});
    if (!index || 2 * data.stalls->stalls[*index].range().overlap(range) < range.length())
        return {};
    return data.stalls->stalls[*index];
}

template <class Accepts>
std::optional<Stall> longestStallThat(const StallSet& set, const Accepts& accepts) {
    const Stall* longest = nullptr;
    for (const Stall& stall : set.stalls) {
        if ((longest == nullptr || stall.duration > longest->duration) && accepts(stall))
            longest = &stall;
    }
    return longest != nullptr ? std::optional(*longest) : std::nullopt;
}

/// The slice called `name` that fills most of `area` from a background lane beside it, as a global
/// transition does while the streams idle.
std::optional<SliceRef> culpritBehind(const Trace& trace, const Area& area, StringId name) {
    if (area.lanes.empty())
        return {};
    const Nanos middle = area.range.begin + area.range.length() / 2;
    for (const LaneId id : trace.groups[trace.lanes[area.lanes.front()].group].lanes) {
        const Lane& lane = trace.lanes[id];
        if (lane.role != LaneRole::Background)
            continue;
        for (std::uint32_t row = 0; row < lane.rows.size(); ++row) {
            const IndexRange found = lane.rows[row].touching({middle, middle});
            if (found.size() == 0)
                continue;
            const Slice slice = lane.rows[row].at(found.first);
            if (trace.labels[slice.label].name == name &&
                area.range.overlap(slice.range()) > area.range.length() / 2)
                return SliceRef{id, row, static_cast<std::uint32_t>(found.first)};
        }
    }
    return {};
}

Finding currentFinding(const ViewState& state, std::size_t number) {
    assert(state.diagnosis() != nullptr && number < state.diagnosis()->findings.size());
    Finding finding = state.diagnosis()->findings[number];
    if (finding.link)
        finding.link = currentLink(state, *finding.link);
    return finding;
}

Topic topicOf(const Finding& finding, const std::string& lead) {
    const std::string gain = describeGain(finding);
    const char* condition = finding.evidence == Evidence::None ? " without the delay" : " if fixed";
    return {fmt::format("{}: {}{}", lead, finding.title,
                        gain.empty() ? "" : " (" + gain + condition + ")"),
            finding.detail + (finding.detail.empty() ? "" : " ") + finding.advice, finding.title};
}

void landOnExample(ViewState& state, const Selection& example, const std::optional<Link>& link) {
    clearSelection(state);
    if (const auto* area = std::get_if<Area>(&example)) {
        state.select(example);
        zoomTo(state, area->range);
        if (!area->lanes.empty())
            state.reveal(area->lanes.front());
    } else if (!isNothing(example)) {
        landOn(state, example);
    } else if (link && link->panel.empty()) {
        follow(state, *link);
    }
}

Selection topExample(const ViewState& state) {
    return state.diagnosis()->findings.empty() ? Selection()
                                               : exampleOf(*state.data(), currentFinding(state, 0));
}

/// The steps are the host's. If a GPU that is hardly ever idle starts after their middle, it lags
/// behind the host, and its own work is what the answer is about.
TimeRange rangeOfWork(const Trace& trace, const Diagnosis& diagnosis) {
    const TimeRange steps = diagnosis.pace.range;
    const Budget& budget = diagnosis.budget;
    if (steps.length() == 0 || budget.resource != "GPU" || budget.lost() > budget.total() / 10)
        return steps;
    Nanos start = kEndless;
    for (const Lane& lane : trace.lanes) {
        if (lane.role != LaneRole::Device)
            continue;
        for (const Row& row : lane.rows) {
            if (const std::size_t first = row.firstEndingAfter(steps.begin); first < row.size())
                start = std::min(start, row.start(first));
        }
    }
    const bool lags = start < kEndless && start > steps.begin + steps.length() / 2;
    return lags ? TimeRange{start, saturatingAdd(start, budget.span)} : steps;
}

} // namespace

Selection exampleOf(const AnalysedTrace& data, const Link& link) {
    const Trace& trace = *data.trace;
    if (const std::optional<SliceRef> ref = trace.findSlice(link.slice)) {
        // A link that has a place as well leads to the stall that the slice causes there.
        const std::optional<Stall> stall =
            link.range && link.lane
                ? stallAround(data, *link.lane, *link.range)
                : longestStallThat(*data.stalls, [&](const Stall& each) {
                      return each.slice == link.slice || each.cause == link.slice;
                  });
        return stall ? Selection(*stall) : Selection(*ref);
    }
    if (!link.range || !isValidTime(link.range->begin) || !isValidTime(link.range->end))
        return {};
    if (!link.lane || *link.lane >= trace.lanes.size())
        return selectionOf(*link.range, {}, true);
    const std::optional<Stall> stall = stallAround(data, *link.lane, *link.range);
    return stall ? Selection(*stall) : selectionOf(*link.range, {*link.lane}, true);
}

Selection exampleOf(const AnalysedTrace& data, const Finding& finding) {
    Selection example = finding.link ? exampleOf(data, *finding.link) : Selection();
    if (std::holds_alternative<Stall>(example) || finding.name.empty())
        return example;
    // Another run may have stalls of the culprit's name, so one must be at the example or on its
    // lane.
    const std::optional<LaneId> lane = finding.link ? finding.link->lane : std::nullopt;
    const Trace& trace = *data.trace;
    const TimeRange around = rangeOf(trace, example).value_or(TimeRange::all());
    const std::optional<StringId> name = trace.strings.find(finding.name);
    const std::optional<Stall> stall = longestStallThat(*data.stalls, [&](const Stall& each) {
        return trace.labels[each.label].name == name &&
               (each.lane == lane || around.overlap(each.range()) > 0);
    });
    if (stall)
        return *stall;
    const auto* area = std::get_if<Area>(&example);
    const std::optional<SliceRef> culprit =
        area != nullptr && name ? culpritBehind(trace, *area, *name) : std::nullopt;
    return culprit ? Selection(*culprit) : example;
}

Link currentLink(const ViewState& state, const Link& link) {
    const Trace& diagnosed = *state.answers()->trace;
    return &diagnosed == &state.trace()
               ? link
               : SnapshotMap(diagnosed, state.trace(), *state.data()->stalls).link(link);
}

void goToFinding(ViewState& state, std::size_t number) {
    const Finding finding = currentFinding(state, number);
    const bool leadsToPanel = finding.link && !finding.link->panel.empty();
    landOnExample(state, leadsToPanel ? Selection() : exampleOf(*state.data(), finding),
                  finding.link);
    state.setTopic(topicOf(finding, fmt::format("Finding {}", number + 1)));
}

void goToBudgetPart(ViewState& state, std::size_t number) {
    const Budget& budget = state.diagnosis()->budget;
    assert(number < budget.parts.size());
    const BudgetPart& part = budget.parts[number];
    const Link link = currentLink(state, part.link.value_or(Link{}));
    landOnExample(state, exampleOf(*state.data(), link), link);
    state.setTopic(Topic{titleOfPart(part), "It takes " + describeShare(budget, part.total) + "."});
}

void goToTopStall(ViewState& state) {
    Selection example = state.diagnosis() != nullptr ? topExample(state) : Selection();
    if (isNothing(example)) {
        goToWorstStall(state);
        if (!state.data()->stalls->stalls.empty())
            state.setTopic(Topic{"The longest stall of the name that stalled most"});
        return;
    }
    if (const auto* area = std::get_if<Area>(&example)) {
        const std::optional<Stall> inside =
            longestStallThat(*state.data()->stalls, [area](const Stall& stall) {
                return 2 * area->range.overlap(stall.range()) > stall.duration &&
                       (area->lanes.empty() || area->lanes.front() == stall.lane);
            });
        if (inside)
            example = *inside;
    }
    landOnExample(state, example, {});
    state.setTopic(
        topicOf(state.diagnosis()->findings.front(), std::holds_alternative<Stall>(example)
                                                         ? "The worst stall of the top finding"
                                                         : "The best example of the top finding"));
}

TimeRange openingRange(const ViewState& state) {
    const TimeRange whole = state.wholeRange();
    TimeRange work = rangeOfWork(state.trace(), *state.diagnosis()).clipped(whole);
    if (work.length() == 0)
        return whole;
    if (const std::optional<TimeRange> example = rangeOf(state.trace(), topExample(state))) {
        const TimeRange shown = example->clipped(whole);
        // The steps are the host's. A device that lags behind them works on after the example.
        const Nanos lag = shown.begin > work.end ? state.diagnosis()->budget.span : 0;
        work = work.united({shown.begin, saturatingAdd(shown.end, lag)}).clipped(whole);
    }
    // Cutting off a sliver would gain nothing, and hide that the view is the whole run.
    if (work.length() > whole.length() / 10 * 9)
        return whole;
    const Nanos margin = work.length() / 100;
    return TimeRange{work.begin - margin, work.end + margin}.clipped(whole);
}

std::optional<LaneId> openingLane(const ViewState& state) {
    const Selection example = topExample(state);
    const auto* area = std::get_if<Area>(&example);
    if (area != nullptr && !area->lanes.empty())
        return area->lanes.front();
    if (laneOf(example) || state.diagnosis()->findings.empty())
        return laneOf(example);
    return currentFinding(state, 0).link.value_or(Link{}).lane;
}

std::string titleOfPart(const BudgetPart& part) {
    std::string kind = part.kind;
    std::replace(kind.begin(), kind.end(), '_', ' ');
    return part.name.empty() ? kind : kind + ": " + shortName(part.name);
}

std::string describeShare(const Budget& budget, Nanos time) {
    return fmt::format("{} of the time of {} over {}",
                       formatShare(static_cast<double>(time) /
                                   static_cast<double>(std::max<Nanos>(1, budget.total()))),
                       formatCount(budget.resources, budget.resource), formatDuration(budget.span));
}

} // namespace stallview
