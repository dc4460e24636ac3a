#include "widgets/timeline/lane_area.h"

#include "widgets/timeline/lane_labels.h"
#include "widgets/timeline/lane_overlay.h"

#include <QPainter>
#include <QScrollBar>
#include <QtMath>
#include <chrono>
#include <thread>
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
    connect(&state, &ViewState::rangeChanged, this, &LaneArea::refold);
    connect(&state, &ViewState::diagnosisChanged, this, &LaneArea::redrawAll);
    connect(&state, &ViewState::relationsChanged, this, &LaneArea::showRelations);
    connect(&state, &ViewState::revealRequested, this, &LaneArea::reveal);
    connect(&CurrentTheme::instance(), &CurrentTheme::changed, this, &LaneArea::redrawAll);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this](int value) {
        m_viewport.setScroll(value);
        // A lane that comes into view may still be folded for an earlier range.
        QMetaObject::invokeMethod(this, &LaneArea::refold, Qt::QueuedConnection);
        redrawAll();
    });
}

void LaneArea::redrawAll() {
    m_labels = {};
    invalidate();
}

TrackMetrics LaneArea::normalMetrics() const {
    const int line = fontMetrics().height();
    return {qRound((line + 5) * scale()), qRound((line + 7) * scale()),
            std::max(1, static_cast<int>(scale()))};
}

void LaneArea::refold() {
    if (!state().data() || !m_viewport.needsRefolding(state()))
        return;
    const int scroll = m_viewport.scroll();
    const std::span<const Track> atTop = m_viewport.scrolling().between(scroll, scroll + 1);
    const Track top = atTop.empty() ? Track{Track::Kind::Group} : atTop.front();
    layOut();
    if (const Track* now =
            top.kind == Track::Kind::Lane ? m_viewport.scrolling().trackOf(top.id) : nullptr)
        m_scrollBar->setValue(now->top + std::max(0, scroll - top.top + now->height - top.height));
}

void LaneArea::layOut() {
    if (!state().data())
        return;
    m_layoutScale = scale();
    const TrackMetrics metrics = normalMetrics();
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
    const int pinnedHeight = m_viewport.pinnedHeight();
    const int stuckHeader = m_viewport.scroll() > 0 ? m_viewport.scrolling().metrics().header : 0;
    LanePicture picture{m_viewport.placed(), gridLine(), pinnedHeight, pinnedHeight + stuckHeader,
                        scale()};
    const std::optional<LanePicture> draft = picture.draft(*state().data());
    m_drawn = (draft ? *draft : picture).paint(image, scene(), glyphs());
    if (draft)
        refine(std::move(picture), image.size());
    else
        m_refining.cancel();
}

void LaneArea::refine(LanePicture picture, QSize size) {
    const Scene view = scene();
    // The scene only refers to these, so the work holds on to them.
    m_refining.start(
        [whole = std::move(picture), size, columns = view.grid, mode = view.colourMode,
         emphasis = view.emphasis, data = state().data(), theme = view.theme,
         results = state().results(), hits = state().hits(), marks = state().highlightMarks(),
         labelFont = font()](const Job& job) {
            // While the view moves, drafts alone are steadier than drafts and pictures in turn.
            std::this_thread::sleep_for(std::chrono::milliseconds(40));
            job.checkpoint();
            QImage image(size, QImage::Format_RGB32);
            if (image.isNull())
                throw std::bad_alloc();
            image.setDevicePixelRatio(whole.scale);
            GlyphCache ownGlyphs(labelFont, whole.scale);
            const Scene own{*data, theme, columns, mode, true, emphasis, results};
            std::vector<DrawnSlice> drawn = whole.paint(image, own, ownGlyphs, job);
            return std::pair(std::move(image), std::move(drawn));
        },
        [this](std::pair<QImage, std::vector<DrawnSlice>> painted) {
            replacePicture(std::move(painted.first));
            m_drawn = std::move(painted.second);
        });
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
