#pragma once

#include "widgets/common/refresh_throttle.h"
#include "widgets/state/view_state.h"

#include <QWidget>

class QComboBox;
class QLabel;

namespace stallview {

class BudgetBar;
class ProseView;

/// The answer for a run: its verdict, its budget and its findings. It diagnoses each whole trace on
/// a worker, and gives the result to the state.
class VerdictPane : public QWidget {
    Q_OBJECT
public:
    VerdictPane(ViewState& state, QWidget* parent);

    /// The height that shows the verdict, the budget and the first findings without scrolling.
    [[nodiscard]] int wantedHeight() const;
    /// Lands on a finding's example, or asks for its panel.
    void openFinding(std::size_t number);

signals:
    void panelRequested(const stallview::Link& link);
    /// The user has chosen another run, and the state has its diagnosis.
    void runChosen();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    [[nodiscard]] QLayout* makeHeading();
    void takeData();
    void diagnose();
    void present();
    void listRuns();
    void listFindings();
    void requestPanel(const std::optional<Link>& link);

    ViewState& m_state;
    std::weak_ptr<const Trace> m_asked; // the snapshot that was last handed to the worker
    BackgroundTask m_task;
    RefreshThrottle m_throttle{m_task, [this] { diagnose(); }};
    QComboBox* m_runs;
    QLabel* m_scope;
    ProseView* m_verdict;
    BudgetBar* m_budget;
    ProseView* m_findings;
};

} // namespace stallview
