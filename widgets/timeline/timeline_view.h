#pragma once

#include "widgets/state/view_state.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QSplitter;

namespace stallview {

class AxisBar;
class LaneArea;
class LegendBar;
class OverviewStrip;
class StackPlot;

/// The overview, axis, lanes, stack plot and legend of one ViewState, on one time scale.
class TimelineView : public QWidget {
    Q_OBJECT
public:
    explicit TimelineView(ViewState& state, QWidget* parent = nullptr);

    [[nodiscard]] OverviewStrip& overview() const noexcept { return *m_overview; }
    [[nodiscard]] AxisBar& axis() const noexcept { return *m_axis; }
    [[nodiscard]] LaneArea& lanes() const noexcept { return *m_lanes; }
    [[nodiscard]] StackPlot& stack() const noexcept { return *m_stack; }
    [[nodiscard]] LegendBar& legend() const noexcept { return *m_legend; }
    /// Between the lanes and the stack plot.
    [[nodiscard]] QSplitter& splitter() const noexcept { return *m_splitter; }

    /// In place of the width that suits the lanes' names, to line up with another view.
    void setLabelWidth(int width);

    /// Zooms and pans with W, A, S and D while they are held, wherever they were pressed. False for
    /// any other key.
    bool handleKey(const QKeyEvent& event);

signals:
    void hintChanged(const QString& hint);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;

private:
    void applyLabelWidth(int width);
    void glide(double seconds);

    ViewState& m_state;
    OverviewStrip* m_overview;
    AxisBar* m_axis;
    QSplitter* m_splitter;
    LaneArea* m_lanes;
    StackPlot* m_stack;
    LegendBar* m_legend;
    bool m_labelWidthIsFixed = false;
    QList<int> m_heldKeys;
    QTimer m_glideTimer;
    QElapsedTimer m_sinceGlide;
};

} // namespace stallview
