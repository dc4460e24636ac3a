#include "app/window/workspace.h"

#include "app/window/appearance.h"
#include "app/window/banner.h"
#include "app/window/nsys_export.h"
#include "app/window/sorted_inputs.h"
#include "app/window/survey_tab.h"
#include "app/window/welcome_page.h"
#include "core/compare/compare.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/timeline/timeline_view.h"

#include <QApplication>
#include <QFileInfo>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>
#include <QVBoxLayout>

namespace stallview {
namespace {

LoadRequest requestFor(const QStringList& paths) {
    LoadRequest request;
    for (const QString& path : paths)
        request.paths.push_back(path.toStdString());
    return request;
}

} // namespace

Workspace::Workspace(Preferences& preferences, QWidget* parent)
    : QWidget(parent), m_preferences(preferences), m_banner(new Banner(this)),
      m_pages(new QStackedWidget(this)), m_welcome(new WelcomePage(m_pages)),
      m_tabs(new QTabWidget(m_pages)) {
    m_tabs->setDocumentMode(true);
    m_tabs->setTabsClosable(true);
    m_tabs->setMovable(true);
    m_tabs->setTabBarAutoHide(true);
    m_tabs->tabBar()->setSelectionBehaviorOnRemove(QTabBar::SelectPreviousTab);
    m_pages->addWidget(m_welcome);
    m_pages->addWidget(m_tabs);
    m_welcome->setRecentFiles(preferences.recentFiles);
    connect(
        qApp, &QApplication::focusChanged, this,
        [this] {
            // In a comparison, the focus decides which run the menus act on.
            if (currentTrace() == nullptr && m_tabs->count() > 0)
                emit currentChanged();
        },
        Qt::QueuedConnection);
    // Or the page that is not on show would still set the window's least size.
    m_welcome->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_banner);
    layout->addWidget(m_pages, 1);

    connect(m_tabs, &QTabWidget::tabCloseRequested, this, &Workspace::closeTab);
    connect(m_tabs, &QTabWidget::currentChanged, this, [this](int index) {
        m_welcome->setRecentFiles(m_preferences.recentFiles);
        m_pages->setCurrentWidget(index < 0 ? static_cast<QWidget*>(m_welcome) : m_tabs);
        emit currentChanged();
    });
    connect(m_welcome, &WelcomePage::openRequested, this, &Workspace::openDialogRequested);
    connect(m_welcome, &WelcomePage::fileChosen, this,
            [this](const QString& path) { openPaths({path}); });
    connect(m_welcome, &WelcomePage::demoChosen, this,
            [this](const QString& id) { openDemo(id.toStdString()); });
}

TraceTab* Workspace::currentTrace() const {
    return qobject_cast<TraceTab*>(m_tabs->currentWidget());
}

ViewState* Workspace::currentState() const {
    ViewState* state = nullptr;
    if (TraceTab* tab = currentTrace())
        state = &tab->state();
    else if (auto* comparison = qobject_cast<CompareView*>(m_tabs->currentWidget()))
        state = &comparison->activeState();
    return state != nullptr && state->data() ? state : nullptr;
}

std::vector<ViewState*> Workspace::allStates() const {
    std::vector<ViewState*> states;
    for (TraceTab* tab : findChildren<TraceTab*>())
        states.push_back(&tab->state());
    for (CompareView* view : findChildren<CompareView*>())
        states.insert(states.end(), {&view->views().state(0), &view->views().state(1)});
    return states;
}

bool Workspace::isBusy() const {
    const QList<TraceTab*> all = findChildren<TraceTab*>();
    return m_runningTasks > 0 || std::any_of(all.begin(), all.end(),
                                             [](const TraceTab* tab) { return tab->isLoading(); });
}

BackgroundTask& Workspace::newTask() {
    auto* task = new BackgroundTask(this);
    connect(task, &BackgroundTask::failed, this,
            [this](const QString& message) { reportFailure(displayName(message.toStdString())); });
    connect(task, &BackgroundTask::runningChanged, this, [this, task](bool running) {
        m_runningTasks += running ? 1 : -1;
        if (!running)
            task->deleteLater();
    });
    return *task;
}

