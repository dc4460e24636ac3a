#include "widgets/timeline/lane_area.h"

#include "widgets/paint/raster_canvas.h"
#include "widgets/paint/track_painter.h"
#include "widgets/timeline/lane_labels.h"
#include "widgets/timeline/lane_overlay.h"

#include <QPainter>
#include <QScrollBar>
#include <QtMath>
#include <utility>

namespace stallview {

LaneArea::LaneArea(ViewState& state, QWidget* parent)
    : TimeWidget(state, parent), m_scrollBar(new QScrollBar(Qt::Vertical, this)) {
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(60);
    setAccessibleName(tr("Lanes"));
    m_scrollBar->hide();
    m_scrollBar->setCursor(Qt::ArrowCursor);
    for (const auto signal : {&ViewState::dataChanged, &ViewState::arrangementChanged})
        connect(&state, signal, this, &LaneArea::layOut);
    for (const auto signal :
         {&ViewState::rangeChanged, &ViewState::highlightChanged, &ViewState::searchChanged})
        connect(&state, signal, this, &LaneArea::invalidate);
    connect(&state, &ViewState::selectionChanged, this, [this, &state] {
        m_mayScrollToBlame = false;
        if (const std::optional<LaneId> lane = laneOf(state.selection()))
            setCurrent(Track{Track::Kind::Lane, false, *lane});
        if (state.highlight())
            invalidate();
    });
    connect(&state, &ViewState::relationsChanged, this, &LaneArea::showRelations);
    connect(&state, &ViewState::revealRequested, this, &LaneArea::reveal);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &LaneArea::redrawAll);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this](int value) {
        m_viewport.setScroll(value);
        redrawAll();
    });
}

void LaneArea::redrawAll() {
    m_labels = {};
    invalidate();
}

void LaneArea::layOut() {
    if (!state().data())
        return;
    m_layoutScale = scale();
    const int line = fontMetrics().height();
    const TrackMetrics metrics{qRound((line + 5) * scale()), qRound((line + 9) * scale()),
                               std::max(1, static_cast<int>(scale()))};
    m_viewport.layOut(state(), metrics, qRound(height() * scale()));
    m_scrollBar->setRange(0, m_viewport.maxScroll());
    m_scrollBar->setPageStep(m_viewport.pageHeight());
    m_scrollBar->setSingleStep(2 * metrics.row);
    m_scrollBar->setVisible(m_viewport.maxScroll() > 0);
    if (m_current &&
        m_current->id >= (m_current->kind == Track::Kind::Group ? state().trace().groups.size()
                                                                : state().trace().lanes.size()))
        m_current.reset();
    if (m_draggedLane >= state().trace().lanes.size())
        m_draggedLane.reset();
    m_dropTarget.reset();
    redrawAll();
}

void LaneArea::resizeEvent(QResizeEvent* /*event*/) {
    m_scrollBar->setGeometry(width() - kRightMargin, 0, kRightMargin, height());
    layOut();
}

void LaneArea::reveal(LaneId lane, std::optional<std::uint32_t> row) {
    const std::optional<PlacedTrack> placed = m_viewport.placeOf(lane);
    if (!placed || placed->pinned || placed->track.kind != Track::Kind::Lane)
        return;
    const LaneParts parts = partsOf(*state().data(), placed->track, placed->metrics);
    LaneParts::Part part{0, parts.height};
    if (row && *row != kInstantRow && parts.rows.height > 0 &&
        parts.height > m_viewport.pageHeight() / 2)
        part = parts.row(*row);
    m_scrollBar->setValue(m_viewport.scrollToShow({placed->track.top + part.top, part.height}));
    setCurrent(placed->track);
    m_mayScrollToBlame = true;
}

void LaneArea::showRelations() {
    update();
    const auto* stall = std::get_if<Stall>(&state().selection());
    const std::vector<SliceRef>& blamed = state().relations().blamed;
    if (!std::exchange(m_mayScrollToBlame, false) || stall == nullptr || blamed.empty())
        return;
    const LaneId lane = stall->lane;
    const SliceRef chief = blamed.front();
    const std::optional<QRectF> own = rectOf(*stall);
    if (!own || !rectOf(chief) || m_viewport.placeOf(chief.lane)->pinned)
        return;
    const auto partOf = [this](const QRectF& rect) {
        return LaneParts::Part{qFloor((rect.top() - 2) * scale()),
                               qCeil((rect.height() + 4) * scale())};
    };
    if (!m_viewport.placeOf(lane)->pinned) {
        const LaneParts::Part both = partOf(own->united(*rectOf(chief)));
        if (both.height + m_viewport.scrolling().metrics().header <= m_viewport.pageHeight()) {
            m_scrollBar->setValue(m_viewport.scrollToShow(both));
            return;
        }
        if (chief.lane != lane)
            pinUnasked(lane);
    }
    if (const std::optional<QRectF> rect = rectOf(chief); rect && m_viewport.placeOf(lane)->pinned)
        m_scrollBar->setValue(m_viewport.scrollToShow(partOf(*rect)));
}

