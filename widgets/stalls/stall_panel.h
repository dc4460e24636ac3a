#pragma once

#include "widgets/stalls/stall_view.h"
#include "widgets/state/view_state.h"

#include <QTimer>

class QComboBox;
class QLabel;

namespace stallview {

/// The stall table with its threshold and scope, linked both ways to the view's selection.
class StallPanel : public QWidget {
    Q_OBJECT
public:
    StallPanel(ViewState& state, QWidget* parent);

    [[nodiscard]] StallView& table() const noexcept { return *m_table; }
    [[nodiscard]] const StallModel& model() const noexcept { return m_model; }
    [[nodiscard]] bool followsMeasuredRange() const;

private:
    enum Scope : std::uint8_t { WholeRun, Visible, Measured };

    [[nodiscard]] QLayout* makeControls();
    void setMeasuredScopeEnabled(bool enabled);
    void scheduleListing();
    void startListing();
    void showListing(StallListing listing);
    void followSelection();
    void chooseRow(int row);
    void activateRow(int row);
    /// The row's stall, or the longest of its name, as the lanes have it. The table may still list
    /// an
    /// earlier snapshot or threshold than they show.
    [[nodiscard]] std::optional<Stall> stallOf(StallModel::Entry entry) const;

    ViewState& m_state;
    StallModel m_model;
    StallView* m_table;
    QComboBox* m_scope;
    QLabel* m_summary;
    QLabel* m_rule;
    std::optional<TimeRange> m_measured;
    QTimer m_delay;
    BackgroundTask m_listing;
    bool m_syncing = false;
};

} // namespace stallview
