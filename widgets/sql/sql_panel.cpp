#include "widgets/sql/sql_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/registry.h"
#include "core/sql/examples.h"
#include "widgets/common/file_dialogs.h"
#include "widgets/common/links.h"
#include "widgets/common/qt_text.h"
#include "widgets/sql/query_editor.h"
#include "widgets/sql/query_history.h"
#include "widgets/sql/schema_browser.h"
#include "widgets/tables/table_view.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPushButton>
#include <QSplitter>

namespace stallview {
namespace {

QString oneLineOf(const QString& sql, std::size_t characters) {
    return displayName(elided(sql.simplified().toStdString(), characters));
}

QPushButton* newPaneButton(const char* name, const QString& text, const QString& tip) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    return button;
}

/// A bar of controls over the pane's content. A null control is a stretch.
QWidget* newPane(std::initializer_list<QWidget*> controls, QWidget* content) {
    auto* pane = new QWidget;
    auto* bar = new QHBoxLayout;
    bar->addStrut(QPushButton("x").sizeHint().height()); // so that the panes line up
    for (QWidget* control : controls) {
        if (control)
            bar->addWidget(control);
        else
            bar->addStretch();
    }
    auto* layout = new QVBoxLayout(pane);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(4);
    layout->addLayout(bar);
    layout->addWidget(content, 1);
    return pane;
}

} // namespace

SqlPanel::SqlPanel(QWidget* parent) : QWidget(parent) {
    auto* splitter = new QSplitter;
    splitter->addWidget(makeTablesPane());
    splitter->addWidget(makeEditorPane());
    splitter->addWidget(makeResultPane());
    splitter->setChildrenCollapsible(false);
    splitter->setCollapsible(0, true);
    splitter->setStretchFactor(2, 1);
    const int em = fontMetrics().height();
    splitter->setSizes({14 * em, 29 * em, 30 * em});
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 4);
    layout->addWidget(splitter);
    setFocusProxy(m_editor);

    connect(&m_task, &BackgroundTask::runningChanged, this, &SqlPanel::updateControls);
    connect(&m_task, &BackgroundTask::failed, this, &SqlPanel::showMessage);
    m_editor->setPlainText(toQt(generalExampleQueries().front().sql));
    setTrace(nullptr, 0);
}

QWidget* SqlPanel::makeTablesPane() {
    m_schema = new SchemaBrowser;
    m_schema->setToolTip(
        tr("Double-click a table to see its rows, or a column to insert its name"));
    connect(m_schema, &SchemaBrowser::tableChosen, this,
            [this](const QString& name) { runQuery("select * from " + name + " limit 1000"); });
    connect(m_schema, &SchemaBrowser::columnChosen, this, [this](const QString& name) {
        m_editor->insertPlainText(name);
        m_editor->setFocus();
    });
    auto* title = new QLabel(tr("Tables"));
    title->setIndent(2);
    return newPane({title}, m_schema);
}

QWidget* SqlPanel::makeEditorPane() {
    m_editor = new QueryEditor;
    m_run = newPaneButton("run", tr("Run"), tr("Run the query (Ctrl+Enter)"));
    m_cancel = newPaneButton("cancel", tr("Cancel"), tr("Stop the query (Esc)"));
    connect(m_editor, &QueryEditor::runRequested, this, &SqlPanel::run);
    connect(m_run, &QPushButton::clicked, this, &SqlPanel::run);
    connect(m_cancel, &QPushButton::clicked, this, &SqlPanel::cancel);

    const auto menuButton = [this](const char* name, const QString& text,
                                   void (SqlPanel::*list)(QMenu*)) {
        QPushButton* button = newPaneButton(name, text, {});
        auto* menu = new QMenu(button);
        menu->setToolTipsVisible(true);
        button->setMenu(menu);
        connect(menu, &QMenu::aboutToShow, this, [this, menu, list] {
            menu->clear();
            (this->*list)(menu);
        });
        return button;
    };
    return newPane({m_run, m_cancel, nullptr,
                    menuButton("examples", tr("Examples"), &SqlPanel::listExamples),
                    menuButton("history", tr("History"), &SqlPanel::listHistory)},
                   m_editor);
}

QWidget* SqlPanel::makeResultPane() {
    m_result = new TableView;
    m_result->setFrameShape(QFrame::StyledPanel);
    m_result->setAccessibleName(tr("Query result"));
    m_status = new QLabel;
    m_status->setObjectName("status");
    m_status->setTextFormat(Qt::PlainText);
    m_status->setIndent(2);
    QSizePolicy elastic(QSizePolicy::Ignored, QSizePolicy::Preferred);
    elastic.setHorizontalStretch(1);
    m_status->setSizePolicy(elastic);
    m_addLane = newPaneButton("addLane", tr("Add as lane"),
                              tr("Draw the rows on the timeline. Needs columns ts and dur."));
    m_save = newPaneButton("save", tr("Save CSV…"), tr("Save the rows that are shown"));

    connect(m_addLane, &QPushButton::clicked, this, &SqlPanel::requestLane);
    connect(m_save, &QPushButton::clicked, this, &SqlPanel::saveResult);
    connect(m_result, &TableView::linkActivated, this, [this](const Link& guess) {
        if (const Link link = confirmedLink(guess, *m_trace); leadsSomewhere(link))
            emit linkActivated(link);
    });
    return newPane({m_status, m_addLane, m_save}, m_result);
}

