#pragma once

#include <QWidget>

class QLabel;

namespace stallview {

class ChartView;
struct Comparison;

/// The headline and what changed most, beside the budgets of both runs.
class CompareSummary : public QWidget {
    Q_OBJECT
public:
    /// Takes over `tools`, which go under the words.
    explicit CompareSummary(QWidget* tools, QWidget* parent = nullptr);

    void setComparison(const Comparison& comparison);
    /// Leaves only the tools.
    void clear();

private:
    QLabel* m_headline;
    QLabel* m_causes;
    QLabel* m_scope;
    ChartView* m_budgets;
};

} // namespace stallview
