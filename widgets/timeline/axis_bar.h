#pragma once

#include "widgets/timeline/time_widget.h"

class QLineEdit;

namespace stallview {

/// The time axis, with the markers' notes and the length of what is selected. The lane filter
/// sits in its corner.
class AxisBar : public TimeWidget {
    Q_OBJECT
public:
    AxisBar(ViewState& state, QWidget* parent);

    [[nodiscard]] QLineEdit& laneFilter() const noexcept { return *m_filter; }
    /// Names the trace above the ticks, where several are on screen.
    void setTitle(const QString& title);
    /// Asks for the note of a new marker on the selection, or else at the pointer.
    void addMarker();

protected:
    void renderPlot(QImage& image) override;
    void paintOver(QPainter& painter) override;
    void clicked(QPointF position) override;
    void doubleClicked(QPointF position) override;
    void showMenu(QPointF position) override;
    [[nodiscard]] QString toolTipAt(QPointF position) override;

private:
    [[nodiscard]] QRectF flagOf(const Marker& marker) const;
    [[nodiscard]] std::optional<std::size_t> markerAt(QPointF position) const;
    void paintTicks(QPainter& painter, const TimeTicks& axis) const;
    void paintFlags(QPainter& painter) const;
    /// With the flags over its line and under its label.
    void paintMeasure(QPainter& painter, TimeRange range) const;
    void paintPill(QPainter& painter, QRectF rect, const QColor& fill, const QString& text) const;
    /// With `index` at the end of the list, adds `marker`.
    void askForNote(std::size_t index, const Marker& marker);

    QLineEdit* m_filter;
    QString m_title;
};

} // namespace stallview