void SqlPanel::listExamples(QMenu* menu) {
    for (const ExampleQuery& example : generalExampleQueries())
        addQueryAction(menu, toQt(example.title), toQt(example.sql));
    menu->addSeparator();
    for (const Format* format : allFormats()) {
        if (!m_trace || format->id() != m_trace->format)
            continue;
        for (const ExampleQuery& example : format->exampleQueries())
            addQueryAction(menu, toQt(example.title), toQt(example.sql));
    }
}

void SqlPanel::listHistory(QMenu* menu) {
    const QStringList history = queryHistory();
    for (const QString& sql : history)
        addQueryAction(menu, oneLineOf(sql, 90), sql);
    menu->addSeparator();
    if (history.isEmpty())
        menu->addAction(tr("Queries that you run are kept here"))->setEnabled(false);
    else
        menu->addAction(tr("Clear history"), clearQueryHistory);
}

void SqlPanel::addQueryAction(QMenu* menu, QString title, const QString& sql) {
    menu->addAction(title.replace('&', "&&"), this, [this, sql] { runQuery(sql); })
        ->setToolTip(plainToolTip(sql));
}

void SqlPanel::setTrace(TracePtr trace, Nanos threshold) {
    const bool sameFiles = trace && m_trace && trace->format == m_trace->format &&
                           trace->sources.front().path == m_trace->sources.front().path;
    if (trace != m_trace ||
        (threshold != m_threshold && m_resultSql.contains("stall", Qt::CaseInsensitive)))
        m_resultIsOld = true;
    if (trace != m_trace)
        m_schema->setTrace(trace);
    m_trace = std::move(trace);
    m_threshold = threshold;
    if (!sameFiles) {
        m_task.cancel();
        showMessage(m_trace ? tr("Press Ctrl+Enter to run the query. Times are in nanoseconds.\n"
                                 "Rows with ts and dur lead to the timeline.")
                            : tr("Open a trace to query it."));
    }
    updateControls();
}

void SqlPanel::runQuery(const QString& sql) {
    m_editor->replaceText(sql);
    run();
}

void SqlPanel::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape && m_task.isRunning())
        cancel();
    else
        QWidget::keyPressEvent(event);
}

void SqlPanel::resizeEvent(QResizeEvent* /*event*/) {
    // Without room for all three panes, the result matters more than the list of tables.
    m_schema->parentWidget()->setVisible(width() >= 62 * fontMetrics().height());
}

void SqlPanel::run() {
    if (!m_trace)
        return;
    const QString sql = m_editor->toPlainText();
    m_resultSql = sql;
    m_resultIsOld = false;
    m_editor->setExtraSelections({});
    m_result->setEmptyText({});
    m_task.start([request = QueryRequest{m_trace, m_threshold, sql.toStdString(), {}}](
                     const Job& job) { return collectResult(request, job); },
                 [this](const QueryResult& result) { showResult(result); });
}

void SqlPanel::cancel() {
    m_editor->setFocus(); // the button is about to be disabled
    m_task.cancel();
    showMessage(tr("The query was cancelled."));
}

void SqlPanel::showResult(const QueryResult& result) {
    if (!result.table) {
        showMessage(displayName(result.error));
        m_summary = tr("The query failed");
        if (result.errorOffset && m_resultSql == m_editor->toPlainText())
            m_editor->markError(*result.errorOffset);
    } else {
        addToQueryHistory(m_resultSql.trimmed());
        BackgroundTask::discard(m_result->table());
        m_result->setEmptyText(tr("No rows."));
        m_result->setTable(result.table, m_trace->start());
        const QString rows = toQt(formatCount(result.table->rows.size(), "row"));
        m_summary = result.truncated
                        ? tr("Only the first %1; `stallview sql` prints all").arg(rows)
                        : tr("%1 in %2").arg(rows, toQt(formatDuration(result.elapsed)));
    }
    updateControls();
}

void SqlPanel::showMessage(const QString& message) {
    BackgroundTask::discard(m_result->table());
    m_result->setTable(nullptr, 0);
    m_result->setEmptyText(message);
    m_summary.clear();
    updateControls();
}

void SqlPanel::requestLane() {
    // A query that starts with a comment names its lane.
    const QString firstLine = m_resultSql.trimmed().section('\n', 0, 0);
    const QString title = firstLine.startsWith("--") ? firstLine.mid(2) : m_resultSql;
    emit laneRequested(oneLineOf(title, 60), spansOf(*m_result->table()));
}

void SqlPanel::saveResult() {
    const QString path = askSavePath(this, tr("Save result"), "result.csv", {tr("CSV (*.csv)")});
    if (!path.isEmpty())
        m_result->saveCsv(path);
}

void SqlPanel::updateControls() {
    const bool running = m_task.isRunning();
    const bool hasRows = !running && !m_result->table()->rows.empty();
    m_run->setEnabled(m_trace != nullptr);
    m_cancel->setEnabled(running);
    m_save->setEnabled(hasRows);
    m_addLane->setEnabled(hasRows && hasSpans(*m_result->table()));
    if (running)
        m_status->setText(tr("Running…"));
    else if (m_resultIsOld && !m_result->table()->columns.empty())
        m_status->setText(tr("%1 · out of date, run it again").arg(m_summary));
    else
        m_status->setText(m_summary);
}

} // namespace stallview
