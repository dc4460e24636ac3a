#include "widgets/timeline/lane_hit.h"

#include "core/analysis/slice_relations.h"

namespace stallview {
namespace {

std::size_t longestIn(const Row& row, IndexRange range) {
    std::size_t best = range.first;
    Nanos longest = -1;
    for (std::size_t index = range.first; index < range.last;) {
        const std::size_t blockEnd =
            std::min(range.last, (index / Block::kCapacity + 1) * Block::kCapacity);
        for (; index < blockEnd && row.blocks()[index / Block::kCapacity]->longest() > longest;
             ++index) {
            if (row.duration(index) > longest) {
                longest = row.duration(index);
                best = index;
            }
        }
        index = blockEnd;
    }
    return best;
}

/// The slices in the pixel, or if there are none, those `near` it.
IndexRange slicesUnder(const Row& row, TimeRange pixel, TimeRange near) {
    const std::size_t first = row.firstEndingAfter(pixel.begin);
    const IndexRange under{first, std::max(first, row.firstStartingFrom(pixel.end))};
    return under.size() > 0 ? under : row.touching(near);
}

void hitRow(LaneHit& hit, const Row& row, LaneId lane, std::uint32_t number, TimeRange pixel,
            TimeRange near) {
    const IndexRange found = slicesUnder(row, pixel, near);
    hit.merged = found.size();
    if (hit.merged > 0)
        hit.slice = SliceRef{lane, number, static_cast<std::uint32_t>(longestIn(row, found))};
}

/// A band's segment stands for the slice of the same label that runs at that time.
void hitBand(LaneHit& hit, const AnalysedTrace& data, LaneId lane, TimeRange pixel,
             TimeRange near) {
    const Row* band = bandRow(data, lane);
    const IndexRange found = band != nullptr ? slicesUnder(*band, pixel, near) : IndexRange{};
    if (found.size() == 0)
        return;
    const Slice segment = band->at(longestIn(*band, found));
    hit.merged = found.size();
    for (const SliceRef ref : slicesAt(
             *data.trace, lane, std::max(segment.start, std::min(hit.time, segment.end() - 1)))) {
        if (!hit.slice && data.trace->row(ref).label(ref.index) == segment.label)
            hit.slice = ref;
    }
}

/// A band leaves idle time blank. A reader may have put an estimated span there to explain it.
void hitIdleSpan(LaneHit& hit, const Trace& trace, LaneId lane) {
    for (const SliceRef ref : slicesAt(trace, lane, hit.time)) {
        const LabelId label = trace.row(ref).label(ref.index);
        if (trace.state(label).role == StateRole::Span && trace.labels[label].has(Label::Estimated))
            hit.slice = ref;
    }
}

} // namespace

Selection LaneHit::selection() const {
    if (stall)
        return *stall;
    return slice && track->kind == Track::Kind::Lane ? Selection(*slice) : Selection();
}

LaneHit hitTest(const ViewState& state, const LaneViewport& viewport, const PixelGrid& grid,
                double x, int y, double reach) {
    const PlacedTrack* placed = viewport.trackAt(y);
    if (placed == nullptr)
        return {};
    const AnalysedTrace& data = *state.data();
    const Track& track = placed->track;
    LaneHit hit{.track = track, .time = grid.timeAt(x)};
    if (x < 0 || track.kind == Track::Kind::Group)
        return hit;
    // Zoomed in past nanoseconds, the nearest one may be in the next slice.
    const Nanos from = hit.time - (grid.x(hit.time) > x + 1 ? 1 : 0);
    const TimeRange pixel{from,
                          std::max(from + 1, grid.nanosPerPixel() > 1 ? grid.timeAt(x + 1) : from)};
    const TimeRange near{grid.timeAt(x - reach), grid.timeAt(x + reach)};
    const LaneParts parts = partsOf(data, track, placed->metrics);
    y -= track.top;
    const auto row = static_cast<std::uint32_t>(parts.rowAt(y));
    const Lane& lane = track.kind == Track::Kind::Result
                           ? state.results()[track.id]->trace->lanes.front()
                           : data.trace->lanes[track.id];
    const LaneId id = track.kind == Track::Kind::Result ? 0 : track.id;
    if (parts.rows.holds(y) && row < lane.rows.size())
        hitRow(hit, lane.rows[row], id, row, pixel, near);
    if (track.kind == Track::Kind::Result || lane.isSeries())
        return hit;
    if (parts.instants.holds(y))
        hitRow(hit, lane.instants, id, kInstantRow, near, near);
    else if (parts.band.holds(y))
        hitBand(hit, data, id, pixel, near);

    std::optional<std::uint32_t> index =
        longestStallIn(*data.stalls, data.marks.lanes[id], {pixel.begin, pixel.end - 1});
    const bool onStall = index.has_value();
    if (!index)
        index = longestStallIn(*data.stalls, data.marks.lanes[id], near);
    if (!index) {
        if (!hit.slice && parts.band.holds(y))
            hitIdleSpan(hit, *data.trace, id);
        return hit;
    }
    const Stall& stall = data.stalls->stalls[*index];
    const std::optional<Slice> slice =
        hit.slice ? std::optional(rowOrInstants(*data.trace, *hit.slice).at(hit.slice->index))
                  : std::nullopt;
    const bool sliceIsTheStall =
        slice && slice->range() == stall.range() && slice->id == stall.slice;
    const bool sliceOnlyNear =
        slice && onStall && !slice->range().touches(pixel) && hit.slice->row != kInstantRow;
    if (!slice || sliceIsTheStall || sliceOnlyNear || placed->metrics.packed())
        hit.stall = stall;
    return hit;
}

} // namespace stallview
