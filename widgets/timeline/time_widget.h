#pragma once

#include "widgets/paint/glyph_cache.h"
#include "widgets/paint/scene.h"
#include "widgets/paint/time_ticks.h"
#include "widgets/state/view_state.h"

#include <QWidget>

namespace stallview {

/// A widget on the shared time axis: labels at the left, then the plot. It has the mouse gestures
/// that every such widget shares, and keeps the picture of its plot between repaints.
class TimeWidget : public QWidget {
    Q_OBJECT
public:
    /// Right of the plot, for the lanes' scroll bar.
    static constexpr int kRightMargin = 14;

    TimeWidget(ViewState& state, QWidget* parent);

    [[nodiscard]] int labelWidth() const noexcept { return m_labelWidth; }
    void setLabelWidth(int width);
    [[nodiscard]] QRect plotRect() const;
    /// In device pixels from the plot's left.
    [[nodiscard]] PixelGrid grid() const;
    /// These two are in the widget's own coordinates. Far outside the plot, x stops growing.
    [[nodiscard]] double xOf(Nanos time) const;
    [[nodiscard]] Nanos timeAt(double x) const;
    /// Shades `range` across `plot`, with a line at each end.
    void paintBand(QPainter& painter, TimeRange range, QRect plot, QColor colour) const;

signals:
    /// What the mouse can do here.
    void hintChanged(const QString& hint);

protected:
    [[nodiscard]] ViewState& state() const noexcept { return m_state; }
    [[nodiscard]] double scale() const { return devicePixelRatioF(); }
    [[nodiscard]] Scene scene() const;
    [[nodiscard]] TimeTicks ticks() const;
    [[nodiscard]] GlyphCache& glyphs();

    /// The range across the plot.
    [[nodiscard]] virtual TimeRange shownRange() const { return m_state.range(); }
    /// Fills the whole of the cached picture of the plot.
    virtual void renderPlot(QImage& image) = 0;
    /// Paints the labels and whatever lies over the plot.
    virtual void paintOver(QPainter& painter) = 0;
    /// The plot has to be rendered again.
    void invalidate();
    /// Puts a better picture in place of the last one rendered. It does not undo invalidate().
    void replacePicture(QImage picture);
    /// One line of the plot's background, with the time grid.
    [[nodiscard]] std::vector<QRgb> gridLine() const;
    /// Markers, the measured range and the line at the pointer.
    void paintTimeOverlays(QPainter& painter, QRect plot) const;

    virtual void clicked(QPointF /*position*/) {}
    virtual void doubleClicked(QPointF /*position*/) {}
    virtual void showMenu(QPointF /*position*/) {}
    [[nodiscard]] virtual QString toolTipAt(QPointF /*position*/) { return {}; }
    [[nodiscard]] virtual QString hintAt(QPointF position) const;
    /// The lanes that a drag between two heights measures; empty for all.
    [[nodiscard]] virtual std::vector<LaneId> lanesBetween(double /*from*/, double /*to*/) const {
        return {};
    }
    /// The time at `position`, or a nearby one worth measuring from.
    [[nodiscard]] virtual Nanos snappedTime(QPointF position) const { return timeAt(position.x()); }
    /// Returns false if there is nothing to scroll, so that the wheel zooms.
    virtual bool scrollBy(int /*pixels*/) { return false; }

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    enum class Gesture : std::uint8_t { None, Measure, MoveEdge, Pan, ZoomRange };

    /// If `x` is on an edge of the measured range, the other edge.
    [[nodiscard]] std::optional<Nanos> oppositeEdge(double x) const;
    void hoverAt(QPointF position);
    void continueDrag(const QMouseEvent& event);

    ViewState& m_state;
    int m_labelWidth = 180;
    QImage m_picture;
    bool m_pictureIsOld = true;
    std::optional<GlyphCache> m_glyphs;
    double m_glyphScale = 0;

    Gesture m_gesture = Gesture::None;
    Qt::MouseButton m_button = Qt::NoButton;
    bool m_dragging = false;
    QPointF m_pressPosition;
    QPointF m_lastPosition;
    TimeRange m_pressRange;
    Nanos m_anchor = 0;
    std::optional<Qt::Orientation> m_swipeAxis;
};

} // namespace stallview
