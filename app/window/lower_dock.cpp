#include "app/window/lower_dock.h"

#include "app/window/appearance.h"
#include "core/base/units.h"
#include "core/model/building/trace_builder.h"
#include "core/panels/statistics_panel.h"
#include "core/report/panel_list.h"
#include "widgets/common/qt_text.h"
#include "widgets/inspect/details_pane.h"
#include "widgets/inspect/verdict_pane.h"
#include "widgets/panels/panel_browser.h"
#include "widgets/panels/panel_view.h"
#include "widgets/sql/sql_panel.h"
#include "widgets/stalls/stall_panel.h"
#include "widgets/state/navigation.h"
#include "widgets/tables/table_view.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QScopedValueRollback>
#include <QStackedWidget>
#include <QTabWidget>
#include <QToolButton>

namespace stallview {
namespace {

constexpr int kSideWidthInLines = 26;

AnalysedPtr laneOfSpans(const std::string& title, const std::vector<ResultSpan>& spans,
                        const Job& job) {
    TraceBuilder builder("result", {{"Result"}});
    const LaneId lane = builder.addLane(
        {.group = builder.addGroup({}), .name = title, .kind = LaneKind::Concurrent});
    for (const ResultSpan& span : spans)
        builder.addSlice(lane, {span.start, span.duration, builder.label(span.name, {}, 0),
                                builder.newSliceIds()});
    return analyse(std::make_shared<const Trace>(std::move(builder).build(job)), 0, true, job);
}

std::optional<LowerDock::Page> pageOfPanel(std::string_view key) {
    const auto* found = std::ranges::find(kDockPages, key, &DockPage::panel);
    return found != kDockPages.end()
               ? std::optional(static_cast<LowerDock::Page>(found - kDockPages.begin()))
               : std::nullopt;
}

} // namespace

LowerDock::LowerDock(ViewState& state, QWidget* parent)
    : QSplitter(Qt::Horizontal, parent), m_state(state), m_pages(new QTabWidget(this)),
      m_scopeText(new QLabel), m_resize(new QToolButton), m_side(new QStackedWidget(this)),
      m_verdict(new VerdictPane(state, m_side)), m_details(new DetailsPane(state, m_side)),
      m_stalls(new StallPanel(state, parentOfPages(*m_pages))),
      m_report(new PanelBrowser(parentOfPages(*m_pages))),
      m_sql(new SqlPanel(parentOfPages(*m_pages))),
      m_messages(new TableView(parentOfPages(*m_pages))) {
    setChildrenCollapsible(false);
    setStretchFactor(0, 1);
    setStretchFactor(1, 1);
    setSizes({4700, 5300});
    m_pages->setDocumentMode(true);
    m_pages->setMinimumSize(320, 110);
    m_pages->setCornerWidget(makeCorner());
    m_side->addWidget(m_verdict);
    m_side->addWidget(m_details);
    m_side->setMinimumSize(200, 60);

    const std::array<QWidget*, 4> withoutPanel{m_stalls, m_report, m_sql, m_messages};
    const auto* next = withoutPanel.begin();
    for (const DockPage& each : kDockPages) {
        const auto added = static_cast<Page>(m_pages->addTab(
            each.panel.empty() ? *next++ : new PanelView(parentOfPages(*m_pages)), tr(each.title)));
        if (const PanelView* view = viewOf(added))
            connect(view, &PanelView::computed, this, &LowerDock::askForHeight);
        if (!each.panel.empty())
            connect(viewOf(added), &PanelView::linkActivated, this,
                    added == Statistics ? &LowerDock::searchForRow : &LowerDock::followLink);
    }
    m_messages->setEmptyText(tr("Everything was read, and nothing had to be repaired."));
    m_messages->setFrameShape(QFrame::NoFrame);

    connect(&state, &ViewState::dataChanged, this, &LowerDock::refresh);
    connect(&state, &ViewState::selectionChanged, this, &LowerDock::followSelection);
    for (const auto signal : {&ViewState::highlightChanged, &ViewState::topicChanged})
        connect(&state, signal, this, &LowerDock::chooseSide);
    connect(m_pages, &QTabWidget::currentChanged, this, [this] {
        m_side->setVisible(!kDockPages[page()].isWide ||
                           (page() == Statistics && !isNothing(m_state.selection())));
        // Beside a chart there are only a finding's few lines.
        m_side->setMaximumWidth(page() == Report ? kSideWidthInLines * fontMetrics().height()
                                                 : QWIDGETSIZE_MAX);
        m_scopeText->setVisible(page() == Report || page() == Flame);
        askForHeight();
    });
    connect(m_pages, &QTabWidget::tabBarClicked, this, [this](int index) {
        if (index >= 0)
            showPage(static_cast<Page>(index));
    });
    connect(m_resize, &QToolButton::clicked, this, &LowerDock::resizeRequested);

    connect(m_verdict, &VerdictPane::panelRequested, this, [this](const Link& link) {
        followLink(link);
        m_side->show();
    });
    connect(m_report, &PanelBrowser::linkActivated, this, &LowerDock::followLink);
    connect(m_sql, &SqlPanel::linkActivated, this, &LowerDock::followLink);
    connect(m_sql, &SqlPanel::laneRequested, this, &LowerDock::addResultLane);
    connect(&m_makingLane, &BackgroundTask::failed, &state, &ViewState::failed);
}

QWidget* LowerDock::makeCorner() {
    m_scopeText->setForegroundRole(QPalette::PlaceholderText);
    m_resize->setObjectName("resizeTables");
    m_resize->setText(tr("Enlarge"));
    m_resize->setToolTip(tr("Enlarge or shrink the tables (T)"));
    m_resize->setAutoRaise(true);
    auto* corner = new QWidget;
    corner->setObjectName("dockCorner");
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 0, 2, 1);
    row->addWidget(m_scopeText);
    row->addWidget(m_resize);
    m_scopeText->hide();
    return corner;
}

