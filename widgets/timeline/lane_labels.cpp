#include "widgets/timeline/lane_labels.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/paint/canvas.h"
#include "widgets/paint/chevron.h"

#include <QPainter>

namespace stallview {
namespace {

constexpr int kGroupIndent = 22;
constexpr int kLaneIndent = 30;

QRectF visiblePart(const PlacedTrack& placed, double width, double scale) {
    const int top = std::max(placed.track.top, placed.visible.top);
    return {0, top / scale, width,
            (std::min(placed.track.bottom(), placed.visible.bottom()) - top) / scale};
}

/// Background lanes are counted apart, so that 16 streams and their global lane read "16 + 1".
QString laneCountText(const Trace& trace, const Group& group) {
    // This runs for each frame, and among thousands the difference says nothing.
    constexpr std::size_t kMostCountedApart = 1000;
    if (group.lanes.size() > kMostCountedApart)
        return toQt(formatCount(std::ssize(group.lanes)));
    const std::int64_t background = std::ranges::count_if(
        group.lanes, [&](LaneId lane) { return trace.lanes[lane].role == LaneRole::Background; });
    const std::int64_t others = std::ssize(group.lanes) - background;
    return toQt(background == 0 || others == 0
                    ? formatCount(others + background)
                    : formatCount(others) + " + " + formatCount(background));
}

void paintHeaderText(QPainter& painter, const Trace& trace, const Group& group, QRectF rect) {
    const Theme& theme = CurrentTheme::get();
    const QFont regular = painter.font();
    QFont bold = regular;
    bold.setWeight(QFont::DemiBold);
    const QString count = laneCountText(trace, group);
    const double room =
        rect.width() - kGroupIndent - painter.fontMetrics().horizontalAdvance(count) - 16;
    painter.setFont(bold);
    const QString name = painter.fontMetrics().elidedText(displayName(group.name), Qt::ElideMiddle,
                                                          static_cast<int>(room));
    const int nameWidth = painter.fontMetrics().horizontalAdvance(name);
    painter.setPen(theme.text);
    painter.drawText(rect.adjusted(kGroupIndent, 0, 0, 0), Qt::AlignVCenter, name);
    painter.setFont(regular);
    painter.setPen(theme.mutedText);
    painter.drawText(rect.adjusted(kGroupIndent + nameWidth + 8, 0, 0, 0), Qt::AlignVCenter, count);
}

void paintLaneText(QPainter& painter, const LaneLabels& labels, const PlacedTrack& placed,
                   QRectF line) {
    const Theme& theme = CurrentTheme::get();
    const ViewState& state = labels.state;
    const Track& track = placed.track;
    line.adjust(kLaneIndent, 0, -8, 0);
    QString name;
    if (track.kind == Track::Kind::Result) {
        name = displayName(state.results()[track.id]->trace->lanes.front().name);
    } else {
        name = displayName(state.trace().lanes[track.id].name);
        if (const Nanos stalled = state.data()->marks.lanes[track.id].time) {
            const double percent = 100 * state.shareOfRun(track.id, stalled);
            const QString share = percent < 1 ? "<1%" : QString::number(qRound(percent)) + "%";
            painter.setPen(
                QColor(mixed(theme.colour(Hue::Vermilion).rgb(), theme.text.rgb(), 0.18)));
            painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, share);
            line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(share) - 6);
        }
    }
    if (canExpand(state.trace(), track))
        paintChevron(painter, {kLaneIndent - 10.0, line.center().y()}, track.expanded,
                     theme.mutedText);
    if (track.firstRow > 0 && track.shownRows(state.trace().lanes[track.id]) > 1) {
        painter.setPen(theme.mutedText);
        painter.drawText(line.translated(0, line.height()), Qt::AlignVCenter | Qt::TextDontClip,
                         toQt(formatCount(track.firstRow, "row") + " folded"));
    }
    const bool isMinor =
        track.kind == Track::Kind::Lane && isMinorLane(state.trace().lanes[track.id]);
    painter.setPen(isMinor ? theme.mutedText : theme.text);
    painter.drawText(
        line, Qt::AlignVCenter,
        painter.fontMetrics().elidedText(name, Qt::ElideMiddle, static_cast<int>(line.width())));
}

} // namespace

bool canExpand(const Trace& trace, const Track& track) {
    if (track.kind != Track::Kind::Lane)
        return track.kind == Track::Kind::Group;
    const Lane& lane = trace.lanes[track.id];
    return lane.rows.size() > (lane.kind == LaneKind::Concurrent ? 0 : 1);
}

