#include "widgets/paint/track_painter.h"

#include "core/import/producers/short_name.h"
#include "widgets/paint/series_painter.h"
#include "widgets/paint/stack_painter.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace stallview {
namespace {

IndexRange rowsInView(const LaneParts& parts, LaneParts::Part visible) {
    return {parts.rowAt(visible.top), parts.rowAt(visible.bottom() + parts.rowPitch - 1)};
}

/// The innermost two frames under `outer` that run for most of `range`, judged by samples.
std::string usualCallees(const Trace& trace, const Lane& lane, LabelId outer, TimeRange range) {
    constexpr std::size_t kSamples = 32;
    // Steps of this share of the range do not fall in with the period of a loop.
    constexpr double kGoldenStep = 0.6180339887;
    constexpr std::size_t kMostRows = 128;
    std::array<Nanos, kSamples> times{};
    for (std::size_t sample = 0; sample < kSamples; ++sample) {
        const double share = std::fmod(static_cast<double>(sample + 1) * kGoldenStep, 1.0);
        times[sample] =
            range.begin + static_cast<Nanos>(share * static_cast<double>(range.length()));
    }
    std::vector<StringId> path;
    std::vector<StringId> names;
    for (const Row& row : std::span(lane.rows).first(std::min(kMostRows, lane.rows.size()))) {
        names.clear();
        std::size_t misses = 0;
        for (std::size_t sample = 0; sample < kSamples && misses < kSamples / 2; ++sample) {
            const std::size_t index = row.firstEndingAfter(times[sample]);
            if (index < row.size() && row.start(index) <= times[sample])
                names.push_back(trace.labels[row.label(index)].name);
            else
                ++misses;
        }
        // A row may be nearly empty between two that are full, so this one does not end the search.
        if (names.size() <= kSamples / 2)
            continue;
        std::sort(names.begin(), names.end());
        const StringId usual = names[names.size() / 2];
        if (std::ranges::count(names, usual) > static_cast<int>(kSamples / 2) &&
            (!path.empty() || usual == trace.labels[outer].name))
            path.push_back(usual);
    }
    std::string text;
    for (std::size_t i = std::max<std::size_t>(path.size(), 3) - 2; i < path.size(); ++i)
        text.append(text.empty() ? ", mostly in " : " › ")
            .append(shortName(trace.strings[path[i]]));
    return text;
}

/// A closed call stack has its outermost frame's name, which says little. This adds where the time
/// goes, after the name of each segment that has room.
void paintCallees(Canvas& canvas, const Scene& scene, const RowPainter& painter, const Lane& lane,
                  const Row& band, LaneParts::Part where) {
    const Trace& trace = *scene.data.trace;
    const int leastWidth = canvas.pixels(300);
    const int unit = canvas.pixels(1);
    for (int x = leastWidth / 2; x < scene.grid.width(); x += leastWidth) {
        const std::size_t index = band.firstEndingAfter(scene.grid.timeAt(x));
        if (index == band.size())
            return;
        const TimeRange shown =
            TimeRange{band.start(index), band.end(index)}.clipped(scene.grid.range());
        const auto [left, right] = painter.columnsOf(shown);
        if (right - left < leastWidth)
            continue;
        x = std::max(x, right - leastWidth / 2);
        const LabelId label = band.label(index);
        QRect room(left + 3 * unit, where.top, right - left - 5 * unit, where.height);
        room.setLeft(room.left() + canvas.textWidth(shortName(trace.name(label)), room.width()));
        if (room.width() < leastWidth / 2)
            continue;
        if (const std::string text = usualCallees(trace, lane, label, shown); !text.empty())
            canvas.text(room, text, painter.colours().of(band.state(index), label).text);
    }
}

} // namespace

TrackPainter::TrackPainter(Canvas& canvas, const Scene& scene, TrackMetrics metrics)
    : m_canvas(canvas), m_scene(scene), m_metrics(metrics), m_rows(canvas, scene),
      m_stalls(canvas, scene), m_sum(scene.grid) {}

void TrackPainter::paint(const Track& track, int top, Part visible) {
    if (track.kind == Track::Kind::Group) {
        paintGroup(track, {top, track.height});
        return;
    }
    LaneParts parts = partsOf(m_scene.data, track, m_metrics);
    for (Part* part : {&parts.rail, &parts.instants, &parts.upperBands, &parts.band, &parts.rows})
        part->top += top;
    if (track.kind == Track::Kind::Result)
        paintResult(*m_scene.results[track.id], parts, visible);
    else if (const Lane& lane = m_scene.data.trace->lanes[track.id]; lane.isSeries())
        paintSeriesLane(lane, parts.band);
    else
        paintLane(track.id, parts, visible);
}

void TrackPainter::paintGroup(const Track& track, Part where) {
    const Theme& theme = m_scene.theme;
    m_canvas.fill(QRect(0, where.top, m_canvas.width(), where.height), theme.raised.rgb());
    if (track.expanded)
        return;
    const int margin = m_canvas.pixels(2);
    const Part rail{where.top + margin, m_canvas.pixels(3)};
    m_sum.clear();
    m_scene.data.activity->groups[track.id].addRoughlyTo(m_sum);
    const int top = rail.bottom() + m_metrics.hairline;
    paintLayers(m_canvas, m_sum, m_rows.colours(), {top, where.bottom() - margin - top},
                std::max(1.0, std::ceil(highestColumn(m_sum) * 0.995)));
    m_stalls.paintRail(
        [&](const StallMarks& marks) -> const Row& { return marks.groups[track.id]; }, rail);
}

