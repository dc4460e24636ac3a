#pragma once

#include "widgets/panels/panel_view.h"
#include "widgets/state/view_state.h"

namespace stallview {

/// Time by name, a histogram of durations and each lane's busy share, for the range that was last
/// measured or else the whole run. Its rows and bars search for their slices.
class StatisticsView : public PanelView {
    Q_OBJECT
public:
    StatisticsView(ViewState& state, QWidget* parent);

private:
    void refresh(bool hasGrown);
    void followLink(const Link& link);

    ViewState& m_state;
    std::optional<Area> m_area;
};

} // namespace stallview
