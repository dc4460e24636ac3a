#pragma once

#include "widgets/charts/chart.h"
#include "widgets/common/background_task.h"

#include <QPixmap>
#include <QWidget>

namespace stallview {

/// Shows a bar chart, line chart or heat map. Hovering or the arrow keys give an item's values;
/// a click or Enter follows its link. Lines and maps zoom with Ctrl+wheel, + and -, and pan with
/// a drag.
class ChartView : public QWidget {
    Q_OBJECT
public:
    explicit ChartView(QWidget* parent = nullptr);

    /// A chart with as many items as the last one keeps its zoom.
    void setSection(const Section& section);
    void setSection(std::shared_ptr<const Section> section);

    /// Where an item is: a category or point on x, or a cell. Empty if nothing is drawn.
    [[nodiscard]] QRectF areaOf(QPoint item);
    /// The values of the item under the pointer or the keyboard's cursor.
    [[nodiscard]] QString currentText() const;

    /// As a figure for a page, in the format that the extension names.
    void exportFigure(const QString& path);
    void saveCsv(const QString& path);
    void copyImage();

    /// The narrowest that looks right at `height`.
    [[nodiscard]] int widthFor(int height) const;
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

signals:
    void linkActivated(const stallview::Link& link);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void redraw();
    void drawIfNeeded();
    void setCurrent(std::optional<QPoint> item);
    void pointAt(QPointF position);
    void step(QPoint direction);
    void followCurrent();
    void zoom(double factor, QPointF around);
    void moveWindow(QPointF pixels);
    void setWindow(QRectF window);
    void askToSave(bool asFigure);

    BackgroundTask m_copying;
    std::shared_ptr<const Section> m_section;
    std::unique_ptr<Chart> m_chart;
    QPixmap m_drawing; // null when out of date
    QRectF m_window{0, 0, 1, 1};
    std::optional<QPoint> m_current;
    QPointF m_lastPosition;
    bool m_dragged = false;
};

} // namespace stallview
