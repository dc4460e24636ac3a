#pragma once

#include "widgets/timeline/lane_hit.h"
#include "widgets/timeline/lane_picture.h"
#include "widgets/timeline/time_widget.h"

class QMenu;
class QScrollBar;

namespace stallview {

/// The lanes. Only those in view are laid out on screen or painted.
class LaneArea : public TimeWidget {
    Q_OBJECT
public:
    LaneArea(ViewState& state, QWidget* parent);

    /// Where something is drawn, in the widget's coordinates; empty if its lane is not shown.
    [[nodiscard]] std::optional<QRectF> rectOf(SliceRef ref) const;
    [[nodiscard]] std::optional<QRectF> rectOf(const Stall& stall) const;
    [[nodiscard]] const LaneViewport& viewport() const noexcept { return m_viewport; }
    [[nodiscard]] QScrollBar& scrollBar() const noexcept { return *m_scrollBar; }
    [[nodiscard]] QString toolTipAt(QPointF position) override;
    [[nodiscard]] QSize sizeHint() const override { return {600, 400}; }
    /// Arranges the lanes of a trace that has just opened, so that those with stalls are on screen,
    /// and `focus` above all. It starts from `arrangement`.
    void openOn(std::optional<LaneId> focus, Arrangement arrangement = {});
    /// From the top, scrolls only as far as it takes to see the lane. It changes nothing else.
    void scrollDownTo(std::optional<LaneId> lane);

protected:
    void renderPlot(QImage& image) override;
    void paintOver(QPainter& painter) override;
    void clicked(QPointF position) override;
    void doubleClicked(QPointF position) override;
    void showMenu(QPointF position) override;
    [[nodiscard]] QString hintAt(QPointF position) const override;
    [[nodiscard]] std::vector<LaneId> lanesBetween(double from, double to) const override;
    [[nodiscard]] Nanos snappedTime(QPointF position) const override;
    bool scrollBy(int pixels) override;

    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    [[nodiscard]] TrackMetrics normalMetrics() const;
    void layOut();
    /// Lays out again if other frames span the view now. The lane at the top stays there.
    void refold();
    void redrawAll();
    /// Paints the picture on a worker, and then shows it in place of its draft.
    void refine(LanePicture picture, QSize size);
    void reveal(LaneId lane, std::optional<std::uint32_t> row);
    /// After a stall has been revealed, also brings what it blames into view.
    void showRelations();
    /// Pins it in place of the lane that was last pinned this way, as one band if it is tall.
    void pinUnasked(LaneId lane);
    [[nodiscard]] LaneHit hitAt(QPointF position) const;
    void setCurrent(std::optional<Track> track);
    void stepCurrent(int direction);
    void openMenu(std::optional<Track> track, QPoint position);

    LaneViewport m_viewport;
    double m_layoutScale = 0;
    bool m_mayScrollToBlame = false;
    std::optional<LaneId> m_pinnedUnasked;
    QScrollBar* m_scrollBar;
    QPixmap m_labels; // null when out of date
    std::vector<DrawnSlice> m_drawn;
    BackgroundTask m_refining;
    std::optional<StringId> m_hoveredName;
    std::optional<Track> m_current;
    std::optional<LaneId> m_draggedLane;
    std::optional<Track> m_dropTarget;
};

} // namespace stallview
