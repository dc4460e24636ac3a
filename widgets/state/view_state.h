#pragma once

#include "widgets/common/background_task.h"
#include "widgets/figure/timeline_figure.h"
#include "widgets/state/answers.h"
#include "widgets/state/arrangement.h"
#include "widgets/state/selection.h"

#include <QElapsedTimer>

namespace stallview {

struct DisplayOptions {
    ColourMode colourMode = ColourMode::ByState;
    bool showLanes = true;
    bool showStack = true;
    bool showOffloaded = true;
    bool wallClock = false;
    bool wheelZooms = false; ///< a plain wheel over the lanes zooms, and does not scroll
    bool onlyMatches = false;
    friend bool operator==(const DisplayOptions&, const DisplayOptions&) = default;
};

/// Slices that have to do with the selection.
struct Relations {
    std::vector<SliceRef> blamed;
    std::vector<std::pair<SliceRef, SliceRef>> flows;
    std::vector<SliceRef> criticalPath; ///< earliest first
};

/// What the user asked to see, which the details then explain. It lasts until the selection
/// changes.
struct Topic {
    std::string heading; ///< "Finding 2: the source is slow"
    std::string text;
    std::string title;   ///< for a figure of it
    bool isFile = false; ///< the file's own metadata, with no heading or text
};

/// All that the views of one trace share. They observe it and change it, and never call each
/// other. What follows from a change and takes time is worked out on a worker, and announced by a
/// signal when it is there.
class ViewState : public QObject {
    Q_OBJECT
public:
    enum class Move : std::uint8_t {
        Jump,    ///< an entry of its own in the history
        Gesture, ///< shares one with the moves just before it
        Silent,  ///< leaves the history alone
    };

    explicit ViewState(QObject* parent = nullptr);
    ~ViewState() override;

    /// Null until the first trace has been analysed.
    [[nodiscard]] const AnalysedPtr& data() const noexcept { return m_data; }
    /// Only when data() is not null.
    [[nodiscard]] const Trace& trace() const noexcept { return *m_data->trace; }
    /// The first trace, or a later snapshot of it. Zoom and selection carry over.
    void setTrace(TracePtr trace);
    /// Whether data() last changed only in that a whole trace grew, as a followed file does.
    [[nodiscard]] bool hasGrown() const noexcept { return m_hasGrown; }

    /// Null until the trace has been diagnosed. While it grows, these are of an earlier snapshot.
    [[nodiscard]] const std::shared_ptr<const Answers>& answers() const noexcept {
        return m_answers;
    }
    void setAnswers(std::shared_ptr<const Answers> answers);
    /// That of the run which the user chose, or else of the worst. Null without answers.
    [[nodiscard]] const Diagnosis* diagnosis() const noexcept;
    [[nodiscard]] std::size_t chosenRun() const noexcept { return m_chosenRun; }
    void chooseRun(std::size_t run);
    /// `time` on a lane as a share, at most 1, of the span of its run's budget.
    [[nodiscard]] double shareOfRun(LaneId lane, Nanos time) const noexcept;

    [[nodiscard]] const std::optional<Topic>& topic() const noexcept { return m_topic; }
    void setTopic(std::optional<Topic> topic);

    /// The threshold asked for; data() catches up with it.
    [[nodiscard]] Nanos threshold() const noexcept;
    /// Empty: the trace's own.
    void setThreshold(std::optional<Nanos> threshold);

    [[nodiscard]] TimeRange wholeRange() const noexcept;
    [[nodiscard]] TimeRange range() const noexcept { return m_range; }
    /// Moved or shortened as needed to stay within the bounds.
    void setRange(TimeRange range, Move move = Move::Jump);
    /// In place of wholeRange() as the limit of the view, to line it up with another.
    void setBounds(std::optional<TimeRange> bounds);
    [[nodiscard]] TimeRange bounds() const noexcept { return m_bounds.value_or(wholeRange()); }
    /// Whether the last move was part of a gesture, such as a turn of the wheel.
    [[nodiscard]] bool isInGesture() const noexcept { return m_sinceGesture.isValid(); }
    [[nodiscard]] bool canGoBack() const noexcept { return !m_back.empty(); }
    [[nodiscard]] bool canGoForward() const noexcept { return !m_forward.empty(); }
    void goBack();
    void goForward();

