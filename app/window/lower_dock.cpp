#include "app/window/lower_dock.h"

#include "core/base/units.h"
#include "core/diagnosis/causes.h"
#include "core/formats/registry.h"
#include "core/model/trace_builder.h"
#include "widgets/inspect/details_pane.h"
#include "widgets/inspect/statistics_view.h"
#include "widgets/panels/panel_browser.h"
#include "widgets/sql/sql_panel.h"
#include "widgets/stalls/stall_panel.h"
#include "widgets/state/navigation.h"
#include "widgets/tables/table_view.h"

#include <QScopedValueRollback>
#include <QTabWidget>
#include <QToolButton>

namespace stallview {
namespace {

Panel causesPanel(AnalysedPtr analysed, std::shared_ptr<TraceIndexes> indexes) {
    return {
        "causes", "Causes",
        [analysed = std::move(analysed),
         indexes = std::move(indexes)](const PanelSettings&, const Job& job) -> PanelContent {
            if (analysed->stalls->stalls.empty())
                return {.sections = {{"empty", "",
                                      Paragraph{"There are no stalls at this threshold, so there "
                                                "is nothing to explain."}}}};
            const CauseTotals totals =
                totalCauses(*analysed->stalls, indexes->explainer(job), TimeRange::all(), job);
            return {.sections = {{"causes",
                                  "Why lanes were stalled for " + formatDuration(totals.stalled) +
                                      ", each moment counted once",
                                  causeTable(totals)}}};
        }};
}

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

bool hasSelection(const ViewState& state) {
    return !std::holds_alternative<std::monostate>(state.selection());
}

} // namespace

LowerDock::LowerDock(ViewState& state, QWidget* parent)
    : QSplitter(Qt::Horizontal, parent), m_state(state), m_pages(new QTabWidget(this)),
      m_resize(new QToolButton(m_pages)), m_details(new DetailsPane(state, this)),
      m_stalls(new StallPanel(state, m_pages)), m_causes(new PanelView),
      m_statistics(new StatisticsView(state, m_pages)), m_report(new PanelBrowser),
      m_sql(new SqlPanel), m_messages(new TableView) {
    setChildrenCollapsible(false);
    setStretchFactor(0, 3);
    setStretchFactor(1, 2);
    setSizes({3000, 2000});
    m_pages->setDocumentMode(true);
    m_pages->setMinimumSize(320, 110);
    m_resize->setObjectName("resizeTables");
    m_resize->setText(tr("Enlarge"));
    m_resize->setToolTip(tr("Enlarge or shrink the tables (T)"));
    m_resize->setAutoRaise(true);
    m_pages->setCornerWidget(m_resize);
    m_details->setMinimumWidth(200);
    m_pages->addTab(m_stalls, tr("Stalls"));
    m_pages->addTab(m_causes, tr("Causes"));
    m_pages->addTab(m_statistics, tr("Statistics"));
    m_pages->addTab(m_report, tr("Report"));
    m_pages->addTab(m_sql, tr("SQL"));
    m_pages->addTab(m_messages, tr("Warnings"));
    m_messages->setEmptyText(tr("Everything was read, and nothing had to be repaired."));
    m_messages->setFrameShape(QFrame::NoFrame);

    connect(&state, &ViewState::dataChanged, this, &LowerDock::refresh);
    connect(&state, &ViewState::selectionChanged, this, &LowerDock::followSelection);
    connect(m_pages, &QTabWidget::currentChanged, this, [this] {
        // The wide pages get the whole width until something new is selected.
        m_details->setVisible(page() <= Causes || (page() == Statistics && hasSelection(m_state)));
    });
    connect(m_pages, &QTabWidget::tabBarClicked, this, [this](int index) {
        if (index >= 0)
            showPage(static_cast<Page>(index));
    });
    connect(m_resize, &QToolButton::clicked, this, &LowerDock::resizeRequested);
    connect(m_causes, &PanelView::linkActivated, this, &LowerDock::followLink);
    connect(m_report, &PanelBrowser::linkActivated, this, &LowerDock::followLink);
    connect(m_sql, &SqlPanel::linkActivated, this, &LowerDock::followLink);
    connect(m_sql, &SqlPanel::laneRequested, this, &LowerDock::addResultLane);
    connect(&m_makingLane, &BackgroundTask::failed, &state, &ViewState::failed);
}

LowerDock::Page LowerDock::page() const {
    return static_cast<Page>(m_pages->currentIndex());
}

void LowerDock::showPage(Page page) {
    m_pages->setCurrentIndex(page);
    m_pages->currentWidget()->setFocus();
}

void LowerDock::refresh() {
    const AnalysedPtr& analysed = m_state.data();
    const TracePtr& trace = analysed->trace;
    m_causes->setPanel(causesPanel(analysed, m_details->indexes()), trace->start(),
                       m_state.hasGrown());
    m_report->setPanels(formatOf(*trace).panels(trace, {analysed->stalls->threshold}),
                        trace->start(), m_state.hasGrown());
    m_sql->setTrace(trace, analysed->stalls->threshold);
    listMessages(*trace);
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
    if (std::holds_alternative<Area>(selection) && page() == Stalls &&
        !m_stalls->followsMeasuredRange())
        m_pages->setCurrentIndex(Statistics);
    else if (std::holds_alternative<Stall>(selection) && page() == Statistics)
        m_pages->setCurrentIndex(Stalls);
    if (!m_keepWidths)
        m_details->setVisible(page() <= Causes || hasSelection(m_state));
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
