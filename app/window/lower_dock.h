#pragma once

#include "core/model/panel.h"
#include "widgets/state/view_state.h"

#include <QSplitter>

class QLabel;
class QStackedWidget;
class QTabWidget;
class QToolButton;

namespace stallview {

class DetailsPane;
class PanelBrowser;
class PanelView;
class SqlPanel;
class StallPanel;
class TableView;
class VerdictPane;
struct ResultSpan;

struct DockPage {
    const char* action; ///< the name of the menu action that shows it
    const char* title;
    bool isWide;            ///< it gets the whole width until something is selected
    std::string_view panel; ///< the key of the panel that it shows, which Report then leaves out
};

inline constexpr std::array<DockPage, 7> kDockPages{{
    {"stallsPane", "Stalls", false},
    {"causesPane", "Causes", false, "causes"},
    {"statisticsPane", "Statistics", true, "statistics"},
    {"reportPane", "Report", true},
    {"sqlPane", "SQL", true},
    {"warningsPane", "Warnings", true},
    {"flamePane", "Flame graph", true, "flame"},
}};

/// The tables under the timeline, in tabs, beside the verdict or the details of the selection.
class LowerDock : public QSplitter {
    Q_OBJECT
public:
    /// In the order of kDockPages.
    enum Page : std::uint8_t { Stalls, Causes, Statistics, Report, Sql, Messages, Flame };

    LowerDock(ViewState& state, QWidget* parent);

    [[nodiscard]] StallPanel& stalls() const noexcept { return *m_stalls; }
    [[nodiscard]] DetailsPane& details() const noexcept { return *m_details; }
    [[nodiscard]] VerdictPane& verdict() const noexcept { return *m_verdict; }
    [[nodiscard]] PanelBrowser& report() const noexcept { return *m_report; }
    /// Null for a page that shows no panel.
    [[nodiscard]] PanelView* viewOf(Page page) const;
    /// The threshold, and the range and lanes that were last measured.
    [[nodiscard]] PanelScope scope() const;
    [[nodiscard]] std::vector<stallview::Panel> panels(const PanelScope& scope) const;
    [[nodiscard]] Page page() const;
    void showPage(Page page);

signals:
    /// For most of the height, or to give it back.
    void resizeRequested();
    /// The page on show has a chart that needs the dock to be this high. 0: it has none.
    void heightWanted(int height);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QWidget* makeCorner();
    void refresh();
    void refreshPanels(bool hasGrown);
    void listMessages(const Trace& trace);
    void followSelection();
    void chooseSide();
    void askForHeight();
    void followLink(const Link& link);
    void searchForRow(const Link& link);
    void addResultLane(const QString& title, const std::vector<ResultSpan>& spans);

    ViewState& m_state;
    QTabWidget* m_pages;
    QLabel* m_scopeText;
    QToolButton* m_resize;
    QStackedWidget* m_side;
    VerdictPane* m_verdict;
    DetailsPane* m_details;
    StallPanel* m_stalls;

    PanelBrowser* m_report;
    SqlPanel* m_sql;
    TableView* m_messages;
    std::optional<Area> m_measured;
    bool m_keepWidths = false;
    BackgroundTask m_makingLane;
};

} // namespace stallview