PanelView* LowerDock::viewOf(Page page) const {
    return page == Report ? &m_report->view() : qobject_cast<PanelView*>(m_pages->widget(page));
}

void LowerDock::askForHeight() {
    const PanelView* view = page() == Report || page() == Flame ? viewOf(page()) : nullptr;
    const int useful = view != nullptr ? view->usefulHeight() : 0;
    emit heightWanted(useful > 0 ? useful + height() - m_pages->currentWidget()->height() : 0);
}

PanelScope LowerDock::scope() const {
    PanelScope chosen{m_state.data()->stalls->threshold};
    if (m_measured) {
        chosen.range = m_measured->range;
        chosen.lanes = m_measured->lanes;
        std::erase_if(chosen.lanes,
                      [this](LaneId lane) { return lane >= m_state.trace().lanes.size(); });
    }
    return chosen;
}

std::vector<stallview::Panel> LowerDock::panels(const PanelScope& scope) const {
    return panelsOf(m_state.data()->trace, scope,
                    {m_state.data(), [indexes = m_details->indexes()](const Job& job) {
                         return indexes->explainer(job);
                     }});
}

LowerDock::Page LowerDock::page() const {
    return static_cast<Page>(m_pages->currentIndex());
}

void LowerDock::showPage(Page page) {
    m_pages->setCurrentIndex(page);
    m_pages->currentWidget()->setFocus();
}

void LowerDock::refresh() {
    refreshPanels(m_state.hasGrown());
    m_sql->setTrace(m_state.data()->trace, m_state.data()->stalls->threshold);
    listMessages(m_state.trace());
}

void LowerDock::refreshPanels(bool hasGrown) {
    const Nanos origin = m_state.trace().start();
    std::vector<stallview::Panel> others;
    for (stallview::Panel& panel : panels(scope())) {
        if (const std::optional<Page> own = pageOfPanel(panel.key))
            viewOf(*own)->setPanel(std::move(panel), origin, hasGrown);
        else
            others.push_back(std::move(panel));
    }
    m_report->setPanels(std::move(others), origin, hasGrown);
    m_scopeText->setText(
        m_measured ? tr("Of the measured %1").arg(toQt(formatDuration(m_measured->range.length())))
                   : QString());
}