BackgroundTask& Workspace::newAnnouncedTask(const QString& text) {
    cancelAnnouncedTask();
    m_banner->announce(Banner::Tone::Notice, text,
                       {{tr("Cancel"), [this] { cancelAnnouncedTask(); }}});
    m_announcedTask = &newTask();
    return *m_announcedTask;
}

void Workspace::reportFailure(const QString& message, const std::function<void()>& openAnyway) {
    // Files that were dropped together may fail one after another.
    const QString earlier = m_banner->tone() == Banner::Tone::Error ? m_banner->text() : QString();
    const bool startsAnew = earlier.isEmpty() || earlier.count('\n') >= 4;
    if (startsAnew)
        m_openAnyway.clear();
    if (openAnyway)
        m_openAnyway.push_back(openAnyway);
    std::vector<Banner::Choice> choices;
    if (!m_openAnyway.empty()) {
        choices.push_back({tr("Open anyway"), [this] {
                               m_banner->hide();
                               for (const auto& openOne : std::exchange(m_openAnyway, {}))
                                   openOne();
                           }});
    }
    m_banner->announce(Banner::Tone::Error, startsAnew ? message : earlier + '\n' + message,
                       choices);
}

void Workspace::open(const LoadRequest& request, OpenOptions options) {
    if (request.paths.empty())
        return;
    m_banner->hide();
    newTask().start(
        [paths = request.paths, maySurvey = options.maySurvey && !options.follow](const Job& job) {
            return sortInputs(paths, maySurvey, job);
        },
        [this, request, options](const SortedInputs& sorted) {
            for (const QString& failure : sorted.failures)
                reportFailure(failure);
            for (auto [path, view] : sorted.views) {
                if (options.threshold)
                    view.threshold = options.threshold;
                addTab({view.request}, options)->restoreView(view);
                m_preferences.addRecent(toQt(path));
                m_preferences.palette = view.palette;
                applyTheme(m_preferences.theme, view.palette);
            }
            for (const std::vector<std::string>& paths : sorted.traces)
                addTab({{paths, request.options, request.clockOffsets}}, options);
            if (!sorted.toSurvey.empty())
                addSurvey({sorted.toSurvey, request.options, request.clockOffsets}, options);
            if (!sorted.reports.isEmpty())
                offerToExport(sorted.reports, request, options);
        });
}

void Workspace::offerToExport(const QStringList& reports, const LoadRequest& request,
                              OpenOptions options) {
    const QString first = displayName(QFileInfo(reports.front()).fileName().toStdString());
    const QString subject =
        reports.size() == 1 ? first : tr("%1 and %2 more").arg(first).arg(reports.size() - 1);
    const bool areExported = std::ranges::all_of(
        reports, [](const QString& report) { return QFileInfo::exists(exportPathOf(report)); });
    const auto exportAndOpen = [this, reports, request, options, subject] {
        newAnnouncedTask(tr("Exporting %1 with nsys…").arg(subject))
            .start([reports](const Job& job) { return exportReports(reports, job); },
                   [this, request, options](const std::vector<std::string>& paths) {
                       open({paths, request.options, request.clockOffsets}, options);
                   });
    };
    const QString offer =
        areExported ? tr("%1: Stallview reads the SQLite export of an Nsight Systems report, and "
                         "there is one beside it.")
                    : tr("%1: Stallview reads the SQLite export of an Nsight Systems report. “nsys "
                         "export --type sqlite” can write one beside it.");
    const QString earlier = m_banner->text();
    m_banner->announce(
        Banner::Tone::Error, (earlier.isEmpty() ? "" : earlier + '\n') + offer.arg(subject),
        {{areExported ? tr("Open the export") : tr("Export and open"), exportAndOpen}});
}

