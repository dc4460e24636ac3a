#include "widgets/state/navigation.h"

#include "core/analysis/slice_relations.h"
#include "core/base/stable_sort.h"

#include <cmath>

namespace stallview {
namespace {

Nanos scaledLength(Nanos length, double factor) {
    return std::llround(
        std::clamp(static_cast<double>(length) * factor, -1.0 * kTimeLimit, 1.0 * kTimeLimit));
}

void revealSelection(ViewState& state) {
    const auto* ref = std::get_if<SliceRef>(&state.selection());
    if (const std::optional<LaneId> lane = laneOf(state.selection()))
        state.reveal(*lane, ref != nullptr ? std::optional(ref->row) : std::nullopt);
}

std::optional<SliceRef> firstSliceInView(const ViewState& state) {
    for (const Track& track : scrollingTracks(*state.data(), state.arrangement())) {
        if (track.kind != Track::Kind::Lane || state.trace().lanes[track.id].rows.empty())
            continue;
        const IndexRange inView = state.trace().lanes[track.id].rows[0].touching(state.range());
        if (inView.size() > 0)
            return SliceRef{track.id, 0, static_cast<std::uint32_t>(inView.first)};
    }
    return {};
}

} // namespace

void zoomAround(ViewState& state, Nanos anchor, double factor) {
    const TimeRange range = state.range();
    Nanos length = scaledLength(range.length(), factor);
    // A few nanoseconds times a gentle factor would round back to themselves.
    if (length == range.length() && factor != 1)
        length += factor > 1 ? 1 : -1;
    const Nanos begin = anchor - scaledLength(length, static_cast<double>(anchor - range.begin) /
                                                          static_cast<double>(range.length()));
    state.setRange({begin, saturatingAdd(begin, length)}, ViewState::Move::Gesture);
}

void zoomBy(ViewState& state, double factor) {
    const TimeRange view = state.range();
    TimeRange around = view;
    if (const std::optional<TimeRange> selected = rangeOf(state.trace(), state.selection());
        selected && selected->touches(view))
        around = selected->clipped(view);
    const std::optional<Nanos> pointer = state.hoverTime();
    zoomAround(state,
               pointer && view.contains(*pointer) ? *pointer : around.begin + around.length() / 2,
               factor);
}

void panBy(ViewState& state, double share) {
    const TimeRange range = state.range();
    Nanos distance = scaledLength(range.length(), share);
    if (distance == 0 && share != 0)
        distance = share > 0 ? 1 : -1;
    state.setRange({range.begin + distance, range.end + distance}, ViewState::Move::Gesture);
}

TimeRange withContext(TimeRange range, TimeRange view) {
    const Nanos margin =
        range.length() > 0 ? std::min(range.length(), kTimeLimit / 4) * 3 / 5 : view.length() / 20;
    return {std::max(-kTimeLimit, range.begin - margin), std::min(kTimeLimit, range.end + margin)};
}

TimeRange rangeWithCause(TimeRange view, TimeRange cause) {
    const Nanos enough = std::min(cause.length(), view.length() / 5);
    if (view.touches(cause) && view.overlap(cause) >= enough)
        return view;
    const TimeRange nearEnd = cause.begin < view.begin
                                  ? TimeRange{cause.end - enough, cause.end}
                                  : TimeRange{cause.begin, cause.begin + enough};
    const Nanos margin = view.united(nearEnd).length() / 20;
    return view.united({nearEnd.begin - margin, nearEnd.end + margin}).clipped(TimeRange::all());
}

void zoomTo(ViewState& state, TimeRange range) {
    state.setRange(withContext(range, state.range()));
}

void zoomToSelection(ViewState& state) {
    if (const auto* area = std::get_if<Area>(&state.selection()))
        state.setRange(area->range);
    else if (const std::optional<TimeRange> range = rangeOf(state.trace(), state.selection()))
        zoomTo(state, *range);
    revealSelection(state);
}

void show(ViewState& state, const Selection& selection) {
    state.select(selection);
    revealSelection(state);
    const std::optional<TimeRange> range = rangeOf(state.trace(), selection);
    const TimeRange view = state.range();
    if (!range || (range->begin >= view.begin && range->end <= view.end) ||
        (range->length() > view.length() && view.overlap(*range) > view.length() / 2))
        return;
    const Nanos begin =
        range->begin + std::min(range->length(), view.length() * 4 / 5) / 2 - view.length() / 2;
    state.setRange({begin, begin + view.length()});
}

void landOn(ViewState& state, const Selection& selection) {
    state.select(selection);
    zoomToSelection(state);
}

void clearSelection(ViewState& state) {
    state.select({});
    state.setHighlight({});
    state.setTopic({});
}

void goToWorstStall(ViewState& state) {
    const StallSet& set = *state.data()->stalls;
    if (!set.groups.empty())
        landOn(state, set.stalls[set.groups.front().members.front()]);
}

void goToNextMarker(ViewState& state) {
    std::vector<Marker> markers = state.markers();
    if (markers.empty())
        return;
    stableSort(markers,
               [](const Marker& a, const Marker& b) { return a.range.begin < b.range.begin; });
    const std::optional<TimeRange> selected = rangeOf(state.trace(), state.selection());
    const auto later = std::find_if(markers.begin(), markers.end(), [&](const Marker& marker) {
        return !selected || marker.range.begin > selected->begin;
    });
    show(state, selectionOf((later != markers.end() ? *later : markers.front()).range));
}

void stepStall(ViewState& state, bool forward) {
    const StallSet& set = *state.data()->stalls;
    const std::size_t count = set.stalls.size();
    const auto* current = std::get_if<Stall>(&state.selection());
    const std::optional<std::uint32_t> from =
        current != nullptr ? indexOf(set, *current) : std::nullopt;
    const std::optional<StringId> name =
        state.highlight() ? state.trace().strings.find(*state.highlight()) : std::nullopt;
    const Nanos edge = forward ? state.range().begin : state.range().end;
    const std::size_t firstAfter = set.firstFrom(edge);
    const std::size_t start = from ? *from : forward ? firstAfter + count - 1 : firstAfter;
    // A name with no other stall would be a dead end, so then any name will do.
    for (const bool anyName : {!name, true}) {
        for (std::size_t step = 1; step <= count - (from && !anyName ? 1 : 0); ++step) {
            const Stall& stall =
                set.stalls[(forward ? start + step : start + 2 * count - step) % count];
            if (anyName || state.trace().labels[stall.label].name == name) {
                landOn(state, stall);
                return;
            }
        }
    }
}

void stepSlice(ViewState& state, bool forward) {
    std::optional<SliceRef> ref = sliceOf(state.trace(), state.selection());
    if (!ref)
        ref = firstSliceInView(state);
    else if (forward && ref->index + 1 < rowOrInstants(state.trace(), *ref).size())
        ++ref->index;
    else if (!forward && ref->index > 0)
        --ref->index;
    if (ref)
        show(state, *ref);
}

void goToParent(ViewState& state) {
    const std::optional<SliceRef> ref = lastingSliceOf(state.trace(), state.selection());
    if (const std::optional<SliceRef> parent = ref ? state.trace().parent(*ref) : std::nullopt)
        show(state, *parent);
}

void goToChild(ViewState& state) {
    const std::optional<SliceRef> ref = lastingSliceOf(state.trace(), state.selection());
    if (const std::optional<SliceRef> child = ref ? firstChild(state.trace(), *ref) : std::nullopt)
        show(state, *child);
}

void followFlow(ViewState& state, bool forward) {
    const std::optional<SliceRef> ref = lastingSliceOf(state.trace(), state.selection());
    for (const std::pair<SliceRef, SliceRef>& flow : state.relations().flows) {
        if ((forward ? flow.first : flow.second) == ref) {
            show(state, forward ? flow.second : flow.first);
            return;
        }
    }
}

void stepHit(ViewState& state, bool forward) {
    const std::shared_ptr<const SearchHits> hits = state.hits();
    if (!hits)
        return;
    const auto* current = std::get_if<SliceRef>(&state.selection());
    std::optional<SliceRef> next =
        current != nullptr ? hits->step(*current, forward) : hits->firstFrom(state.range().begin);
    if (next && current == nullptr && !forward)
        next = hits->step(*next, false);
    if (!next)
        return;
    const Nanos duration = rowOrInstants(state.trace(), *next).duration(next->index);
    const bool tooSmallToSee = duration > 0 && duration < state.range().length() / 300;
    (tooSmallToSee ? landOn : show)(state, *next);
}

void follow(ViewState& state, const Link& link) {
    const Trace& trace = state.trace();
    const std::optional<LaneId> lane =
        link.lane && *link.lane < trace.lanes.size() ? link.lane : std::nullopt;
    if (const std::optional<SliceRef> ref = trace.findSlice(link.slice)) {
        state.setHighlight({});
        landOn(state, *ref);
    } else if (link.range && isValidTime(link.range->begin) && isValidTime(link.range->end)) {
        if (const std::optional<Stall> stall =
                lane ? stallAt(*state.data()->stalls, *lane, *link.range) : std::nullopt) {
            landOn(state, *stall);
            return;
        }
        state.setHighlight({});
        state.select(
            selectionOf(*link.range, lane ? std::vector{*lane} : std::vector<LaneId>{}, true));
        zoomTo(state, *link.range);
    } else if (!link.name.empty()) {
        state.setSearch(SearchQuery{link.name, SearchQuery::Match::WholeName});
    }
    if (lane && link.slice == 0)
        state.reveal(*lane);
}

} // namespace stallview
