#pragma once

#include "widgets/paint/stack_painter.h"
#include "widgets/timeline/time_widget.h"

namespace stallview {

/// How much runs at once, by state, with the stalled lanes hatched on top.
class StackPlot : public TimeWidget {
    Q_OBJECT
public:
    StackPlot(ViewState& state, QWidget* parent);

    [[nodiscard]] QSize sizeHint() const override { return {400, 120}; }
    [[nodiscard]] QString toolTipAt(QPointF position) override;

protected:
    void renderPlot(QImage& image) override;
    void paintOver(QPainter& painter) override;
    void clicked(QPointF position) override;
    void doubleClicked(QPointF position) override;
    [[nodiscard]] QString hintAt(QPointF position) const override;

private:
    /// The part of the plot that the layers may fill.
    [[nodiscard]] QRect layersRect() const;
    void dropSample();
    void updateSample();

    std::optional<StackSample> m_sample;
    StackScale m_axis;
    BackgroundTask m_refining;
};

} // namespace stallview
