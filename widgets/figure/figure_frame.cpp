#include "widgets/figure/figure_frame.h"

#include "core/analysis/peaks.h"
#include "widgets/common/qt_text.h"

#include <cmath>

namespace stallview {
namespace {

/// 7.5 pt at least, and more on a page as wide as a slide.
int figureFontSize(double width) {
    return std::clamp(qRound(width / 85), 10, 22);
}

/// Folds a lane's outer frames, and of a lane in focus keeps the rows around what matters.
Track laneTrack(const Trace& trace, const FigureOptions& options, FigureLane lane) {
    constexpr std::uint32_t kRowsAbove = 4;
    constexpr std::uint32_t kRowsBelow = 3;
    Track track{Track::Kind::Lane, lane.expanded, lane.lane};
    std::vector<SliceRef> kept;
    if (options.focus && options.focus->slice)
        kept.push_back(*options.focus->slice);
    else if (options.focus && !options.focus->blamed.empty())
        kept.push_back(options.focus->blamed.front());
    if (options.foldFrames)
        track.firstRow = rowsToFold(trace, track, figureRange(trace, options), kept);
    const bool holdsKept = !kept.empty() && kept.front().lane == lane.lane;
    track.essential = holdsKept || (options.focus && options.focus->lane == lane.lane);
    if (track.essential)
        track.mostRows = kRowsAbove + 1 + kRowsBelow;
    if (holdsKept && kept.front().row > track.firstRow + kRowsAbove)
        track.firstRow = kept.front().row - kRowsAbove;
    const std::vector<Row>& rows = trace.lanes[lane.lane].rows;
    if (holdsKept && lane.expanded && kept.front().row < rows.size() && options.foldFrames) {
        // Rows above the slice that hold none of its callers would be blank.
        const TimeRange own = trace.slice(kept.front()).range();
        const Nanos middle = own.begin + own.length() / 2;
        while (track.firstRow < kept.front().row &&
               rows[track.firstRow].touching({middle, middle}).size() == 0)
            ++track.firstRow;
    }
    // A page does not scroll, so the deep rows that are empty in its range can go.
    auto used = static_cast<std::uint32_t>(rows.size());
    while (used > track.firstRow + 1 &&
           rows[used - 1].touching(figureRange(trace, options)).size() == 0)
        --used;
    track.mostRows = std::min(track.mostRows, used - track.firstRow);
    return track;
}

std::vector<Track> figureTracks(const Trace& trace, const FigureOptions& options) {
    std::vector<FigureLane> lanes = options.lanes.value_or(std::vector<FigureLane>{});
    for (std::size_t group = 0; !options.lanes && group < trace.groups.size(); ++group) {
        for (const LaneId lane : trace.groups[group].lanes)
            lanes.push_back({lane, trace.lanes[lane].kind != LaneKind::Concurrent});
    }
    if (!options.lanes)
        dropCrowdingSummaries(trace, lanes);
    std::erase_if(lanes, [&](FigureLane lane) {
        return trace.lanes[lane.lane].kind == LaneKind::PlotCounter;
    });
    const bool severalGroups = std::ranges::any_of(lanes, [&](FigureLane lane) {
        return trace.lanes[lane.lane].group != trace.lanes[lanes.front().lane].group;
    });
    std::vector<Track> tracks;
    std::optional<GroupId> current;
    for (const FigureLane lane : lanes) {
        const GroupId group = trace.lanes[lane.lane].group;
        if (severalGroups && group != current)
            tracks.push_back({Track::Kind::Group, true, group});
        current = group;
        tracks.push_back(laneTrack(trace, options, lane));
    }
    return options.showLanes ? tracks : std::vector<Track>{};
}

/// The states that the figure's lanes and stack plot show.
unsigned statesShown(const FigureFrame& frame, const std::vector<Track>& tracks, const Job& job) {
    Coverage coverage(PixelGrid(frame.grid.range(), 64));
    for (const Track& track : tracks) {
        if (track.kind != Track::Kind::Lane || frame.options.colourMode == ColourMode::ByName)
            continue;
        job.checkpoint();
        const Lane& lane = frame.data->trace->lanes[track.id];
        if (track.expanded) {
            for (const Row& row : lane.rows)
                coverage.add(row);
        }
        if (!track.expanded || lane.kind == LaneKind::Concurrent) {
            for (const Row& band : frame.data->activity->lanes[track.id].bands)
                coverage.add(band);
        }
    }
    return coverage.usedStates() | (frame.sample ? frame.sample->work.usedStates() : 0);
}

} // namespace

std::size_t dropCrowdingSummaries(const Trace& trace, std::vector<FigureLane>& lanes) {
    constexpr std::size_t kFew = 32;
    const auto isSummary = [&trace](FigureLane shown) {
        const Lane& lane = trace.lanes[shown.lane];
        return lane.kind == LaneKind::Outline && lane.waits.empty() && lane.sliceCount() == 1;
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(lanes, isSummary));
    const std::size_t others = lanes.size() - count;
    return others > 0 && count > std::max(kFew, others) ? std::erase_if(lanes, isSummary) : 0;
}

TimeRange figureRange(const Trace& trace, const FigureOptions& options) {
    if (options.range.length() > 0)
        return options.range;
    const Nanos begin = std::min(trace.start(), trace.extent().begin);
    // A trace with no length gets one second, or its axis would count nanoseconds.
    return {begin, trace.extent().end > begin ? trace.extent().end : begin + kSecond};
}

double naturalFigureHeight(const Trace& trace, const FigureOptions& options, double width) {
    const double em = figureFontSize(width) * 1.15;
    const double mostForLanes = std::max(0.8 * width, 30 * em);
    const std::vector<Track> tracks = figureTracks(trace, options);
    const auto linesWith = [&](std::size_t deepest) {
        double sum = 0;
        for (const Track& track : tracks) {
            if (track.kind == Track::Kind::Group) {
                sum += 1.3;
                continue;
            }
            const Lane& lane = trace.lanes[track.id];
            const std::size_t shown = track.shownRows(lane);
            const auto rows = static_cast<double>(shown > deepest && !track.essential ? 0 : shown);
            sum += 0.7 + 1.2 * (lane.kind == LaneKind::Concurrent ? rows + 1.6
                                : lane.isSeries()                 ? 1.5
                                                                  : std::max(1.0, rows));
        }
        return sum;
    };
    double lines = linesWith(SIZE_MAX);
    // Around a focus rows keep their names, so deep lanes that do not fit close and need no room.
    for (std::size_t deepest = 16; options.focus && deepest >= 4 && lines * em > mostForLanes;
         deepest /= 2)
        lines = linesWith(deepest);
    const double stack = !options.showStack ? 0 : options.showLanes ? 8 : 20;
    const double legend = !options.showLegend ? 0 : width < 500 ? 5 : 2.5;
    const double caption =
        std::ceil(static_cast<double>(options.caption.size()) * 0.43 * em / width) +
        (options.focus ? 2 : 0);
    const double rest = (4 + stack + legend + caption + (options.title.isEmpty() ? 0 : 2)) * em;
    return std::round(std::max(rest + std::min(lines * em, mostForLanes), 10 * em));
}

Scene FigureFrame::scene() const {
    return {*data,
            theme,
            grid,
            options.colourMode,
            options.showStalls,
            {.stalls = highlighted ? &*highlighted : nullptr}};
}

FigureFrame::FigureFrame(AnalysedPtr analysed, FigureOptions chosen, const Page& page,
                         const Job& job)
    : data(std::move(analysed)), options(std::move(chosen)),
      theme(Theme::make(false, options.palette)),
      font(figureFont(figureFontSize(page.size.width()))),
      titleFont(figureFont(font.pixelSize() * 5 / 4)),
      sliceFont(figureFont(std::max(10, font.pixelSize() * 4 / 5))), scale(page.scale()),
      pageSize(page.size) {
    const Trace& trace = *data->trace;
    theme.text = Qt::black;
    titleFont.setBold(true);
    const QFontMetricsF metrics(font);
    const double em = metrics.height();
    const double width = page.size.width();
    const auto snapped = [this](double length) { return std::round(length * scale) / scale; };

    const std::vector<Track> tracks = figureTracks(trace, options);
    options.showLanes = !tracks.empty();
    options.showStack = options.showStack || !options.showLanes;
    double labels = options.showStack ? 1.4 * em + metrics.horizontalAdvance("0.00") : em;
    for (std::size_t i = 0; i < tracks.size(); i += tracks.size() / 500 + 1) {
        if (tracks[i].kind == Track::Kind::Lane)
            labels = std::max(labels, std::min(0.24 * width, metrics.horizontalAdvance(displayName(
                                                                 trace.lanes[tracks[i].id].name)) +
                                                                 1));
    }
    const double left = snapped(kMargin + labels + 2 * kTickLength);
    const bool secondAxis = options.showStack && !data->plotCounters.empty();
    const double right =
        width - kMargin - (secondAxis ? 1.6 * em + metrics.horizontalAdvance("00000") : 0.8 * em);
    grid = PixelGrid(figureRange(trace, options), qRound((right - left) * scale));
    const double plotWidth = grid.width() / scale;
    ticks = timeTicks(grid.range(), plotWidth / (7 * em),
                      {.origin = trace.start(), .unit = options.axisUnit});
    if (options.showStack)
        sample = StackSample::of(*data, grid, job);
    if (sample && options.showPeaks)
        sample->peaks = peakActivity(trace, *data->activity, grid, job);
    if (const auto name = options.highlight ? trace.strings.find(*options.highlight) : std::nullopt)
        highlighted = markStalls(trace, *data->stalls, name, job);

    double top = kMargin;
    if (!options.title.isEmpty()) {
        title = QRectF(kMargin, top, width - 2 * kMargin, 1.3 * em);
        top = title.bottom() + 0.4 * em;
    }
    if (options.showLegend) {
        const bool stalls =
            options.showStalls && data->marks.anywhere.touching(grid.range()).size() > 0;
        legend.emplace(*data, theme, statesShown(*this, tracks, job), stalls, options.showStack);
        if (options.colourMode == ColourMode::ByState && options.showLanes)
            legend->addKernelKinds(trace);
        if (sample && options.showPeaks)
            legend->add({"most at once", peakColour(theme)});
        // Beside the lanes' labels if it fits on one line there.
        const double from = legend->height(metrics, right - left) <= em + 1 ? left : kMargin;
        legendArea = QRectF(from, top, width - kMargin - from,
                            legend->height(metrics, width - kMargin - from));
        top = legendArea.bottom() + 0.6 * em;
    }
    if (std::ranges::any_of(options.markers,
                            [](const Marker& marker) { return !marker.note.empty(); }))
        top += 1.1 * em;
    // The labels of the focus may stand over the first lane and under the last.
    const double forLabel = options.focus && options.showLanes ? 0.8 * em : 0;
    top = snapped(top + (options.showLanes ? forLabel : em / 2));

    double bottom = page.size.height() - kMargin;
    if (const QString repeat = options.title + ". "; options.caption.startsWith(repeat))
        options.caption.remove(0, repeat.size());
    if (!options.caption.isEmpty()) {
        const QRectF column(kMargin, 0, width - 2 * kMargin, page.size.height());
        const double height = metrics.boundingRect(column, kCaptionFlags, options.caption).height();
        // On a page too small for both, the plot comes first.
        if (height < page.size.height() / 2) {
            caption = QRectF(kMargin, bottom - height, column.width(), height);
            bottom = caption.top() - 0.3 * em;
        }
    }
    bottom -= 2.3 * em + kTickLength;
    const double room = std::max(2.0, bottom - top);
    if (options.showLanes) {
        const double gap = options.showStack ? em + forLabel / 2 : 0;
        const double forLanes = room - gap - (options.showStack ? std::min(7 * em, room / 4) : 0);
        const TrackMetrics most{qRound(3 * em * scale), qRound(1.3 * em * scale),
                                std::max(1, qRound(scale * 0.6))};
        layout = TrackLayout::squeezed(*data, tracks, most,
                                       std::max(1, static_cast<int>(forLanes * scale)));
        lanes = QRectF(left, top, plotWidth, layout.height() / scale);
        top = snapped(lanes.bottom() + gap);
    }
    if (options.showStack) {
        stack = QRectF(left, top, plotWidth, snapped(std::max(1.0, bottom - top)));
        stackAxis = stackScale(scene(), *sample,
                               std::clamp(static_cast<int>(stack.height() / (1.5 * em)), 1, 8));
    }
}

} // namespace stallview
