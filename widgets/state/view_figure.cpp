#include "widgets/state/view_figure.h"

#include "core/base/units.h"
#include "core/formats/answers.h"
#include "core/import/producers/short_name.h"
#include "widgets/common/qt_text.h"
#include "widgets/figure/figure_frame.h"
#include "widgets/state/findings.h"
#include "widgets/state/navigation.h"
#include <fmt/format.h>
#include <numeric>

namespace stallview {

namespace {

QString sliceCallout(const Trace& trace, SliceRef ref, std::string_view lead) {
    const Slice slice = trace.slice(ref);
    return displayName(fmt::format("{}{}, {}", lead, shortName(trace.name(slice.label)),
                                   formatDuration(slice.duration)));
}

std::optional<FigureFocus> focusOf(const Trace& trace, const Selection& selection) {
    if (const auto* stall = std::get_if<Stall>(&selection)) {
        return FigureFocus{
            stall->range(),
            stall->lane,
            {},
            displayName(fmt::format(
                "{} {}: {}", trace.isUnfinished(stall->label) ? "Still stalled after" : "Stalled",
                formatDuration(stall->duration), shortName(trace.name(stall->label))))};
    }
    if (const std::optional<SliceRef> ref = lastingSliceOf(trace, selection))
        return FigureFocus{trace.slice(*ref).range(), ref->lane, ref,
                           sliceCallout(trace, *ref, "")};
    const auto* area = std::get_if<Area>(&selection);
    if (area == nullptr || !area->isExample)
        return {};
    return FigureFocus{area->range,
                       area->lanes.size() == 1 ? std::optional(area->lanes.front()) : std::nullopt,
                       {},
                       toQt(formatDuration(area->range.length()))};
}

bool showsAnything(const AnalysedTrace& data, LaneId id, TimeRange range) {
    const Lane& lane = data.trace->lanes[id];
    const auto isInRange = [range](const Row& row) { return row.touching(range).size() > 0; };
    if (lane.kind == LaneKind::Counter)
        return lane.counter.firstAfter(range.begin) != lane.counter.firstAfter(range.end);
    return lane.isSeries() || lane.kind == LaneKind::Concurrent || isInRange(lane.instants) ||
           isInRange(data.marks.lanes[id].covered) || std::ranges::any_of(lane.rows, isInRange);
}

void keepLanesNear(std::vector<FigureLane>& lanes, const std::vector<LaneId>& wanted) {
    constexpr std::ptrdiff_t kNeighbours = 6;
    constexpr std::size_t kMostLegible = 32;
    if (lanes.size() <= kMostLegible || wanted.empty())
        return;
    std::vector<std::ptrdiff_t> places;
    places.reserve(wanted.size());
    for (const LaneId lane : wanted)
        places.push_back(std::ranges::find(lanes, lane, &FigureLane::lane) - lanes.begin());
    std::vector<FigureLane> kept;
    for (std::ptrdiff_t place = 0; place < std::ssize(lanes); ++place) {
        if (std::ranges::any_of(places, [place](std::ptrdiff_t other) {
                return std::abs(place - other) <= kNeighbours;
            }))
            kept.push_back(lanes[place]);
    }
    lanes = std::move(kept);
}

std::vector<SliceRef> blamedFor(const AnalysedTrace& data, const Selection& selection,
                                const Job& job) {
    const auto* stall = std::get_if<Stall>(&selection);
    const auto explainer = stall != nullptr ? explainerOf(data.trace, job) : nullptr;
    return explainer ? explainer->explain(*stall, Explainer::Detail::Full).blamed
                     : std::vector<SliceRef>{};
}

/// Puts first the call that a finding blames for the stall at its link. The stall's own explanation
/// leads with what the host did after that call.
std::vector<SliceRef> withCallFirst(std::vector<SliceRef> blamed, const Trace& trace,
                                    const Selection& selection, const std::optional<Link>& link) {
    const auto* stall = std::get_if<Stall>(&selection);
    if (stall == nullptr || !link || !link->range || link->lane != stall->lane ||
        stall->range().overlap(*link->range) == 0)
        return blamed;
    if (const std::optional<SliceRef> call = trace.findSlice(link->slice)) {
        std::erase(blamed, *call);
        blamed.insert(blamed.begin(), *call);
    }
    return blamed;
}

/// Labels an outlined range with the finding, since it has no stall or slice to name it.
void nameAreaAfter(FigureOptions& options, const AnalysedTrace& data, const Selection& selection,
                   const std::string& title) {
    if (!options.focus || title.empty() || !std::holds_alternative<Area>(selection))
        return;
    FigureFocus& focus = *options.focus;
    bool isIdle = false;
    if (focus.lane && !data.activity->lanes[*focus.lane].bands.empty()) {
        const auto busy = timeInStates(data.activity->lanes[*focus.lane].bands[0], focus.range);
        isIdle = std::accumulate(busy.begin(), busy.end(), Nanos{0}) < focus.range.length() / 20;
    }
    focus.label = toQt((isIdle ? "Idle for " : "") + formatDuration(focus.range.length()));
    focus.subject = displayName(title);
}

/// Whether each label is the finding's first culprit, alone or after a word such as "write".
std::vector<bool> labelsOfCulprit(const Trace& trace, const Finding& finding) {
    const std::string first = finding.name.substr(0, finding.name.find(", "));
    const std::string ending = ' ' + first;
    std::vector<bool> matches(trace.labels.size());
    for (std::size_t label = 0; label < matches.size(); ++label) {
        const std::string_view name = trace.strings[trace.labels[label].name];
        matches[label] = name == finding.name || name == first ||
                         (first.starts_with('/') && name.ends_with(ending));
    }
    return matches;
}

/// From the culprit's first slice to its last, on the lane where they take longest.
Selection areaOfCulprit(const AnalysedTrace& data, const Finding& finding, const Job& job) {
    // Another run may have slices of the same name.
    if (finding.name.empty() || runsOf(data.trace).size() > 1)
        return {};
    const Trace& trace = *data.trace;
    const std::vector<bool> matches = labelsOfCulprit(trace, finding);
    Selection best;
    if (std::find(matches.begin(), matches.end(), true) == matches.end())
        return best;
    Nanos most = 0;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        if (isMinorLane(trace.lanes[id]))
            continue;
        Nanos total = 0;
        TimeRange extent;
        for (const Row& row : trace.lanes[id].rows) {
            job.checkpoint();
            for (std::size_t index = 0; index < row.size(); ++index) {
                if (!matches[row.label(index)])
                    continue;
                const TimeRange own{row.start(index), row.end(index)};
                extent = total == 0 ? own : extent.united(own);
                total = saturatingAdd(total, own.length());
            }
        }
        if (total > most) {
            most = total;
            best = Area{extent, {id}, true};
        }
    }
    return best;
}

const Finding* findingOfView(const ViewState& state) {
    if (!state.topic() || state.diagnosis() == nullptr)
        return nullptr;
    const std::vector<Finding>& findings = state.diagnosis()->findings;
    const auto chosen = std::ranges::find(findings, state.topic()->title, &Finding::title);
    return chosen == findings.end() ? nullptr : &*chosen;
}

bool showExample(FigureOptions& options, const AnalysedTrace& data, const Selection& example,
                 const Finding& finding, bool trimLanes, const Job& job) {
    const std::optional<TimeRange> range = rangeOf(*data.trace, example);
    if (!range)
        return false;
    const TimeRange whole = figureRange(*data.trace, {});
    const std::vector<SliceRef> blamed =
        withCallFirst(blamedFor(data, example, job), *data.trace, example, finding.link);
    options.range = withContext(*range, whole);
    if (!blamed.empty())
        options.range = rangeWithCause(options.range, data.trace->slice(blamed.front()).range());
    options.range = options.range.clipped(whole);
    if (!options.lanes)
        options.lanes = figureLanes(data, {});
    focusFigure(options, data, example, blamed, trimLanes);
    nameAreaAfter(options, data, example, finding.title);
    return true;
}

} // namespace

