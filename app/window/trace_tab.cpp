#include "app/window/trace_tab.h"

#include "app/window/banner.h"
#include "app/window/load_bar.h"
#include "app/window/lower_dock.h"
#include "widgets/common/qt_text.h"
#include "widgets/inspect/verdict_pane.h"
#include "widgets/state/findings.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/timeline_view.h"

#include <QKeyEvent>
#include <QLabel>
#include <QSplitter>
#include <QVBoxLayout>
#include <utility>

namespace stallview {
namespace {

const QList<int> kLargeTimeline = {6700, 3300};
const QList<int> kLargeTables = {2500, 7500};

} // namespace

TraceTab::TraceTab(const Preferences& preferences, QWidget* parent)
    : QWidget(parent), m_banner(new Banner(this)), m_loadBar(new LoadBar(this)),
      m_waiting(new QLabel(this)), m_splitter(new QSplitter(Qt::Vertical, this)),
      m_timeline(new TimelineView(m_state, m_splitter)),
      m_dock(new LowerDock(m_state, m_splitter)) {
    preferences.applyTo(m_state);
    m_waiting->setTextFormat(Qt::PlainText);
    m_waiting->setAlignment(Qt::AlignCenter);
    m_waiting->setForegroundRole(QPalette::PlaceholderText);
    m_splitter->setStretchFactor(0, 2);
    m_splitter->setStretchFactor(1, 1);
    m_splitter->setSizes(kLargeTimeline);
    m_splitter->restoreState(preferences.panes.main);
    m_chosenHeights = preferences.panes.main;
    m_dock->restoreState(preferences.panes.lower);
    m_timeline->splitter().restoreState(preferences.panes.timeline);
    m_splitter->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_loadBar);
    layout->addWidget(m_banner);
    layout->addWidget(m_waiting, 1);
    layout->addWidget(m_splitter, 1);
    setFocusProxy(m_timeline);

    connect(&m_loader, &TraceLoader::progressed, m_loadBar, &LoadBar::showProgress);
    connect(&m_loader, &TraceLoader::traceArrived, this, &TraceTab::takeTrace);
    connect(&m_loader, &TraceLoader::failed, this, &TraceTab::stopLoading);
    connect(&m_loader, &TraceLoader::noticed, this,
            [this](const QString& notice) { m_banner->announce(Banner::Tone::Notice, notice); });
    connect(m_dock, &LowerDock::resizeRequested, this, &TraceTab::toggleLargeTables);
    connect(m_dock, &LowerDock::heightWanted, this, &TraceTab::makeRoomForChart);
    connect(m_splitter, &QSplitter::splitterMoved, this, &TraceTab::keepUsersHeights);
    connect(m_loadBar, &LoadBar::cancelled, this, &TraceTab::cancelLoad);
    connect(&m_state, &ViewState::dataChanged, this, &TraceTab::showTrace, Qt::QueuedConnection);
    connect(&m_state, &ViewState::diagnosisChanged, this, &TraceTab::takeDiagnosis,
            Qt::QueuedConnection);
    connect(&m_dock->verdict(), &VerdictPane::runChosen, this, &TraceTab::openOnAnswer);
    connect(&m_state, &ViewState::failed, this, &TraceTab::stopLoading);
}

TraceTab::~TraceTab() {
    // The widgets refer to the state, which as a member would go before them.
    delete m_splitter;
}

PaneLayout TraceTab::paneLayout() const {
    return {m_chosenHeights, m_dock->saveState(), m_timeline->splitter().saveState()};
}

void TraceTab::setDockHeight(int height) {
    m_splitter->setSizes({m_splitter->height() - m_splitter->handleWidth() - height, height});
}

void TraceTab::makeRoomForChart(int height) {
    if (m_userSizedDock)
        return;
    height = std::min(height, m_splitter->height() * 62 / 100);
    if (height > m_dock->height()) {
        m_dockHeightBeforeChart =
            m_dockHeightBeforeChart > 0 ? m_dockHeightBeforeChart : m_dock->height();
        setDockHeight(height);
    } else if (m_dockHeightBeforeChart > 0 && !kDockPages[m_dock->page()].isWide) {
        setDockHeight(std::exchange(m_dockHeightBeforeChart, 0));
    }
}

void TraceTab::keepUsersHeights() {
    m_userSizedDock = true;
    m_chosenHeights = m_splitter->saveState();
}

void TraceTab::toggleLargeTables() {
    const QList<int> sizes = m_splitter->sizes();
    m_splitter->setSizes(sizes[0] >= sizes[1] ? kLargeTables : kLargeTimeline);
    keepUsersHeights();
}

void TraceTab::load(TraceOrigin origin, bool follow) {
    m_requested = std::move(origin);
    if (!m_everLoaded)
        m_origin = m_requested;
    m_following = follow && m_requested.demo.empty();
    m_loading = true;
    m_wholeTraceArrived = false;
    m_replaced = m_state.data() ? m_state.data()->trace.get() : nullptr;
    m_waiting->setText(tr("Reading %1…").arg(m_requested.title()));
    m_loadBar->begin();
    m_loader.start(m_requested, m_following, !m_everLoaded);
    emit statusChanged();
}

void TraceTab::restoreView(SavedView view) {
    m_state.setThreshold(view.threshold);
    m_view = std::move(view);
}

void TraceTab::setFollowing(bool follow) {
    if (follow == isFollowing())
        return;
    if (follow || m_loading) {
        load(m_requested, follow);
        return;
    }
    m_loader.cancel();
    emit statusChanged();
}

