// How LaneArea brings lanes into view: when a trace opens, and on going to a stall.
#include "widgets/state/navigation.h"
#include "widgets/timeline/lane_area.h"

#include <QScrollBar>
#include <QtMath>
#include <utility>

namespace stallview {
namespace {

/// A lane with more rows than this is a call stack, which is the first thing to give way.
constexpr std::size_t kShallowRows = 3;
/// A group with more lanes than this says more as one picture than as a list to scroll.
constexpr std::size_t kCrowdOfLanes = 256;

/// The lane with most stalled time, and whether that is most of all the stalled time.
std::pair<std::optional<LaneId>, bool> mostStalledLane(const StallMarks& marks) {
    Nanos total = 0;
    LaneId worst = 0;
    for (LaneId lane = 0; lane < marks.lanes.size(); ++lane) {
        total = saturatingAdd(total, marks.lanes[lane].time);
        worst = marks.lanes[lane].time > marks.lanes[worst].time ? lane : worst;
    }
    if (total == 0)
        return {};
    return {worst, marks.lanes[worst].time > total / 4 * 3};
}

} // namespace

void LaneArea::openOn(std::optional<LaneId> focus, Arrangement arrangement) {
    const AnalysedPtr analysed = state().data();
    const Trace& trace = *analysed->trace;
    const auto [worst, hasMostStalls] = mostStalledLane(analysed->marks);
    const std::optional<LaneId> chief = focus ? focus : worst;
    const int page = qRound(height() * scale());
    const auto isOutOfView = [&](const std::function<bool(LaneId)>& matters) {
        const TrackLayout layout = scrollingLayout(state(), arrangement, normalMetrics(), page);
        return std::ranges::any_of(layout.tracks(), [&](const Track& track) {
            return track.kind == Track::Kind::Lane && matters(track.id) &&
                   track.top + std::min(track.height, 2 * layout.metrics().row) > page;
        });
    };
    const auto matters = [&](LaneId lane) {
        return (lane == focus || analysed->marks.lanes[lane].time > 0) &&
               std::ranges::find(arrangement.pinned, lane) == arrangement.pinned.end();
    };

    if (const GroupId group = chief ? trace.lanes[*chief].group : 0; chief) {
        arrangement.fitAll = !arrangement.isGroupExpanded(trace, group) ||
                             trace.groups[group].lanes.size() > kCrowdOfLanes;
    }
    if (hasMostStalls && trace.lanes[*worst].rows.size() <= kShallowRows &&
        isOutOfView([lane = worst](LaneId other) { return other == lane; }))
        arrangement.pinned = {*worst};
    if (isOutOfView(matters)) {
        for (LaneId id = 0; id < trace.lanes.size(); ++id) {
            const Lane& lane = trace.lanes[id];
            if (!matters(id) && (isMinorLane(lane) || (lane.rows.empty() && !lane.isSeries())))
                arrangement.hidden.insert(id);
        }
    }
    if (isOutOfView(matters)) {
        for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
            if (trace.lanes[lane].rows.size() > kShallowRows && arrangement.isExpanded(trace, lane))
                arrangement.laneExpanded[lane] = false;
        }
        if (focus && arrangement.laneExpanded.erase(*focus) > 0 && isOutOfView(matters))
            arrangement.laneExpanded[*focus] = false;
    }
    m_pinnedUnasked = arrangement.pinned.empty() ? std::nullopt : worst;
    state().setArrangement(std::move(arrangement));
    layOut();
    scrollDownTo(chief);
}

void LaneArea::scrollDownTo(std::optional<LaneId> lane) {
    m_scrollBar->setValue(0);
    if (const Track* track = lane ? m_viewport.scrolling().trackOf(*lane) : nullptr) {
        const int shown = std::min(track->height, m_viewport.pageHeight() / 2);
        if (track->top + shown > m_viewport.pageHeight())
            m_scrollBar->setValue(
                m_viewport.scrollToShow({track->top + m_viewport.pinnedHeight(), shown}));
    }
}

void LaneArea::reveal(LaneId lane, std::optional<std::uint32_t> row) {
    if (state().arrangement().fitAll && m_viewport.scrolling().metrics().packed())
        state().rearrange([](Arrangement& arrangement) { arrangement.fitAll = false; });
    m_mayScrollToBlame = true;
    std::optional<PlacedTrack> placed = m_viewport.placeOf(lane);
    if (placed && placed->track.firstRow > 0) {
        layOut();
        placed = m_viewport.placeOf(lane);
    }
    if (!placed || placed->pinned || placed->track.kind != Track::Kind::Lane)
        return;
    const LaneParts parts = partsOf(*state().data(), placed->track, placed->metrics);
    LaneParts::Part part{0, parts.height};
    if (row && *row != kInstantRow && parts.height > m_viewport.pageHeight() / 2)
        part = parts.partOfRow(*row).value_or(part);
    m_scrollBar->setValue(m_viewport.scrollToShow({placed->track.top + part.top, part.height}));
    setCurrent(placed->track);
}

void LaneArea::showRelations() {
    update();
    const auto* selected = std::get_if<Stall>(&state().selection());
    if (!std::exchange(m_mayScrollToBlame, false) || selected == nullptr ||
        state().relations().blamed.empty()) {
        refold();
        return;
    }
    const Stall stall = *selected;
    const SliceRef chief = state().relations().blamed.front();
    // A stream's band shows what runs on it, and its rows would only push the stall away.
    const bool isStream = state().trace().lanes[chief.lane].kind == LaneKind::Concurrent;
    state().unhide(chief.lane, isStream ? std::nullopt : std::optional(chief.row));
    state().setRange(rangeWithCause(state().range(), state().trace().slice(chief).range()),
                     ViewState::Move::Silent);
    layOut();
    const std::optional<QRectF> own = rectOf(stall);
    if (!own || !rectOf(chief))
        return;
    const auto partOf = [this](const QRectF& rect) {
        return LaneParts::Part{qFloor((rect.top() - 2) * scale()),
                               qCeil((rect.height() + 4) * scale())};
    };
    const auto isPinned = [this](LaneId lane) {
        const std::optional<PlacedTrack> placed = m_viewport.placeOf(lane);
        return placed && placed->pinned;
    };
    if (!isPinned(stall.lane)) {
        const LaneParts::Part both =
            partOf(isPinned(chief.lane) ? *own : own->united(*rectOf(chief)));
        if (both.height + m_viewport.scrolling().metrics().header <= m_viewport.pageHeight()) {
            m_scrollBar->setValue(m_viewport.scrollToShow(both));
            return;
        }
        if (chief.lane != stall.lane)
            pinUnasked(stall.lane);
    }
    if (const std::optional<QRectF> rect = rectOf(chief); rect && !isPinned(chief.lane))
        m_scrollBar->setValue(m_viewport.scrollToShow(partOf(*rect)));
}

void LaneArea::pinUnasked(LaneId lane) {
    const Track* track = m_viewport.scrolling().trackOf(lane);
    if (track == nullptr)
        return;
    const bool isTall = 3 * track->height > m_viewport.pageHeight();
    state().rearrange([&](Arrangement& arrangement) {
        if (const std::optional<LaneId> earlier = std::exchange(m_pinnedUnasked, lane))
            std::erase(arrangement.pinned, *earlier);
        arrangement.pinned.push_back(lane);
        if (isTall)
            arrangement.laneExpanded[lane] = false;
    });
}

} // namespace stallview