void explainInFigure(FigureOptions& options, const AnalysedTrace& data, const Selection& selection,
                     bool trimLanes, const Job& job) {
    focusFigure(options, data, selection, blamedFor(data, selection, job), trimLanes);
}

bool showFindingInFigure(FigureOptions& options, const AnalysedTrace& data, const Finding& finding,
                         bool trimLanes, const Job& job) {
    const auto show = [&](const Selection& example) {
        return showExample(options, data, example, finding, trimLanes, job);
    };
    // Of a finding about many calls, a single stall says less than the stretch of them all.
    if (finding.link && !finding.link->panel.empty())
        return show(areaOfCulprit(data, finding, job)) || show(exampleOf(data, finding));
    return show(exampleOf(data, finding)) || show(areaOfCulprit(data, finding, job));
}

void focusFigure(FigureOptions& options, const AnalysedTrace& data, const Selection& selection,
                 const std::vector<SliceRef>& blamed, bool trimLanes) {
    const Trace& trace = *data.trace;
    options.focus = focusOf(trace, selection);
    if (!options.focus)
        return;
    std::vector<LaneId> wanted;
    if (options.focus->lane)
        wanted.push_back(*options.focus->lane);
    if (const auto* stall = std::get_if<Stall>(&selection)) {
        options.highlight = trace.name(stall->label);
        options.focus->blamed = blamed;
        if (!blamed.empty()) {
            options.focus->causeLabel = sliceCallout(trace, blamed.front(), "Points to ");
            wanted.push_back(blamed.front().lane);
        }
    }
    if (!options.lanes || !trimLanes)
        return;
    std::erase_if(*options.lanes, [&](FigureLane lane) {
        return std::ranges::find(wanted, lane.lane) == wanted.end() &&
               (isMinorLane(trace.lanes[lane.lane]) ||
                !showsAnything(data, lane.lane, figureRange(trace, options)));
    });
    keepLanesNear(*options.lanes, wanted);
}

