#include "core/analysis/dependencies.h"

namespace stallview {
namespace {

std::vector<SliceRef> otherEnds(const std::vector<Flow>& sorted, SliceId id, SliceId Flow::*known,
                                SliceId Flow::*other,
                                const std::optional<SliceDirectory>& directory) {
    std::vector<SliceRef> ends;
    for (auto flow = std::partition_point(sorted.begin(), sorted.end(),
                                          [&](const Flow& f) { return f.*known < id; });
         flow != sorted.end() && (*flow).*known == id; ++flow) {
        if (const std::optional<SliceRef> end = directory->find((*flow).*other))
            ends.push_back(*end);
    }
    return ends;
}

/// A slice that another had to wait for, and the time at which it let go.
struct Predecessor {
    Dependencies::Step step;
    Nanos released = 0;
};

/// What the lane last did before `ref`: the slice that ended last, or else the enclosing one, if
/// that began later. Spans only mark time, so they hold nothing up.
std::optional<Predecessor> earlierOnLane(const Trace& trace, SliceRef ref) {
    const Nanos start = trace.row(ref).start(ref.index);
    std::optional<Predecessor> best;
    const std::vector<Row>& rows = trace.lanes[ref.lane].rows;
    for (std::uint32_t number = 0; number < rows.size(); ++number) {
        const Row& row = rows[number];
        const std::size_t after =
            std::min(row.firstEndingAfter(start), row.firstStartingFrom(start));
        if (after > 0 && trace.state(row.label(after - 1)).role != StateRole::Span &&
            (!best || row.end(after - 1) > best->released))
            best = Predecessor{{{ref.lane, number, static_cast<std::uint32_t>(after - 1)}},
                               row.end(after - 1)};
    }
    const std::optional<SliceRef> parent = trace.parent(ref);
    if (parent && trace.state(trace.slice(*parent).label).role != StateRole::Span &&
        (!best || trace.slice(*parent).start >= best->released))
        best = Predecessor{{*parent}, trace.slice(*parent).start};
    return best;
}

} // namespace

Dependencies::Dependencies(TracePtr trace, const Job& job)
    : m_trace(std::move(trace)), m_byFrom(m_trace->findFlows()), m_byTo(m_byFrom) {
    std::stable_sort(m_byTo.begin(), m_byTo.end(), [](Flow a, Flow b) { return a.to < b.to; });
    if (!empty())
        m_directory.emplace(*m_trace, job);
}

std::vector<SliceRef> Dependencies::sourcesOf(SliceId id) const {
    return otherEnds(m_byTo, id, &Flow::to, &Flow::from, m_directory);
}

std::vector<SliceRef> Dependencies::targetsOf(SliceId id) const {
    return otherEnds(m_byFrom, id, &Flow::from, &Flow::to, m_directory);
}

std::vector<Dependencies::Step> Dependencies::criticalPath(SliceRef target, std::size_t limit,
                                                           const Job& job) const {
    std::vector<Step> path{{target}};
    while (path.size() < limit) {
        job.checkpoint();
        const Slice slice = m_trace->slice(path.back().slice);
        std::optional<Predecessor> best = earlierOnLane(*m_trace, path.back().slice);
        for (const SliceRef source : sourcesOf(slice.id)) {
            // Only strictly earlier sources, so that a cycle of flows cannot trap the walk.
            const Slice from = m_trace->slice(source);
            const Nanos released = std::min(from.end(), slice.start);
            if (from.start < slice.start && (!best || released > best->released))
                best = Predecessor{{source, true}, released};
        }
        if (!best)
            break;
        path.push_back(best->step);
    }
    std::reverse(path.begin(), path.end());
    return path;
}

} // namespace stallview
