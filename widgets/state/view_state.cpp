#include "widgets/state/view_state.h"

#include "widgets/figure/figure_frame.h"

#include <cassert>
#include <utility>

namespace stallview {
namespace {

constexpr Nanos kShortestView = 5;
constexpr int kGestureGapMs = 700;

} // namespace

ViewState::ViewState(QObject* parent) : QObject(parent) {
    connect(&m_analysis, &BackgroundTask::failed, this, &ViewState::failed);
    connect(&m_highlighting, &BackgroundTask::failed, this, &ViewState::failed);
    connect(&m_searching, &BackgroundTask::failed, this, [this](const QString& message) {
        m_hits.reset();
        m_searchError = message;
        emit searchChanged();
    });
}

ViewState::~ViewState() {
    BackgroundTask::discard(std::move(m_newest));
    BackgroundTask::discard(std::move(m_answers));
    BackgroundTask::discard(std::move(m_hits));
    BackgroundTask::discard(std::move(m_highlightMarks));
    BackgroundTask::discard(std::move(m_data));
}

void ViewState::setTrace(TracePtr trace) {
    BackgroundTask::discard(std::exchange(m_newest, std::move(trace)));
    // Snapshots may come faster than they are analysed; adopt() takes up the newest.
    if (!m_analysis.isRunning())
        startAnalysis();
}

void ViewState::setAnswers(std::shared_ptr<const Answers> answers) {
    // The order of the runs may have changed, and the user's choice goes with its run.
    const std::string chosen = m_chosenRun > 0 ? diagnosis()->source : "";
    const std::string chosenJob = m_chosenRun > 0 ? diagnosis()->job : "";
    BackgroundTask::discard(std::exchange(m_answers, std::move(answers)));
    m_chosenRun = 0;
    for (std::size_t run = 0; m_answers && run < m_answers->runs.size(); ++run) {
        const Diagnosis& each = m_answers->runs[run];
        if (!chosen.empty() && each.source == chosen && each.job == chosenJob)
            m_chosenRun = run;
    }
    emit diagnosisChanged();
}

const Diagnosis* ViewState::diagnosis() const noexcept {
    return m_answers ? &m_answers->runs[m_chosenRun] : nullptr;
}

void ViewState::chooseRun(std::size_t run) {
    assert(m_answers && run < m_answers->runs.size());
    m_chosenRun = run;
    emit diagnosisChanged();
}

double ViewState::shareOfRun(LaneId lane, Nanos time) const noexcept {
    const Nanos span = runOfLane(m_answers.get(), trace(), lane).span;
    return std::min(1.0, static_cast<double>(time) / static_cast<double>(span));
}

void ViewState::setTopic(std::optional<Topic> topic) {
    if (!topic && !m_topic)
        return;
    m_topic = std::move(topic);
    emit topicChanged();
}

Nanos ViewState::threshold() const noexcept {
    return m_threshold.value_or(m_newest ? m_newest->rule.threshold : 0);
}

void ViewState::setThreshold(std::optional<Nanos> threshold) {
    const Nanos before = this->threshold();
    m_threshold = threshold;
    if (this->threshold() == before)
        return;
    startAnalysis();
    emit thresholdChanged();
}

void ViewState::startAnalysis() {
    if (!m_newest)
        return;
    m_analysis.start(
        [trace = m_newest, threshold = threshold(), offloaded = m_display.showOffloaded,
         earlier = m_data](const Job& job) {
            return analyse(trace, threshold, offloaded, job, earlier);
        },
        [this](AnalysedPtr data) { adopt(std::move(data)); });
}

void ViewState::adopt(AnalysedPtr data) {
    const TimeRange oldWhole = wholeRange();
    AnalysedPtr old = std::exchange(m_data, std::move(data));
    const bool newTrace = !old || old->trace != m_data->trace;
    m_hasGrown = old && newTrace && !old->trace->partial &&
                 old->stalls->threshold == m_data->stalls->threshold;
    Selection carried;
    if (old) {
        const SnapshotMap snapshots(*old->trace, trace(), *m_data->stalls);
        carried = snapshots.selection(m_selection);
        m_arrangement =
            renumbered(m_arrangement, [&](LaneId lane) { return snapshots.lane(lane); });
    }
    const bool selectionMoved = carried != m_selection;
    m_selection = std::move(carried);
    m_highlightMarks.reset();
    if (newTrace || selectionMoved)
        m_relations = {};
    if (newTrace)
        BackgroundTask::discard(std::move(m_hits));

    TimeRange range = m_range;
    if (!old || (range.begin <= oldWhole.begin && range.end >= oldWhole.end && !m_bounds))
        range = bounds();
    else if (range.end >= oldWhole.end && !m_bounds)
        range = {wholeRange().end - range.length(), wholeRange().end};
    BackgroundTask::discard(std::move(old));
    const bool rangeMoved = std::exchange(m_range, range) != range;

    emit dataChanged();
    if (rangeMoved)
        emit rangeChanged();
    if (selectionMoved)
        emit selectionChanged();
    setRange(m_range, Move::Silent);
    markHighlight();
    if (newTrace)
        runSearch();
    if (m_newest != m_data->trace)
        startAnalysis();
}

TimeRange ViewState::wholeRange() const noexcept {
    if (!m_data)
        return {0, 1};
    const TimeRange whole = figureRange(trace(), {});
    return {whole.begin, std::max(whole.end, whole.begin + kShortestView)};
}

void ViewState::setRange(TimeRange range, Move move) {
    const TimeRange limits = bounds();
    const Nanos length = std::min(std::max(range.length(), kShortestView), limits.length());
    const Nanos begin =
        std::clamp(range.begin + (range.length() - length) / 2, limits.begin, limits.end - length);
    range = {begin, begin + length};
    if (range == m_range)
        return;
    if (move != Move::Silent) {
        if (move == Move::Jump || !m_sinceGesture.isValid() ||
            m_sinceGesture.elapsed() > kGestureGapMs)
            m_back.push_back(m_range);
        m_forward.clear();
        if (move == Move::Gesture)
            m_sinceGesture.start();
        else
            m_sinceGesture.invalidate();
    }
    m_range = range;
    emit rangeChanged();
}

void ViewState::setBounds(std::optional<TimeRange> bounds) {
    m_bounds = bounds && bounds->length() > 0 ? bounds : std::nullopt;
    setRange(m_range, Move::Silent);
    emit boundsChanged();
}

void ViewState::travel(std::vector<TimeRange>& from, std::vector<TimeRange>& to) {
    if (from.empty())
        return;
    const TimeRange target = from.back();
    from.pop_back();
    to.push_back(m_range);
    m_sinceGesture.invalidate();
    setRange(target, Move::Silent);
}

void ViewState::goBack() {
    travel(m_back, m_forward);
}
void ViewState::goForward() {
    travel(m_forward, m_back);
}

void ViewState::setHoverTime(std::optional<Nanos> time) {
    if (std::exchange(m_hoverTime, time) != time)
        emit hoverChanged();
}

void ViewState::select(Selection selection) {
    if (selection == m_selection)
        return;
    m_selection = std::move(selection);
    m_relations = {};
    setTopic({});
    if (const auto* stall = std::get_if<Stall>(&m_selection))
        setHighlight(std::string(trace().name(stall->label)));
    emit selectionChanged();
}

void ViewState::setRelations(Relations relations) {
    m_relations = std::move(relations);
    emit relationsChanged();
}

void ViewState::setHighlight(std::optional<std::string> name) {
    if (name == m_highlight)
        return;
    m_highlight = std::move(name);
    markHighlight();
    emit highlightChanged();
}

void ViewState::markHighlight() {
    const std::optional<StringId> name =
        m_data && m_highlight ? trace().strings.find(*m_highlight) : std::nullopt;
    if (!name) {
        m_highlighting.cancel();
        m_highlightMarks.reset();
        return;
    }
    m_highlighting.start(
        [data = m_data, name](const Job& job) {
            return std::make_shared<const StallMarks>(
                markStalls(*data->trace, *data->stalls, name, job));
        },
        [this](std::shared_ptr<const StallMarks> marks) {
            BackgroundTask::discard(std::exchange(m_highlightMarks, std::move(marks)));
            emit highlightChanged();
        });
}

void ViewState::setSearch(std::optional<SearchQuery> query) {
    m_search = std::move(query);
    runSearch();
}

void ViewState::runSearch() {
    m_searchError.clear();
    if (m_search && m_data) {
        m_searching.start(
            [trace = m_data->trace, query = *m_search](const Job& job) {
                return std::make_shared<const SearchHits>(trace, query, job);
            },
            [this](std::shared_ptr<const SearchHits> hits) {
                BackgroundTask::discard(std::exchange(m_hits, std::move(hits)));
                emit searchChanged();
            });
    } else {
        m_searching.cancel();
        BackgroundTask::discard(std::move(m_hits));
    }
    emit searchChanged();
}

void ViewState::setArrangement(Arrangement arrangement) {
    if (arrangement == m_arrangement)
        return;
    m_arrangement = std::move(arrangement);
    emit arrangementChanged();
}

void ViewState::rearrange(const std::function<void(Arrangement&)>& change) {
    Arrangement changed = m_arrangement;
    change(changed);
    setArrangement(std::move(changed));
}

void ViewState::unhide(LaneId lane, std::optional<std::uint32_t> row) {
    rearrange([&](Arrangement& arrangement) {
        const GroupId group = trace().lanes[lane].group;
        arrangement.hidden.erase(lane);
        if (!passesFilter(trace(), lane, arrangement.filter))
            arrangement.filter.clear();
        if (!arrangement.isGroupExpanded(trace(), group))
            arrangement.groupExpanded[trace().groups[group].name] = true;
        if (row && *row != kInstantRow && !arrangement.isExpanded(trace(), lane))
            arrangement.laneExpanded[lane] = true;
    });
}

void ViewState::reveal(LaneId lane, std::optional<std::uint32_t> row) {
    unhide(lane, row);
    emit revealRequested(lane, row);
}

void ViewState::setMarkers(std::vector<Marker> markers) {
    m_markers = std::move(markers);
    emit markersChanged();
}

void ViewState::setResults(std::vector<AnalysedPtr> results) {
    m_results = std::move(results);
    emit arrangementChanged();
}

void ViewState::setDisplay(const DisplayOptions& display) {
    const DisplayOptions before = std::exchange(m_display, display);
    if (before.showOffloaded != display.showOffloaded)
        startAnalysis();
    if (before != display)
        emit displayChanged();
}

void ViewState::setDisplayOption(bool DisplayOptions::*option, bool isOn) {
    DisplayOptions changed = m_display;
    changed.*option = isOn;
    setDisplay(changed);
}

} // namespace stallview
