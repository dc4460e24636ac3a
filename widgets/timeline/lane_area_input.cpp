// LaneArea's mouse, keys and menu.
#include "widgets/state/navigation.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/lane_labels.h"
#include "widgets/timeline/lane_tooltip.h"

#include <QKeyEvent>
#include <QMenu>
#include <QScrollBar>
#include <utility>

namespace stallview {
namespace {

constexpr double kReach = 3;
constexpr double kSnapReach = 6;

void toggleTrack(ViewState& state, const Track& track) {
    if (!canExpand(state.trace(), track))
        return;
    state.rearrange([&](Arrangement& arrangement) {
        const Trace& trace = state.trace();
        if (track.kind == Track::Kind::Group)
            arrangement.groupExpanded[trace.groups[track.id].name] =
                !arrangement.fitAll && !arrangement.isGroupExpanded(trace, track.id);
        else
            arrangement.laneExpanded[track.id] =
                arrangement.fitAll || !arrangement.isExpanded(trace, track.id);
        arrangement.fitAll = false;
    });
}

void togglePin(ViewState& state, LaneId lane) {
    state.rearrange([lane](Arrangement& arrangement) {
        if (std::erase(arrangement.pinned, lane) == 0)
            arrangement.pinned.push_back(lane);
    });
}

void hideTrack(ViewState& state, const Track& track) {
    state.rearrange([&](Arrangement& arrangement) {
        for (const LaneId lane : track.kind == Track::Kind::Group
                                     ? state.trace().groups[track.id].lanes
                                     : std::vector{track.id}) {
            arrangement.hidden.insert(lane);
            std::erase(arrangement.pinned, lane);
        }
    });
}

void moveLaneBy(ViewState& state, const TrackLayout& layout, LaneId lane, int direction) {
    const Track* track = layout.trackOf(lane);
    const std::span<const Track> all = layout.tracks();
    if (track == nullptr || track == (direction < 0 ? &all.front() : &all.back()) ||
        track[direction].kind != Track::Kind::Lane)
        return;
    const LaneId target = track[direction].id;
    state.rearrange(
        [&](Arrangement& arrangement) { arrangement.moveLane(*state.data(), lane, target); });
    state.reveal(lane);
}

} // namespace

LaneHit LaneArea::hitAt(QPointF position) const {
    return hitTest(state(), m_viewport, grid(), (position.x() - labelWidth()) * scale(),
                   static_cast<int>(position.y() * scale()), kReach * scale());
}

QString LaneArea::toolTipAt(QPointF position) {
    return describeHit(state(), hitAt(position), position.x() < labelWidth());
}

QString LaneArea::hintAt(QPointF position) const {
    if (position.x() < labelWidth())
        return tr("Click: open or close    Drag: reorder    Right-click: pin, hide");
    return tr("Click: select    Double-click: zoom to it    Drag: measure    %1: zoom    "
              "Right-drag: pan")
        .arg(state().display().wheelZooms ? tr("Wheel") : tr("Ctrl+wheel"));
}

void LaneArea::clicked(QPointF position) {
    const LaneHit hit = hitAt(position);
    if (hit.track && (position.x() < labelWidth() || hit.track->kind == Track::Kind::Group)) {
        if (hit.track->kind != Track::Kind::Result)
            setCurrent(hit.track);
        toggleTrack(state(), *hit.track);
        return;
    }
    if (hit.slice && hit.track->kind == Track::Kind::Result) {
        state().select(Area{state().results()[hit.track->id]->trace->slice(*hit.slice).range()});
        return;
    }
    if (!hit.stall)
        state().setHighlight({});
    state().select(hit.selection());
}

void LaneArea::doubleClicked(QPointF position) {
    const LaneHit hit = hitAt(position);
    clicked(position);
    if (hit.slice || hit.stall)
        zoomToSelection(state());
}

std::vector<LaneId> LaneArea::lanesBetween(double from, double to) const {
    return m_viewport.lanesBetween(static_cast<int>(std::min(from, to) * scale()),
                                   static_cast<int>(std::max(from, to) * scale()));
}

Nanos LaneArea::snappedTime(QPointF position) const {
    Nanos best = timeAt(position.x());
    double distance = kSnapReach;
    for (const double offset : {0.0, -kReach, kReach}) {
        const std::optional<TimeRange> range =
            rangeOf(state().trace(), hitAt(position + QPointF(offset, 0)).selection());
        for (const Nanos edge :
             range ? std::vector{range->begin, range->end} : std::vector<Nanos>{}) {
            if (std::abs(xOf(edge) - position.x()) < distance) {
                distance = std::abs(xOf(edge) - position.x());
                best = edge;
            }
        }
    }
    return best;
}

bool LaneArea::scrollBy(int pixels) {
    m_scrollBar->setValue(m_scrollBar->value() + qRound(pixels * scale()));
    return true;
}

void LaneArea::mousePressEvent(QMouseEvent* event) {
    const PlacedTrack* placed =
        m_viewport.trackAt(static_cast<int>(event->position().y() * scale()));
    if (event->button() == Qt::LeftButton && event->position().x() < labelWidth() &&
        placed != nullptr && placed->track.kind == Track::Kind::Lane && !placed->pinned)
        m_draggedLane = placed->track.id;
    TimeWidget::mousePressEvent(event);
}

void LaneArea::mouseMoveEvent(QMouseEvent* event) {
    TimeWidget::mouseMoveEvent(event);
    if (!state().data())
        return;
    const LaneHit hit = hitAt(event->position());
    const Trace& trace = state().trace();
    const bool overLane = hit.track && hit.track->kind == Track::Kind::Lane;
    const bool canDrop = m_draggedLane && overLane && hit.track->id != *m_draggedLane &&
                         trace.lanes[hit.track->id].group == trace.lanes[*m_draggedLane].group;
    m_dropTarget = canDrop ? hit.track : std::nullopt;
    m_hoveredName.reset();
    if (overLane && hit.slice && !hit.stall && event->buttons() == Qt::NoButton)
        m_hoveredName = trace.labels[rowOrInstants(trace, *hit.slice).label(hit.slice->index)].name;
    update();
}

void LaneArea::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<LaneId> lane = std::exchange(m_draggedLane, std::nullopt);
    const std::optional<Track> target = std::exchange(m_dropTarget, std::nullopt);
    TimeWidget::mouseReleaseEvent(event);
    if (lane && target)
        state().rearrange([&](Arrangement& arrangement) {
            arrangement.moveLane(*state().data(), *lane, target->id);
        });
}