void LaneArea::pinUnasked(LaneId lane) {
    const Track* track = m_viewport.scrolling().trackOf(lane);
    if (track == nullptr || 4 * track->height > m_viewport.pageHeight())
        return;
    state().rearrange([&](Arrangement& arrangement) {
        if (const std::optional<LaneId> earlier = std::exchange(m_pinnedUnasked, lane))
            std::erase(arrangement.pinned, *earlier);
        arrangement.pinned.push_back(lane);
    });
}

void LaneArea::keepMainStallsInView() {
    const StallMarks& marks = state().data()->marks;
    Nanos total = 0;
    LaneId worst = 0;
    for (LaneId lane = 0; lane < marks.lanes.size(); ++lane) {
        total = saturatingAdd(total, marks.lanes[lane].time);
        worst = marks.lanes[lane].time > marks.lanes[worst].time ? lane : worst;
    }
    const Track* track = m_viewport.scrolling().trackOf(worst);
    if (track != nullptr && marks.lanes[worst].time > total / 4 * 3 &&
        track->top + track->height / 2 > m_viewport.scroll() + m_viewport.pageHeight())
        pinUnasked(worst);
}

void LaneArea::setCurrent(std::optional<Track> track) {
    m_current = track;
    m_labels = {};
    update();
}

std::optional<QRectF> LaneArea::rectOf(SliceRef ref) const {
    return LaneOverlay(*this, state(), m_viewport).rectOf(ref);
}

std::optional<QRectF> LaneArea::rectOf(const Stall& stall) const {
    return LaneOverlay(*this, state(), m_viewport).rectOf(stall);
}

void LaneArea::renderPlot(QImage& image) {
    // The window has moved to a screen of another density.
    if (m_layoutScale != scale())
        layOut();
    const Scene view = scene();
    RasterCanvas canvas(image, scale(), glyphs());
    m_drawn.clear();
    const int pinnedHeight = m_viewport.pinnedHeight();
    for (const bool pinned : {false, true}) {
        if (pinned && pinnedHeight == 0)
            break;
        // The pinned lanes cover whatever has scrolled up under them.
        renderTimeGrid(image, 0, pinned ? pinnedHeight : image.height());
        std::optional<TrackPainter> painter;
        for (const PlacedTrack& placed : m_viewport.placed()) {
            if (placed.pinned != pinned)
                continue;
            if (!painter)
                painter.emplace(canvas, view, placed.metrics);
            if (!placed.metrics.packed())
                canvas.fill(QRect(0, placed.track.bottom() - 1, image.width(), 1),
                            view.theme.grid.rgb());
            painter->paint(placed.track, placed.track.top, placed.visible);
        }
        const int top =
            pinned ? 0
                   : pinnedHeight +
                         (m_viewport.scroll() > 0 ? m_viewport.scrolling().metrics().header : 0);
        for (const DrawnSlice& drawn : painter ? painter->takeDrawn() : std::vector<DrawnSlice>{}) {
            if (drawn.rect.top() >= top)
                m_drawn.push_back(drawn);
        }
    }
}

void LaneArea::paintOver(QPainter& painter) {
    const Theme& theme = CurrentTheme::get();
    const QRect plot = plotRect();
    const LaneLabels labels{state(), m_viewport, labelWidth(), scale(), m_current};
    const QSize labelSize(qCeil(labelWidth() * scale()), std::max(1, qCeil(height() * scale())));
    if (m_labels.size() != labelSize) {
        m_labels = QPixmap(labelSize);
        m_labels.setDevicePixelRatio(scale());
        m_labels.fill(theme.background);
        QPainter labelPainter(&m_labels);
        labelPainter.setFont(font());
        labels.paint(labelPainter);
    }
    painter.drawPixmap(0, 0, m_labels);
    labels.paintOpenHeaders(painter, plot.right());
    if (m_viewport.pinnedHeight() > 0)
        painter.fillRect(QRectF(0, m_viewport.pinnedHeight() / scale() - 2, width(), 2),
                         theme.border);
    if (m_viewport.isEmpty()) {
        painter.setPen(theme.mutedText);
        painter.drawText(plot, Qt::AlignCenter,
                         state().trace().lanes.empty()
                             ? tr("The trace has nothing to draw on a timeline.")
                             : tr("Every lane is hidden or filtered out."));
    }

    QList<QRectF> sameName;
    for (const DrawnSlice& drawn : m_drawn) {
        if (drawn.name == m_hoveredName && sameName.size() < 1000)
            sameName.append(QRectF(drawn.rect.topLeft() / scale() + QPointF(plot.left(), 0),
                                   QSizeF(drawn.rect.size()) / scale() - QSizeF(1, 1)));
    }
    painter.setPen(theme.text);
    painter.drawRects(sameName);
    paintTimeOverlays(painter, plot);
    LaneOverlay(*this, state(), m_viewport).paint(painter);
    if (m_dropTarget) {
        painter.setPen(QPen(theme.accent, 2));
        painter.drawRect(QRectF(1, m_dropTarget->top / scale(), labelWidth() - 2,
                                m_dropTarget->height / scale()));
    }
}

} // namespace stallview
