#include "widgets/timeline/lane_overlay.h"
#include "widgets/paint/arrows.h"

#include <QPainter>

namespace stallview {

LaneOverlay::LaneOverlay(const TimeWidget& widget, const ViewState& state,
                         const LaneViewport& viewport)
    : m_widget(widget), m_state(state), m_viewport(viewport), m_scale(widget.devicePixelRatioF()) {}

QRectF LaneOverlay::placedRect(const PlacedTrack& placed, LaneParts::Part part,
                               TimeRange range) const {
    // Just past the widget's edges is as good as far past them, and quicker to draw.
    const auto bounded = [this](Nanos time) {
        return std::clamp(std::round(m_widget.xOf(time)), -400.0, m_widget.width() + 400.0);
    };
    const double top = std::clamp((placed.track.top + part.top) / m_scale, -1e5, 1e5);
    return {bounded(range.begin), top, std::max(1.0, bounded(range.end) - bounded(range.begin)),
            part.height / m_scale};
}

std::optional<QRectF> LaneOverlay::rectOf(SliceRef ref) const {
    const std::optional<PlacedTrack> placed = m_viewport.placeOf(ref.lane);
    if (!placed)
        return {};
    LaneParts::Part part{0, placed->track.height};
    if (placed->track.kind == Track::Kind::Lane) {
        const LaneParts parts = partsOf(*m_state.data(), placed->track, placed->metrics);
        const std::optional<LaneParts::Part> shown =
            ref.row == kInstantRow ? parts.instants : parts.partOfRow(ref.row);
        if (!shown)
            return {};
        part = *shown;
    }
    return placedRect(*placed, part, rowOrInstants(m_state.trace(), ref).at(ref.index).range());
}

std::optional<QRectF> LaneOverlay::rectOf(const Stall& stall) const {
    const std::optional<PlacedTrack> placed = m_viewport.placeOf(stall.lane);
    if (!placed)
        return {};
    const int inset = placed->metrics.packed() ? 0 : placed->metrics.hairline;
    return placedRect(*placed, {inset, placed->track.height - 2 * inset}, stall.range());
}

void LaneOverlay::outline(QPainter& painter, LaneId lane, std::optional<QRectF> rect,
                          const QColor& colour, double width) const {
    if (!rect || !rect->adjusted(-2, -2, 2, 2).intersects(m_widget.plotRect()))
        return;
    const PlacedTrack placed = *m_viewport.placeOf(lane);
    const bool underHeader =
        !placed.pinned && placed.track.kind == Track::Kind::Lane && m_viewport.scroll() > 0;
    QRectF clip = m_widget.plotRect();
    clip.setTop((placed.visible.top + (underHeader ? placed.metrics.header : 0)) / m_scale);
    painter.save();
    painter.setClipRect(clip);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect->width() < 4 ? rect->adjusted(-2, 0, 2, 0) : *rect);
    painter.restore();
}

void LaneOverlay::paintArea(QPainter& painter, const Area& area) const {
    const QRect plot = m_widget.plotRect();
    const QColor accent = CurrentTheme::get().accent;
    if (area.lanes.empty()) {
        m_widget.paintBand(painter, area.range, plot, accent);
        return;
    }
    const auto measured = [&](LaneId lane) {
        return std::binary_search(area.lanes.begin(), area.lanes.end(), lane);
    };
    for (const PlacedTrack& placed : m_viewport.placed()) {
        const Track& track = placed.track;
        const bool closedGroup = track.kind == Track::Kind::Group && !track.expanded;
        if (closedGroup ? measured(m_state.trace().groups[track.id].lanes.front())
                        : track.kind == Track::Kind::Lane && measured(track.id)) {
            const int top = qRound(std::max(track.top, placed.visible.top) / m_scale);
            m_widget.paintBand(
                painter, area.range,
                QRect(plot.left(), top, plot.width(), qRound(track.bottom() / m_scale) - top),
                accent);
        }
    }
}

void LaneOverlay::paintCriticalPath(QPainter& painter) const {
    const std::vector<SliceRef>& path = m_state.relations().criticalPath;
    const QColor colour = CurrentTheme::get().colour(Hue::Crimson);
    std::optional<QRectF> previous;
    for (std::size_t i = 0; i < path.size(); ++i) {
        const std::optional<QRectF> rect = rectOf(path[i]);
        const bool changesLane = i > 0 && path[i - 1].lane != path[i].lane;
        // Steps that share a pixel on one row would only be drawn over each other.
        if (rect && previous && !changesLane && rect->top() == previous->top() &&
            rect->right() - previous->right() < 3)
            continue;
        outline(painter, path[i].lane, rect, colour, 2);
        if (rect && previous && changesLane && rect->right() > 0 &&
            previous->left() < m_widget.width())
            paintArrow(painter, {std::min(previous->right(), rect->left()), previous->center().y()},
                       {rect->left(), rect->center().y()}, colour, CurrentTheme::get().background);
        previous = rect;
    }
}

void LaneOverlay::paint(QPainter& painter) const {
    const Theme& theme = CurrentTheme::get();
    const Selection& selection = m_state.selection();
    const Relations& relations = m_state.relations();
    painter.save();
    painter.setClipRect(m_widget.plotRect());
    if (const auto* area = std::get_if<Area>(&selection))
        paintArea(painter, *area);
    painter.setRenderHint(QPainter::Antialiasing);
    paintCriticalPath(painter);
    for (const auto& [from, to] : relations.flows) {
        const std::optional<QRectF> source = rectOf(from);
        const std::optional<QRectF> target = rectOf(to);
        if (source && target)
            paintArrow(painter,
                       {std::max(source->left(), std::min(source->right(), target->left())),
                        source->center().y()},
                       {target->left(), target->center().y()}, theme.text, theme.background);
    }
    for (const SliceRef blamed : relations.blamed)
        outline(painter, blamed.lane, rectOf(blamed), theme.accent, 2);
    if (const auto* stall = std::get_if<Stall>(&selection)) {
        const std::optional<QRectF> rect = rectOf(*stall);
        const std::optional<QRectF> chief =
            relations.blamed.empty() ? std::nullopt : rectOf(relations.blamed.front());
        if (rect && chief &&
            rect->intersects(QRectF(m_widget.labelWidth(), -1e6, m_widget.width(), 2e6)))
            paintTie(painter, *chief, *rect, m_widget.plotRect(), theme.accent, theme.background);
        outline(painter, stall->lane, rect, theme.text, 2);
    } else if (const auto* ref = std::get_if<SliceRef>(&selection)) {
        outline(painter, ref->lane, rectOf(*ref), theme.text, 2);
    }
    painter.restore();
}

} // namespace stallview