void LaneArea::leaveEvent(QEvent* event) {
    m_hoveredName.reset();
    update();
    TimeWidget::leaveEvent(event);
}

void LaneArea::stepCurrent(int direction) {
    std::vector<Track> tracks = pinnedTracks(state().trace(), state().arrangement());
    const std::size_t pinned = tracks.size();
    tracks.insert(tracks.end(), m_viewport.scrolling().tracks().begin(),
                  m_viewport.scrolling().tracks().end());
    if (tracks.empty())
        return;
    const auto now = std::find_if(tracks.begin(), tracks.end(), [this](const Track& track) {
        return m_current && track.kind == m_current->kind && track.id == m_current->id;
    });
    const auto index = static_cast<std::size_t>(
        now == tracks.end() ? 0
                            : std::clamp<std::ptrdiff_t>(now - tracks.begin() + direction, 0,
                                                         std::ssize(tracks) - 1));
    const Track next = tracks[index];
    if (index >= pinned)
        m_scrollBar->setValue(m_viewport.scrollToShow(
            {next.top + m_viewport.pinnedHeight() - m_viewport.scroll(), next.height}));
    setCurrent(next);
}

void LaneArea::keyPressEvent(QKeyEvent* event) {
    if (!state().data()) {
        event->ignore();
        return;
    }
    const int key = event->key();
    const int direction = key == Qt::Key_Up || key == Qt::Key_PageUp ? -1 : 1;
    const bool arrow = key == Qt::Key_Up || key == Qt::Key_Down;
    const std::optional<Track> current = m_current;
    const bool onLane = current && current->kind == Track::Kind::Lane;
    if (arrow && onLane && event->modifiers().testFlag(Qt::AltModifier))
        moveLaneBy(state(), m_viewport.scrolling(), current->id, direction);
    else if (arrow && event->modifiers().testFlag(Qt::ShiftModifier))
        stepCurrent(direction);
    else if (arrow)
        m_scrollBar->triggerAction(direction < 0 ? QScrollBar::SliderSingleStepSub
                                                 : QScrollBar::SliderSingleStepAdd);
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        m_scrollBar->triggerAction(direction < 0 ? QScrollBar::SliderPageStepSub
                                                 : QScrollBar::SliderPageStepAdd);
    else if (key == Qt::Key_Space && current)
        toggleTrack(state(), *current);
    else if (key == Qt::Key_P && onLane)
        togglePin(state(), current->id);
    else if (key == Qt::Key_H && current)
        hideTrack(state(), *current);
    else if (key == Qt::Key_Menu)
        openMenu(current, QPoint(labelWidth(), 0));
    else
        event->ignore();
}

void LaneArea::showMenu(QPointF position) {
    const LaneHit hit = hitAt(position);
    if (hit.slice || hit.stall)
        clicked(position);
    openMenu(hit.track, position.toPoint());
}

void LaneArea::openMenu(std::optional<Track> track, QPoint position) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    // The menu is about what is on screen now.
    connect(&state(), &ViewState::dataChanged, menu, &QMenu::close);
    ViewState& view = state();
    if (rangeOf(view.trace(), view.selection())) {
        menu->addActions(actions());
        menu->addSeparator();
    }
    if (track && track->kind == Track::Kind::Result) {
        menu->addAction(tr("Remove this lane"), this, [&view, track] {
            std::vector<AnalysedPtr> results = view.results();
            results.erase(results.begin() + track->id);
            view.setResults(std::move(results));
        });
    } else if (track) {
        if (canExpand(view.trace(), *track))
            menu->addAction(tr("Open or close\tSpace"), this,
                            [&view, track] { toggleTrack(view, *track); });
        if (track->kind == Track::Kind::Lane) {
            menu->addAction(tr("Pin or unpin\tP"), this,
                            [&view, track] { togglePin(view, track->id); });
            menu->addAction(tr("Move up\tAlt+Up"), this, [this, track] {
                moveLaneBy(state(), m_viewport.scrolling(), track->id, -1);
            });
            menu->addAction(tr("Move down\tAlt+Down"), this, [this, track] {
                moveLaneBy(state(), m_viewport.scrolling(), track->id, 1);
            });
        }
        menu->addAction(tr("Hide\tH"), this, [&view, track] { hideTrack(view, *track); });
    }
    menu->addAction(tr("Show hidden lanes"), this,
                    [&view] {
                        view.rearrange(
                            [](Arrangement& arrangement) { arrangement.hidden.clear(); });
                    })
        ->setEnabled(!view.arrangement().hidden.empty());
    menu->popup(mapToGlobal(position));
}

} // namespace stallview
