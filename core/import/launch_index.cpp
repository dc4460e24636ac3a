#include "core/import/launch_index.h"

#include "core/base/sorting.h"
#include "core/import/argument_facts.h"
#include "core/import/states.h"
#include "core/model/slice_arguments.h"

#include <map>
#include <tuple>
#include <utility>

namespace stallview {
namespace {

/// Reads the slices in the order of the file, so that each page of arguments is unpacked once.
std::map<SourceId, std::vector<CorrelatedSlice>>
correlatedAmong(const Trace& trace, const SliceDirectory& directory, IndexRange ids) {
    std::map<SourceId, std::vector<CorrelatedSlice>> found;
    SliceArguments arguments(trace);
    for (std::size_t id = ids.first; id < ids.last; ++id) {
        const std::optional<SliceRef> ref = directory.find(static_cast<SliceId>(id));
        if (!ref || !mayHaveCorrelation(trace.labels[trace.row(*ref).label(ref->index)].role))
            continue;
        Slice slice = trace.slice(*ref);
        // A reader sees only the arguments of a begin event in time to join it.
        slice.endArguments = 0;
        const SourceId source = trace.lanes[ref->lane].source;
        if (const std::uint64_t correlation = correlationIn(arguments.json(ref->lane, slice)))
            found[source].push_back({correlation, slice.id - trace.sources[source].sliceIdBase});
    }
    return found;
}

/// For each source. Exports and snapshots have the ids only in their arguments.
std::vector<CorrelatedArguments::Slices>
correlatedSlices(const Trace& trace, const SliceDirectory& directory, const Job& job) {
    std::vector<CorrelatedArguments::Slices> all;
    all.reserve(trace.sources.size());
    for (const Source& source : trace.sources)
        all.push_back(CorrelatedArguments::slicesOf(source));
    if (std::find(all.begin(), all.end(), nullptr) == all.end())
        return all;

    constexpr std::size_t kIdsPerPiece = 1 << 16;
    const std::size_t end = std::size_t{trace.lastSliceId} + 1;
    std::vector<std::map<SourceId, std::vector<CorrelatedSlice>>> pieces(end / kIdsPerPiece + 1);
    parallelFor(job, pieces.size(), [&](std::size_t i) {
        pieces[i] = correlatedAmong(
            trace, directory,
            {std::max<std::size_t>(1, i * kIdsPerPiece), std::min(end, (i + 1) * kIdsPerPiece)});
    });
    std::vector<std::vector<CorrelatedSlice>> found(all.size());
    for (auto& piece : pieces) {
        for (const auto& [source, slices] : std::exchange(piece, {}))
            found[source].insert(found[source].end(), slices.begin(), slices.end());
    }
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = std::make_shared<const std::vector<CorrelatedSlice>>(std::move(found[i]));
    return all;
}

} // namespace

LaunchIndex::LaunchIndex(const Trace& trace, const Job& job)
    : m_trace(trace), m_directory(trace, job), m_launches(trace.sources.size()) {
    const std::vector<CorrelatedArguments::Slices> correlated =
        correlatedSlices(trace, m_directory, job);
    parallelFor(job, m_launches.size(), [&](std::size_t source) {
        Checkpoints checkpoints(job);
        m_launches[source].reserve(correlated[source]->size());
        for (const CorrelatedSlice& slice : *correlated[source]) {
            checkpoints.step();
            const SliceId id = slice.id + trace.sources[source].sliceIdBase;
            const std::optional<SliceRef> ref = find(id);
            if (!ref)
                continue;
            const Row& row = trace.row(*ref);
            m_launches[source].add(slice.correlation,
                                   {row.start(ref->index), row.duration(ref->index), ref->lane, id},
                                   trace.labels[row.label(ref->index)].role);
        }
        m_launches[source].sort(trace.lanes, false, job);
    });
}

std::optional<SliceRef> LaunchIndex::launchOf(SliceRef work) const {
    const Slice slice = m_trace.slice(work);
    Launches::Cursor launches(m_launches[m_trace.lanes[work.lane].source]);
    std::optional<Launch> launch = launches.find(launches.correlationOf(slice.id), slice.start);
    if (!launch)
        launch = byFlow(slice.id);
    return launch ? find(launch->slice) : std::nullopt;
}

std::optional<Launch> LaunchIndex::byFlow(SliceId work) const {
    std::call_once(m_flowsFound, [this] { m_flows = flowsByTarget(m_trace); });
    std::optional<Launch> last;
    for (const Flow& flow : flowsInto(m_flows, work)) {
        const std::optional<SliceRef> ref = find(flow.from);
        if (!ref || m_trace.lanes[ref->lane].role == LaneRole::Device)
            continue;
        const Slice source = m_trace.slice(*ref);
        if (!last || std::tie(source.start, source.id) > std::tie(last->start, last->slice))
            last = {source.start, source.duration, ref->lane, source.id};
    }
    return last ? std::optional(outermostCall(m_trace, *last)) : std::nullopt;
}

std::vector<Flow> flowsByTarget(const Trace& trace) {
    std::vector<Flow> flows = trace.findFlows();
    std::stable_sort(flows.begin(), flows.end(), [](Flow a, Flow b) { return a.to < b.to; });
    return flows;
}

std::span<const Flow> flowsInto(const std::vector<Flow>& flows, SliceId slice) {
    const auto [first, last] = std::equal_range(flows.begin(), flows.end(), Flow{0, slice},
                                                [](Flow a, Flow b) { return a.to < b.to; });
    return {first, last};
}

} // namespace stallview