std::vector<FigureLane> figureLanes(const AnalysedTrace& data, const Arrangement& arrangement) {
    std::vector<Track> tracks = pinnedTracks(*data.trace, arrangement);
    // A figure has no summary strips, so a closed group shows its lanes, each on one band.
    Arrangement opened = arrangement;
    opened.groupExpanded.clear();
    opened.allGroupsExpanded = true;
    for (Track track : scrollingTracks(data, opened)) {
        if (track.kind != Track::Kind::Lane)
            continue;
        track.expanded = track.expanded && arrangement.isGroupExpanded(
                                               *data.trace, data.trace->lanes[track.id].group);
        tracks.push_back(track);
    }
    std::vector<FigureLane> lanes;
    lanes.reserve(tracks.size());
    for (const Track& track : tracks)
        lanes.push_back({track.id, track.expanded});
    return lanes;
}

FigureOptions figureOfView(const ViewState& state, bool withSelection) {
    const DisplayOptions& display = state.display();
    std::vector<FigureLane> lanes = figureLanes(*state.data(), state.arrangement());
    if (state.arrangement().filter.empty())
        dropCrowdingSummaries(state.trace(), lanes);
    FigureOptions options{.range = state.range(),
                          .threshold = state.data()->stalls->threshold,
                          .lanes = std::move(lanes),
                          .showLanes = display.showLanes,
                          .showStack = display.showStack,
                          .showOffloaded = display.showOffloaded,
                          .palette = CurrentTheme::get().palette,
                          .colourMode = display.colourMode,
                          .markers = state.markers(),
                          .foldFrames = state.arrangement().foldFrames};
    if (state.diagnosis() != nullptr)
        options.caption = displayName(state.diagnosis()->verdict);
    if (withSelection) {
        const std::string title = state.topic().value_or(Topic{}).title;
        const Finding* finding = findingOfView(state);
        // A finding that has led to a table leaves nothing selected.
        const Selection subject = finding != nullptr && isNothing(state.selection())
                                      ? areaOfCulprit(*state.data(), *finding, {})
                                      : state.selection();
        std::vector<SliceRef> blamed = state.relations().blamed;
        if (finding != nullptr && finding->link)
            blamed = withCallFirst(std::move(blamed), state.trace(), subject,
                                   currentLink(state, *finding->link));
        options.title = displayName(title);
        options.highlight = state.highlight();
        focusFigure(options, *state.data(), subject, blamed, state.arrangement().filter.empty());
        nameAreaAfter(options, *state.data(), subject, title);
    }
    return options;
}

} // namespace stallview