void Workspace::openPaths(const QStringList& paths) {
    open(requestFor(paths), {});
}

TraceTab* Workspace::openDemo(const std::string& formatId) {
    m_banner->hide();
    return addTab({.demo = formatId}, {});
}

void Workspace::showTab(QWidget* tab, const QString& title) {
    m_tabs->setCurrentIndex(m_tabs->addTab(tab, QString(title).replace('&', "&&")));
}

TraceTab* Workspace::addTab(TraceOrigin origin, OpenOptions options) {
    rememberLayout();
    auto* tab = new TraceTab(m_preferences, parentOfPages(*m_tabs));
    connect(tab, &TraceTab::statusChanged, this, [this, tab] {
        m_tabs->setTabText(m_tabs->indexOf(tab), tab->origin().title().replace('&', "&&"));
        emit currentChanged();
    });
    connect(&tab->state(), &ViewState::dataChanged, this, &Workspace::currentChanged);
    connect(&tab->timeline(), &TimelineView::hintChanged, this, &Workspace::hintChanged);
    connect(tab, &TraceTab::abandoned, this,
            [this, tab, options](const QString& message, bool mayOpenAnyway) {
                TraceOrigin anyway = tab->origin();
                anyway.request.options.ignoreChecksums = true;
                const std::function<void()> openAnyway = [this, anyway, options,
                                                          view = tab->pendingView()] {
                    TraceTab* again = addTab(anyway, options);
                    if (view)
                        again->restoreView(*view);
                };
                if (!message.isEmpty())
                    reportFailure(message, mayOpenAnyway ? openAnyway : nullptr);
                closeTab(m_tabs->indexOf(tab));
            });
    connect(
        tab, &TraceTab::loaded, this,
        [this, tab, older = QPointer(currentTrace())] {
            if (tab->canReadAgain() && tab->origin().request.paths.size() == 1)
                m_preferences.addRecent(toQt(tab->origin().request.paths.front()));
            if (older)
                offerToCombine(*older, *tab);
            emit tabLoaded(tab);
        },
        Qt::SingleShotConnection);
    tab->state().setThreshold(options.threshold);
    tab->load(std::move(origin), options.follow);
    showTab(tab, tab->origin().title());
    return tab;
}

void Workspace::addSurvey(const LoadRequest& request, OpenOptions options) {
    auto* tab = new SurveyTab({request.paths, request.options}, m_tabs);
    options.maySurvey = false;
    const auto originOf = [request](const std::vector<std::string>& paths) {
        return TraceOrigin{{paths, request.options, request.clockOffsets}};
    };
    connect(tab, &SurveyTab::openRequested, this,
            [this, originOf, options](const auto& paths) { addTab(originOf(paths), options); });
    connect(tab, &SurveyTab::compareRequested, this,
            [this, originOf, options](const auto& baseline, const auto& other) {
                loadComparison(originOf(baseline), {}, originOf(other), options.threshold);
            });
    connect(tab, &SurveyTab::timelineRequested, this,
            [this, request, options] { open(request, options); });
    connect(tab, &SurveyTab::abandoned, this, [this, tab](const QString& message) {
        if (!message.isEmpty())
            reportFailure(displayName(message.toStdString()));
        closeTab(m_tabs->indexOf(tab));
    });
    if (request.paths.size() == 1)
        m_preferences.addRecent(toQt(request.paths.front()));
    showTab(tab, tr("Runs in %1").arg(originOf(request.paths).title()));
}