void LowerDock::listMessages(const Trace& trace) {
    Table table{{{"severity", "Kind"},
                 {"count", "Count", ColumnKind::Integer},
                 {"message", "What"},
                 {"example", "Where"}}};
    int warnings = 0;
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        const bool warning = diagnostic.severity == Diagnostic::Severity::Warning;
        warnings += warning ? 1 : 0;
        table.rows.push_back({warning ? "warning" : "note",
                              static_cast<std::int64_t>(diagnostic.count), diagnostic.message,
                              diagnostic.examples.empty() ? "" : diagnostic.examples.front()});
        for (std::size_t i = 1; i < diagnostic.examples.size(); ++i)
            table.rows.push_back({{}, {}, {}, diagnostic.examples[i]});
    }
    m_messages->setTable(std::make_shared<const Table>(std::move(table)), 0);
    m_pages->setTabText(Messages,
                        warnings > 0 ? tr("Warnings (%1)").arg(warnings) : tr("Warnings"));
}

void LowerDock::followSelection() {
    const Selection& selection = m_state.selection();
    const auto* area = std::get_if<Area>(&selection);
    const bool isMeasured = area != nullptr && !area->isExample;
    // Going to one of the range's slices keeps the range; clearing the selection ends it.
    if (isMeasured || (m_measured && isNothing(selection))) {
        m_measured = isMeasured ? std::optional(*area) : std::nullopt;
        refreshPanels(false);
    }
    if (isMeasured && page() == Stalls && !m_stalls->followsMeasuredRange())
        m_pages->setCurrentIndex(Statistics);
    else if (std::holds_alternative<Stall>(selection) && page() == Statistics)
        m_pages->setCurrentIndex(Stalls);
    chooseSide();
}

void LowerDock::chooseSide() {
    const bool isAsked = !isNothing(m_state.selection()) || m_state.topic();
    const bool hadFocus = m_side->currentWidget()->hasFocus();
    m_side->setCurrentWidget(isAsked || m_state.highlight() ? static_cast<QWidget*>(m_details)
                                                            : m_verdict);
    if (hadFocus)
        m_side->currentWidget()->setFocus();
    if (!m_keepWidths)
        m_side->setVisible(!kDockPages[page()].isWide || isAsked);
}

void LowerDock::searchForRow(const Link& link) {
    const std::optional<TimeRange> durations = linkedDurations(link);
    if (link.name.empty() && !durations) {
        followLink(link);
        return;
    }
    m_state.setSearch(SearchQuery{
        link.name, durations ? SearchQuery::Match::Contains : SearchQuery::Match::WholeName, false,
        m_measured ? m_measured->range : m_state.trace().extent(), scope().lanes, durations});
}

void LowerDock::resizeEvent(QResizeEvent* event) {
    QSplitter::resizeEvent(event);
    m_resize->setText(2 * height() > parentWidget()->height() ? tr("Shrink") : tr("Enlarge"));
}

void LowerDock::followLink(const Link& link) {
    if (link.panel.empty()) {
        // Details that appeared now would move the table that has just been clicked.
        const QScopedValueRollback keep(m_keepWidths, true);
        follow(m_state, link);
    } else if (const std::optional<Page> own = pageOfPanel(link.panel)) {
        viewOf(*own)->applySettings(link.settings);
        showPage(*own);
    } else if (m_report->showPanel(link.panel, link.settings)) {
        showPage(Report);
    }
}

void LowerDock::addResultLane(const QString& title, const std::vector<ResultSpan>& spans) {
    m_makingLane.start([name = title.toStdString(),
                        spans](const Job& job) { return laneOfSpans(name, spans, job); },
                       [this](AnalysedPtr lane) {
                           std::vector<AnalysedPtr> results = m_state.results();
                           results.push_back(std::move(lane));
                           m_state.setResults(std::move(results));
                       });
}

} // namespace stallview