void TrackPainter::paintLane(LaneId id, const LaneParts& parts, Part visible) {
    const Lane& lane = m_scene.data.trace->lanes[id];
    m_rows.setTellsKernelsApart(lane.role == LaneRole::Device);
    const SearchHits* hits = m_scene.emphasis.hits;
    const auto hitsOf = [&](std::uint32_t row) {
        return hits != nullptr ? hits->ofRow(id, row) : nullptr;
    };
    const StallMarks::OfLane& marks = m_scene.data.marks.lanes[id];
    const bool stalls = m_scene.showStalls && !marks.stalls.empty();
    // Hatching all of a deep lane would drown its thin slices.
    const std::size_t hatchedRows =
        std::min<std::size_t>(parts.rowCount(), parts.band.height > 0 ? 0 : 2);
    const std::size_t lastHatched = parts.firstRow + hatchedRows - 1;
    const int hatchBottom = hatchedRows > 0 ? parts.row(lastHatched).bottom() : parts.band.bottom();
    if (stalls && !m_metrics.packed())
        m_stalls.paintBehind(id, {parts.body().top, hatchBottom - parts.body().top});
    if (parts.instants.height > 0)
        m_rows.paintInstants(lane.instants, parts.instants, hitsOf(kInstantRow));
    if (parts.band.height > 0)
        paintBands(id, parts);

    std::function<bool(const Slice&)> isStall;
    if (stalls) {
        isStall = [&](const Slice& slice) {
            const std::vector<Stall>& all = m_scene.data.stalls->stalls;
            const auto found = std::ranges::partition_point(
                marks.stalls, [&](std::uint32_t index) { return all[index].start < slice.start; });
            return found != marks.stalls.end() && all[*found].range() == slice.range() &&
                   m_scene.data.trace->state(slice.label).role != StateRole::Span;
        };
    }
    const IndexRange rows = rowsInView(parts, visible);
    for (auto row = static_cast<std::uint32_t>(rows.first); row < rows.last; ++row)
        m_rows.paintSlices(lane.rows[row], parts.row(row), hitsOf(row), false, isStall);
    if (!stalls)
        return;

    if (parts.band.height > 0)
        m_stalls.paintNames(id, parts.band, bandRow(m_scene.data, id));
    else if (hatchedRows > 0)
        m_stalls.paintNames(id, parts.row(lastHatched), &lane.rows[lastHatched]);
    if (m_metrics.packed())
        m_stalls.paintOverBand(id, parts.band.height > 0 ? parts.band : parts.row(parts.firstRow));
    else
        m_stalls.paintRail(
            [id](const StallMarks& all) -> const Row& { return all.lanes[id].covered; },
            parts.rail);
}

void TrackPainter::paintBands(LaneId id, const LaneParts& parts) {
    const Row* band = bandRow(m_scene.data, id);
    if (band == nullptr)
        return;
    m_rows.paintSlices(*band, parts.band, nullptr, true);
    if (const Lane& lane = m_scene.data.trace->lanes[id];
        lane.kind == LaneKind::Nested && lane.role != LaneRole::Device && lane.rows.size() > 2 &&
        parts.rows.height == 0 && parts.band.height >= m_canvas.leastTextHeight() &&
        m_scene.emphasis.hits == nullptr)
        paintCallees(m_canvas, m_scene, m_rows, lane, *band, parts.band);
    if (const SearchHits* hits = m_scene.emphasis.hits; hits != nullptr && parts.rows.height == 0)
        m_rows.markHits(id, *hits, parts.band);

    const std::vector<Row>& bands = m_scene.data.activity->lanes[id].bands;
    if (parts.upperBands.height == 0 || bands.size() < 2 || m_scene.emphasis.onlyHits)
        return;
    m_sum.clear();
    for (const Row& upper : std::span(bands).subspan(1))
        m_sum.add(upper);
    // One more running has to show, so a very busy stream is cut off at the top.
    const std::size_t levels =
        std::min<std::size_t>(m_scene.data.activity->mostBands - 1,
                              std::max(1, parts.upperBands.height / m_canvas.pixels(1.5)));
    paintLayers(m_canvas, m_sum, m_rows.colours(), parts.upperBands, static_cast<double>(levels));
}

void TrackPainter::paintSeriesLane(const Lane& lane, Part where) {
    const Theme& theme = m_scene.theme;
    const ValueRange scale = scaleOf(lane.counter);
    if (lane.kind == LaneKind::Heat || m_metrics.packed()) {
        paintHeat(m_canvas, m_scene, lane.counter, where,
                  lane.kind == LaneKind::Heat ? m_scene.data.hottest[lane.group] : scale.high);
        return;
    }
    const QRgb line = theme.colour(Hue::Violet).rgb();
    paintSeries(m_canvas, m_scene, lane.counter, where, scale, line,
                mixed(theme.background.rgb(), line, 0.2));
    const QRect corner(m_canvas.pixels(4), where.top + m_metrics.hairline, m_canvas.pixels(160),
                       m_metrics.row);
    m_canvas.text(corner, "max " + seriesValueText(scale.high, lane.unit), theme.mutedText.rgb());
}

void TrackPainter::paintResult(const AnalysedTrace& result, const LaneParts& parts, Part visible) {
    const Scene own{result, m_scene.theme, m_scene.grid, ColourMode::ByName};
    RowPainter painter(m_canvas, own);
    const std::vector<Row>& rows = result.trace->lanes.front().rows;
    const IndexRange shown = rowsInView(parts, visible);
    for (std::size_t row = shown.first; row < std::min(shown.last, rows.size()); ++row)
        painter.paintSlices(rows[row], parts.row(row), nullptr, false);
}

} // namespace stallview