void Workspace::offerToCombine(TraceTab& older, TraceTab& newer) {
    const bool failureOnShow =
        m_banner->tone() == Banner::Tone::Error && !m_banner->text().isEmpty();
    if (failureOnShow || older.isLoading() || !older.state().data() ||
        !areComparable(older.state().trace(), newer.state().trace()))
        return;
    const QPointer first(&older);
    const QPointer second(&newer);
    std::vector<Banner::Choice> choices;
    if (older.canReadAgain() && newer.canReadAgain() &&
        older.state().trace().format == newer.state().trace().format &&
        older.origin().request.paths != newer.origin().request.paths) {
        choices.push_back(
            {tr("Add to that timeline"), [this, first, second] {
                 TraceOrigin both = first->origin();
                 const std::vector<std::string>& more = second->origin().request.paths;
                 both.request.paths.insert(both.request.paths.end(), more.begin(), more.end());
                 closeTab(m_tabs->indexOf(second));
                 m_tabs->setCurrentWidget(first);
                 first->load(std::move(both), first->isFollowing());
             }});
    }
    choices.push_back(
        {tr("Compare the two"), [this, first, second] {
             m_banner->hide();
             addComparison(first->state().data()->trace, second->state().data()->trace,
                           first->state().threshold(),
                           tr("%1 vs %2").arg(first->origin().title(), second->origin().title()));
         }});
    m_banner->announce(Banner::Tone::Notice,
                       tr("%1 is the same kind of trace as %2.")
                           .arg(newer.origin().title(), older.origin().title()),
                       choices);
}

void Workspace::compareWith(TraceTab& baseline, const QStringList& paths) {
    TraceOrigin other{requestFor(paths)};
    other.request.options = baseline.origin().request.options;
    other.request.options.ignoreChecksums = false; // the user accepted that for the baseline alone
    loadComparison(baseline.origin(), baseline.state().data()->trace, other,
                   baseline.state().threshold());
}

void Workspace::loadComparison(const TraceOrigin& baseline, TracePtr known,
                               const TraceOrigin& other, std::optional<Nanos> threshold) {
    BackgroundTask& task = newAnnouncedTask(tr("Reading %1 to compare it…").arg(other.title()));
    task.start(
        [baseline, first = std::move(known), other](const Job& job) {
            return std::pair(first ? first : loadTrace(baseline.request, job),
                             loadTrace(other.request, job));
        },
        [this, threshold, title = tr("%1 vs %2").arg(baseline.title(), other.title())](
            const std::pair<TracePtr, TracePtr>& runs) {
            m_banner->hide();
            addComparison(runs.first, runs.second, threshold.value_or(runs.first->rule.threshold),
                          title);
        });
}

bool Workspace::cancelAnnouncedTask() {
    if (!m_announcedTask || !m_announcedTask->isRunning())
        return false;
    m_announcedTask->cancel();
    m_banner->hide();
    return true;
}

void Workspace::addComparison(const TracePtr& a, const TracePtr& b, Nanos threshold,
                              const QString& title) {
    if (!areComparable(*a, *b)) {
        reportFailure(tr("%1: runs of unrelated formats cannot be compared.").arg(title));
        return;
    }
    auto* view = new CompareView(a, b, m_tabs);
    view->setThreshold(threshold);
    for (const std::size_t run : {0, 1}) {
        m_preferences.applyTo(view->views().state(run));
        for (const auto signal : {&ViewState::dataChanged, &ViewState::selectionChanged})
            connect(&view->views().state(run), signal, this, &Workspace::currentChanged);
    }
    connect(view, &CompareView::hintChanged, this, &Workspace::hintChanged);
    showTab(view, title);
}

void Workspace::rememberLayout() {
    // A trace with no lanes gets a layout of its own, which is not the user's choice.
    if (TraceTab* tab = currentTrace(); tab != nullptr && tab->state().data() && tab->isVisible() &&
                                        !tab->state().trace().lanes.empty())
        m_preferences.panes = tab->paneLayout();
}

void Workspace::closeTab(int index) {
    QWidget* tab = m_tabs->widget(index);
    if (tab == nullptr)
        return;
    rememberLayout();
    // An offer may be about this tab.
    if (m_banner->tone() == Banner::Tone::Notice)
        m_banner->hide();
    tab->disconnect(this);
    if (auto* trace = qobject_cast<TraceTab*>(tab))
        trace->cancelLoad();
    m_tabs->removeTab(index);
    tab->deleteLater();
}

} // namespace stallview
