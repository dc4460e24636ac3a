#pragma once

#include "widgets/state/view_state.h"

#include <QSplitter>

class QTabWidget;
class QToolButton;

namespace stallview {

class DetailsPane;
class PanelBrowser;
class PanelView;
class SqlPanel;
class StallPanel;
class StatisticsView;
class TableView;
struct ResultSpan;

/// The tables under the timeline, in tabs, beside the details of the selection.
class LowerDock : public QSplitter {
    Q_OBJECT
public:
    enum Page : std::uint8_t { Stalls, Causes, Statistics, Report, Sql, Messages };

    LowerDock(ViewState& state, QWidget* parent);

    [[nodiscard]] StallPanel& stalls() const noexcept { return *m_stalls; }
    [[nodiscard]] DetailsPane& details() const noexcept { return *m_details; }
    [[nodiscard]] Page page() const;
    void showPage(Page page);

signals:
    /// For most of the height, or to give it back.
    void resizeRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void listMessages(const Trace& trace);
    void followSelection();
    void followLink(const Link& link);
    void addResultLane(const QString& title, const std::vector<ResultSpan>& spans);

    ViewState& m_state;
    QTabWidget* m_pages;
    QToolButton* m_resize;
    DetailsPane* m_details;
    StallPanel* m_stalls;
    PanelView* m_causes;
    StatisticsView* m_statistics;
    PanelBrowser* m_report;
    SqlPanel* m_sql;
    TableView* m_messages;
    bool m_keepWidths = false;
    BackgroundTask m_makingLane;
};

} // namespace stallview
