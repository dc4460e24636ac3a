#include "app/window/main_window.h"

#include "app/window/appearance.h"
#include "app/window/survey_tab.h"
#include "app/window/window_actions.h"
#include "app/window/workspace.h"
#include "core/base/units.h"
#include "core/model/source_paths.h"
#include "widgets/common/qt_text.h"
#include "widgets/inspect/filter_chips.h"
#include "widgets/inspect/search_bar.h"

#include <QDialog>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QScreen>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>

namespace stallview {
namespace {

QStringList droppedPaths(const QMimeData& dropped) {
    QStringList paths;
    for (const QUrl& url : dropped.urls()) {
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    }
    return paths;
}

QString totalsText(const AnalysedTrace& analysed) {
    const Trace& trace = *analysed.trace;
    return toQt(formatCount(trace.lanes.size() - analysed.plotCounters.size(), "lane") + ", " +
                formatCount(trace.totals.slices + trace.totals.unfinished, "slice") + ", " +
                formatCount(analysed.stalls->stalls.size(), "stall") +
                (trace.partial ? " so far" : ""));
}

} // namespace

MainWindow::MainWindow(Preferences preferences) : m_preferences(std::move(preferences)) {
    applyTheme(m_preferences.theme, m_preferences.palette);
    m_workspace = new Workspace(m_preferences, this);
    m_search = new SearchBar(this);
    m_chips = new FilterChips(this);
    m_actions = new WindowActions(*this, *m_workspace, *m_search, m_preferences);
    m_totals = new QLabel(this);
    m_hint = new QLabel(this);
    setCentralWidget(m_workspace);
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    makeToolBar();
    m_totals->setObjectName("totals");
    m_totals->setContentsMargins(8, 0, 16, 0);
    m_hint->setContentsMargins(0, 0, 8, 0);
    m_hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_hint->setForegroundRole(QPalette::PlaceholderText);
    m_hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(m_totals);
    statusBar()->addPermanentWidget(m_hint, 1);
    if (!restoreGeometry(m_preferences.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize()));

    connect(m_workspace, &Workspace::currentChanged, this, &MainWindow::followCurrentTab);
    connect(m_workspace, &Workspace::hintChanged, this, [this](const QString& hint) {
        m_hint->setText(hint.isEmpty() && m_state
                            ? tr("W, S: zoom    A, D: pan    N: next stall    ?: all keys")
                            : hint);
    });
    connect(m_search, &SearchBar::left, this, [this] {
        if (QWidget* tab = m_workspace->tabs().currentWidget())
            tab->setFocus();
    });
    followCurrentTab();
}

MainWindow::~MainWindow() {
    // It refers to the preferences, and closing its tabs must not call back into this window.
    m_workspace->disconnect();
    m_workspace->tabs().disconnect(m_workspace);
    delete m_workspace;
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar(tr("Tools"));
    bar->setMovable(false);
    for (const char* name :
         {"open", "export", "", "back", "forward", "zoomOut", "zoomIn", "wholeRun", "", "follow"}) {
        QAction* action = *name != 0 ? m_actions->named(name) : bar->addSeparator();
        bar->addAction(action);
        if (auto* button = qobject_cast<QToolButton*>(bar->widgetForAction(action));
            button != nullptr && action->priority() == QAction::HighPriority)
            button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    }
    bar->addWidget(m_chips);
    bar->addWidget(m_search);
}

void MainWindow::followCurrentTab() {
    ViewState* state = m_workspace->currentState();
    if (state != m_state || state == nullptr) {
        m_state = state;
        m_search->setState(state);
        m_chips->setState(state);
        emit m_workspace->hintChanged({});
    }
    m_actions->refresh();
    m_totals->setText(state != nullptr ? totalsText(*state->data()) : QString());
    const QTabWidget& tabs = m_workspace->tabs();
    setWindowTitle(tabs.count() == 0
                       ? "Stallview"
                       : tabs.tabText(tabs.currentIndex()).replace("&&", "&") + " – Stallview");
}

const Preferences& MainWindow::preferences() {
    m_workspace->rememberLayout();
    m_preferences.geometry = saveGeometry();
    return m_preferences;
}

std::vector<std::string> MainWindow::inputPaths() const {
    std::vector<std::string> paths;
    for (const ViewState* state : m_workspace->allStates()) {
        if (state->data())
            std::ranges::move(sourcePaths(state->trace()), std::back_inserter(paths));
    }
    return paths;
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    // A file manager deletes what it thinks was moved.
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!droppedPaths(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    m_workspace->openPaths(droppedPaths(*event->mimeData()));
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::keyPressEvent(QKeyEvent* event) {
    // Not a shortcut, so that a panel's own use of Esc comes first.
    TraceTab* tab = m_workspace->currentTrace();
    if (event->key() != Qt::Key_Escape)
        event->ignore();
    else if (tab != nullptr && tab->isLoading())
        tab->cancelLoad();
    else if (const auto* survey = qobject_cast<SurveyTab*>(m_workspace->tabs().currentWidget());
             survey != nullptr && survey->isLoading())
        m_workspace->closeTab(m_workspace->tabs().currentIndex());
    else if (!m_workspace->cancelAnnouncedTask())
        m_actions->named("clear")->trigger();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (QDialog* save = runningSave(*this)) {
        connect(save, &QDialog::accepted, this, &QWidget::close, Qt::QueuedConnection);
        save->show();
        event->ignore();
        return;
    }
    emit closing();
}

} // namespace stallview