    [[nodiscard]] std::optional<Nanos> hoverTime() const noexcept { return m_hoverTime; }
    void setHoverTime(std::optional<Nanos> time);

    [[nodiscard]] const Selection& selection() const noexcept { return m_selection; }
    /// Selecting a stall also highlights its name.
    void select(Selection selection);
    [[nodiscard]] const Relations& relations() const noexcept { return m_relations; }
    void setRelations(Relations relations);

    /// The name whose stalls stand out.
    [[nodiscard]] const std::optional<std::string>& highlight() const noexcept {
        return m_highlight;
    }
    void setHighlight(std::optional<std::string> name);
    [[nodiscard]] const std::shared_ptr<const StallMarks>& highlightMarks() const noexcept {
        return m_highlightMarks;
    }

    [[nodiscard]] const std::optional<SearchQuery>& search() const noexcept { return m_search; }
    void setSearch(std::optional<SearchQuery> query);
    /// Null without a search, after an error and until the first result.
    [[nodiscard]] const std::shared_ptr<const SearchHits>& hits() const noexcept { return m_hits; }
    [[nodiscard]] const QString& searchError() const noexcept { return m_searchError; }
    [[nodiscard]] bool isSearching() const noexcept { return m_searching.isRunning(); }

    [[nodiscard]] const Arrangement& arrangement() const noexcept { return m_arrangement; }
    void setArrangement(Arrangement arrangement);
    /// `change` edits a copy, which is then set.
    void rearrange(const std::function<void(Arrangement&)>& change);
    /// Undoes whatever hides the lane; with `row`, that row of it.
    void unhide(LaneId lane, std::optional<std::uint32_t> row = {});
    /// As unhide(), and scrolls there.
    void reveal(LaneId lane, std::optional<std::uint32_t> row = {});

    [[nodiscard]] const std::vector<Marker>& markers() const noexcept { return m_markers; }
    void setMarkers(std::vector<Marker> markers);

    /// Lanes made of query results; each is a trace of one lane.
    [[nodiscard]] const std::vector<AnalysedPtr>& results() const noexcept { return m_results; }
    void setResults(std::vector<AnalysedPtr> results);

    [[nodiscard]] const DisplayOptions& display() const noexcept { return m_display; }
    void setDisplay(const DisplayOptions& display);
    void setDisplayOption(bool DisplayOptions::*option, bool isOn);

signals:
    void dataChanged();
    void failed(const QString& message);
    void diagnosisChanged();
    void topicChanged();
    void thresholdChanged();
    void rangeChanged();
    void boundsChanged();
    void hoverChanged();
    void selectionChanged();
    void relationsChanged();
    void highlightChanged();
    void searchChanged();
    /// Also when the results change.
    void arrangementChanged();
    void revealRequested(stallview::LaneId lane, std::optional<std::uint32_t> row);
    void markersChanged();
    void displayChanged();

private:
    void startAnalysis();
    void adopt(AnalysedPtr data);
    void markHighlight();
    void runSearch();
    void travel(std::vector<TimeRange>& from, std::vector<TimeRange>& to);

    TracePtr m_newest;
    AnalysedPtr m_data;
    bool m_hasGrown = false;
    std::shared_ptr<const Answers> m_answers;
    std::size_t m_chosenRun = 0;
    std::optional<Topic> m_topic;
    std::optional<Nanos> m_threshold;
    TimeRange m_range{0, 1};
    std::optional<TimeRange> m_bounds;
    std::vector<TimeRange> m_back;
    std::vector<TimeRange> m_forward;
    QElapsedTimer m_sinceGesture;
    std::optional<Nanos> m_hoverTime;
    Selection m_selection;
    Relations m_relations;
    std::optional<std::string> m_highlight;
    std::shared_ptr<const StallMarks> m_highlightMarks;
    std::optional<SearchQuery> m_search;
    std::shared_ptr<const SearchHits> m_hits;
    QString m_searchError;
    Arrangement m_arrangement;
    std::vector<Marker> m_markers;
    std::vector<AnalysedPtr> m_results;
    DisplayOptions m_display;
    BackgroundTask m_analysis;
    BackgroundTask m_highlighting;
    BackgroundTask m_searching;
};

} // namespace stallview