void TraceTab::takeTrace(const TracePtr& trace) {
    m_wholeTraceArrived = m_wholeTraceArrived || !trace->partial;
    m_state.setTrace(trace);
    if (!m_loader.isRunning())
        emit statusChanged();
}

void TraceTab::showTrace() {
    if (m_splitter->isHidden()) {
        m_waiting->hide();
        m_splitter->show();
        layout()->activate();
        m_banner->hide(); // it may still say that there is nothing to read yet
        if (m_state.trace().lanes.empty() && !m_state.trace().partial) {
            m_splitter->setSizes(kLargeTables);
            m_dock->showPage(LowerDock::Report);
        } else if (isVisible())
            m_timeline->setFocus();
    }
    if (m_state.trace().partial)
        return;
    if (m_loading && m_wholeTraceArrived && &m_state.trace() != m_replaced) {
        m_loading = false;
        const bool first = !std::exchange(m_everLoaded, true);
        m_origin = m_requested;
        m_canReadAgain = m_origin.hasFiles();
        m_loadBar->end();
        if (m_view) {
            m_view->applyTo(m_state);
            m_timeline->lanes().scrollDownTo(laneOf(m_state.selection()));
        } else if (first && m_state.arrangement() == Arrangement()) {
            m_timeline->lanes().openOn({});
            m_opening = m_state.arrangement();
        }
        m_view.reset();
        emit statusChanged();
        emit loaded();
    }
    announceWarnings();
}

void TraceTab::takeDiagnosis() {
    if (m_state.diagnosis() == nullptr)
        return;
    announceDoubt();
    // A large trace takes a while to diagnose, and by then the user may be looking at something.
    const bool isUntouched = std::exchange(m_opening, std::nullopt) == m_state.arrangement() &&
                             !m_state.canGoBack() && m_state.selection() == Selection();
    if (!isUntouched)
        return;
    layout()->activate();
    const int wanted = std::min(m_dock->verdict().wantedHeight(), m_splitter->height() * 45 / 100);
    if (wanted > m_dock->height())
        setDockHeight(wanted);
    openOnAnswer();
}

void TraceTab::openOnAnswer() {
    // A followed trace keeps the whole run in view, which then grows with it.
    if (!isFollowing())
        m_state.setRange(openingRange(m_state),
                         m_state.canGoBack() ? ViewState::Move::Jump : ViewState::Move::Silent);
    m_timeline->lanes().openOn(openingLane(m_state));
}

void TraceTab::announceDoubt() {
    const std::vector<Diagnosis>& runs = m_state.answers()->runs;
    const auto inDoubt = std::ranges::find_if(runs, [](const Diagnosis& run) {
        return !run.findings.empty() && run.findings.front().resultsInDoubt;
    });
    if (inDoubt == runs.end())
        return;
    const Finding& finding = inDoubt->findings.front();
    if (std::exchange(m_announcedDoubt, finding.key) == finding.key)
        return;
    const auto showFinding = [this, run = static_cast<std::size_t>(inDoubt - runs.begin())] {
        if (m_state.answers() && run < m_state.answers()->runs.size()) {
            m_state.chooseRun(run);
            m_dock->verdict().openFinding(0);
        }
    };
    m_banner->announce(Banner::Tone::Error,
                       tr("The results of %1 may be wrong. %2.")
                           .arg(runs.size() > 1 ? displayName(inDoubt->source) : tr("this job"),
                                displayName(finding.title)),
                       {{tr("Show"), showFinding}});
}

void TraceTab::announceWarnings() {
    std::vector<const Diagnostic*> warnings;
    for (const Diagnostic& diagnostic : m_state.trace().diagnostics.all()) {
        if (diagnostic.severity == Diagnostic::Severity::Warning)
            warnings.push_back(&diagnostic);
    }
    // A followed file's counts keep rising; only a new kind is worth the banner again.
    const QString kinds = warnings.empty()
                              ? QString()
                              : toQt(warnings.back()->message) + QString::number(warnings.size());
    if (std::exchange(m_announced, kinds) == kinds || warnings.empty())
        return;
    QString text = m_origin.title() + ": " + displayName(warnings.front()->summary());
    if (warnings.size() > 1)
        text += tr(" – and %1 more.").arg(warnings.size() - 1);
    m_banner->announce(Banner::Tone::Warning, text,
                       {{tr("Details"), [this] { m_dock->showPage(LowerDock::Messages); }}});
}

void TraceTab::cancelLoad() {
    if (m_loading)
        stopLoading({});
}

void TraceTab::stopLoading(const QString& message) {
    m_loader.cancel();
    m_loading = false;
    TraceOrigin anyway = std::exchange(m_requested, m_origin);
    anyway.request.options.ignoreChecksums = true;
    const bool mayOpenAnyway = m_loader.metWrongChecksum() && anyway.hasFiles();
    m_loadBar->end();
    emit statusChanged();
    const QString shown = displayName(message.toStdString());
    if (!m_everLoaded)
        emit abandoned(shown, mayOpenAnyway);
    else if (mayOpenAnyway)
        m_banner->announce(Banner::Tone::Error, shown, {{tr("Open anyway"), [this, anyway] {
                                                             m_banner->hide();
                                                             load(anyway, m_following);
                                                         }}});
    else if (!message.isEmpty())
        m_banner->announce(Banner::Tone::Error, shown);
}

void TraceTab::keyPressEvent(QKeyEvent* event) {
    event->setAccepted(m_timeline->handleKey(*event));
}

void TraceTab::keyReleaseEvent(QKeyEvent* event) {
    event->setAccepted(m_timeline->handleKey(*event));
}

} // namespace stallview
