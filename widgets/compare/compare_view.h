#pragma once

#include "core/compare/compare.h"
#include "widgets/compare/linked_views.h"

#include <QWidget>

class QCheckBox;

namespace stallview {

class CompareSummary;
class TableView;
class TimelineView;

/// The headline and both budgets, then A above B on one time scale, then the table of what changed.
class CompareView : public QWidget {
    Q_OBJECT
public:
    /// Runs of different formats get their timelines, and the reason in place of the table.
    CompareView(TracePtr a, TracePtr b, QWidget* parent = nullptr);
    ~CompareView() override;

    [[nodiscard]] LinkedViews& views() noexcept { return m_views; }
    /// Of the run that last had the focus: what the window's commands should act on.
    [[nodiscard]] ViewState& activeState() noexcept { return m_views.state(m_active); }
    /// Null until it has been worked out.
    [[nodiscard]] const Comparison* comparison() const noexcept { return m_comparison.get(); }

    /// For both runs. At first it is A's default.
    void setThreshold(Nanos threshold);

    /// The visible range and lanes, in the format that the extension names.
    void exportFigure(const QString& path);
    void askToExport();

signals:
    /// What the mouse can do now.
    void hintChanged(const QString& hint);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QWidget* makeToolBar();
    [[nodiscard]] QWidget* makeRun(std::size_t run, const QString& title);
    [[nodiscard]] QWidget* makeTable();
    [[nodiscard]] bool isRoomy() const;
    /// Makes the most of a run's share of the height, once its lanes are there.
    void arrangeLanes(std::size_t run);
    void compare();
    void showComparison(std::shared_ptr<const Comparison> comparison,
                        std::shared_ptr<const Table> table);
    /// Null clears the highlight.
    void highlightRow(const ComparedName* row);

    LinkedViews m_views;
    std::array<TimelineView*, 2> m_timelines{};
    std::size_t m_active = 0;
    std::shared_ptr<const Comparison> m_comparison;
    BackgroundTask m_comparing;
    QCheckBox* m_normalise = nullptr;
    CompareSummary* m_summary = nullptr;
    TableView* m_table = nullptr;
};

} // namespace stallview
