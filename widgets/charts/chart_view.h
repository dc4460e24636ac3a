#pragma once

#include "core/model/panel.h"
#include "widgets/common/background_task.h"

#include <QWidget>

namespace stallview {

class Chart;

/// Shows a section's chart. Hovering or the arrow keys give an item's values, and a click or Enter
/// follows its link. Most kinds zoom with Ctrl+wheel, + and -, and pan with a drag.
class ChartView : public QWidget {
    Q_OBJECT
public:
    explicit ChartView(QWidget* parent = nullptr);

    /// A chart with as many items as the last one keeps its zoom.
    void setSection(const Section& section);
    void setSection(std::shared_ptr<const Section> section);

    /// Returns where an item is: a category or point on x, or a cell. Empty if nothing is drawn.
    [[nodiscard]] QRectF areaOf(QPoint item);
    /// Returns the values of the item under the pointer or the keyboard's cursor.
    [[nodiscard]] QString currentText() const;

    /// Asks where to, and then calls exportFigure().
    void askToExport();
    /// Saves a figure for a page, in the format that the extension names.
    void exportFigure(const QString& path);
    void saveCsv(const QString& path);
    void copyImage();

    /// Returns a height that looks right at `width`.
    [[nodiscard]] int heightFor(int width) const;
    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QSize minimumSizeHint() const override;

signals:
    void linkActivated(const stallview::Link& link);
    /// The keyboard has moved to an item, which a scrolling parent should bring into sight.
    void cursorMoved(QPoint position);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void watchPointer();
    void layOutChart();
    void setCurrent(std::optional<QPoint> item);
    void pointAt(QPointF position);
    void step(QPoint direction);
    void zoomToCurrent();
    void followCurrent();

    BackgroundTask m_copying;
    std::shared_ptr<const Section> m_section = std::make_shared<Section>();
    Chart* m_chart = nullptr;
    std::optional<QPoint> m_current;
    QPointF m_pressedAt;
};

} // namespace stallview
