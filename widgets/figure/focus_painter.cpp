#include "widgets/figure/focus_painter.h"

#include "widgets/paint/arrows.h"

#include <QPainter>

namespace stallview {
namespace {

constexpr double kOutlineWidth = 1.3;

/// Where a range is on the page: on a row, a lane or all lanes. Empty if it is not drawn.
std::optional<QRectF> placeOnPage(const FigureFrame& frame, TimeRange range,
                                  std::optional<LaneId> lane, std::optional<std::uint32_t> row) {
    const Track* track = lane ? frame.layout.trackOf(*lane) : nullptr;
    if (!range.touches(frame.grid.range()) || (lane && track == nullptr))
        return {};
    std::optional<LaneParts::Part> part = LaneParts::Part{0, frame.layout.height()};
    if (track != nullptr) {
        part = row ? partsOf(*frame.data, *track, frame.layout.metrics()).partOfRow(*row)
                   : LaneParts::Part{0, track->height};
        if (!part)
            return {};
        part->top += track->top;
    }
    const double left = frame.grid.clampedX(range.begin);
    const QRectF rect(QPointF(left, part->top) / frame.scale + frame.lanes.topLeft(),
                      QSizeF(frame.grid.clampedX(range.end) - left, part->height) / frame.scale);
    const double thin = std::max(0.0, 2 * kOutlineWidth - rect.width() / 2);
    return rect.adjusted(-thin, 0, thin, 0);
}

void outlineOnPage(QPainter& painter, const QRectF& rect, const QColor& colour, double width) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(rect);
}

/// A plate in the outline's colour, on the top or bottom edge of what it names.
void paintCallout(QPainter& painter, const FigureFrame& frame, const QRectF& named, bool above,
                  const QString& text, const QColor& colour) {
    const QFontMetricsF metrics(frame.font);
    const double padding = metrics.height() / 3;
    const QString shown =
        metrics.elidedText(text, Qt::ElideMiddle, frame.lanes.width() - 2 * padding);
    const QSizeF size(metrics.horizontalAdvance(shown) + 2 * padding, metrics.height() + 1);
    const double left = std::max(frame.lanes.left(), std::min(named.center().x() - size.width() / 2,
                                                              frame.lanes.right() - size.width()));
    const QRectF plate(QPointF(left, above ? named.top() - size.height() : named.bottom()), size);
    painter.fillRect(plate, colour);
    painter.setPen(Qt::white);
    painter.drawText(plate.topLeft() + QPointF(padding, metrics.ascent() + 0.5), shown);
}

} // namespace

void paintFocus(QPainter& painter, const FigureFrame& frame, const FigureFocus& focus) {
    const Trace& trace = *frame.data->trace;
    const QColor blame = frame.theme.accent;
    const auto placeOfSlice = [&](SliceRef ref) {
        return placeOnPage(frame, trace.slice(ref).range(), ref.lane, ref.row);
    };
    const std::optional<QRectF> own =
        focus.slice ? placeOfSlice(*focus.slice) : placeOnPage(frame, focus.range, focus.lane, {});
    const std::optional<QRectF> chief =
        focus.blamed.empty() ? std::nullopt : placeOfSlice(focus.blamed.front());
    painter.setRenderHint(QPainter::Antialiasing);
    for (const SliceRef blamed : focus.blamed) {
        if (const std::optional<QRectF> rect = placeOfSlice(blamed))
            outlineOnPage(painter, *rect, blame, rect == chief ? kOutlineWidth : kOutlineWidth / 2);
    }
    if (own)
        outlineOnPage(painter, *own, Qt::black, kOutlineWidth);
    if (own && chief)
        paintTie(painter, *chief, *own, frame.lanes, blame, Qt::white);

    // Each label is on the side away from the other, so the two never meet.
    const bool causeIsAbove = own && chief && chief->bottom() <= own->top();
    const bool shareALane = own && chief && !causeIsAbove && chief->top() < own->bottom();
    if (chief)
        paintCallout(painter, frame,
                     shareALane ? QRectF(chief->left(), own->top(), chief->width(), own->height())
                                : *chief,
                     causeIsAbove || !own, focus.causeLabel, blame);
    const bool needsSubject = !focus.subject.isEmpty() && focus.subject != frame.options.title;
    if (own)
        paintCallout(painter, frame, *own, !causeIsAbove,
                     needsSubject ? focus.label + ". " + focus.subject : focus.label, Qt::black);
}

} // namespace stallview