void LaneLabels::paint(QPainter& painter) const {
    const Theme& theme = CurrentTheme::get();
    const double textHeight = painter.fontMetrics().height();
    double freeFrom = viewport.pinnedHeight() / scale - 2;
    for (const PlacedTrack& placed : viewport.placed()) {
        const Track& track = placed.track;
        const QRectF whole(0, track.top / scale, width, track.height / scale);
        const QRectF shown = visiblePart(placed, width, scale);
        const bool isGroup = track.kind == Track::Kind::Group;
        const bool isCurrent = current && current->kind == track.kind && current->id == track.id;
        const bool thin = whole.height() < textHeight - 2;
        painter.setClipRect(
            thin ? QRectF(0, placed.visible.top / scale, width, placed.visible.height / scale)
                 : shown);
        if (!thin) {
            const QColor ground = isGroup ? theme.raised : theme.background;
            painter.fillRect(
                whole, isCurrent ? QColor(mixed(ground.rgb(), theme.accent.rgb(), 0.14)) : ground);
            painter.fillRect(QRectF(0, whole.bottom() - 1 / scale, width, 1 / scale), theme.grid);
        }
        if (isGroup) {
            paintChevron(painter, {kGroupIndent - 11.0, whole.center().y()}, track.expanded,
                         theme.text);
            if (!track.expanded)
                paintHeaderText(painter, state.trace(), state.trace().groups[track.id], whole);
            freeFrom = std::max(freeFrom, whole.bottom() - 2);
            continue;
        }
        if (placed.pinned)
            painter.fillRect(QRectF(0, whole.top(), 3, whole.height()), theme.accent);
        // Beside the lane's first row, or just under the header once that has scrolled away.
        const LaneParts parts = partsOf(*state.data(), track, placed.metrics);
        const LaneParts::Part first = parts.band.height > 0   ? parts.band
                                      : parts.rows.height > 0 ? parts.row(parts.firstRow)
                                                              : parts.body();
        double middle = (track.top + first.top + first.height / 2.0) / scale;
        if (!placed.pinned && viewport.scroll() > 0)
            middle =
                std::min(std::max(middle, (placed.visible.top + placed.metrics.header) / scale +
                                              textHeight * 0.7),
                         std::max(middle, whole.bottom() - textHeight * 0.7));
        if (thin && !placed.pinned && middle - textHeight / 2 < freeFrom)
            continue;
        freeFrom = middle + textHeight / 2;
        paintLaneText(painter, *this, placed,
                      QRectF(0, std::round(middle - textHeight / 2), width, textHeight));
    }
    painter.setClipping(false);
}

void LaneLabels::paintOpenHeaders(QPainter& painter, int right) const {
    for (const PlacedTrack& placed : viewport.placed()) {
        const Track& track = placed.track;
        // A header that is partly scrolled away is in the list again, stuck to the top.
        const bool covered =
            viewport.trackAt(std::min(track.bottom(), placed.visible.bottom()) - 1) != &placed;
        if (track.kind != Track::Kind::Group || !track.expanded || covered)
            continue;
        painter.setClipRect(visiblePart(placed, right, scale));
        paintHeaderText(painter, state.trace(), state.trace().groups[track.id],
                        QRectF(0, track.top / scale, right, track.height / scale));
    }
    painter.setClipping(false);
}

int LaneLabels::widthFor(const Trace& trace, const QFontMetrics& metrics) {
    std::vector<int> widths{0};
    for (std::size_t lane = 0; lane < trace.lanes.size(); lane += trace.lanes.size() / 100 + 1)
        widths.push_back(metrics.horizontalAdvance(displayName(trace.lanes[lane].name)));
    std::sort(widths.begin(), widths.end());
    const int em = metrics.height();
    const int beside = kLaneIndent + metrics.horizontalAdvance("100%") + 16;
    // Wide enough for every name that can fit at all, and for most names in any case.
    const int widest =
        *std::prev(std::upper_bound(widths.begin() + 1, widths.end(), 18 * em - beside));
    const int wanted = beside + std::max(widest, widths[widths.size() * 3 / 4]);
    // A multiple of four is a whole number of device pixels at 125, 150 and 175%.
    return (std::clamp(wanted, 11 * em, 18 * em) + 3) / 4 * 4;
}

} // namespace stallview
