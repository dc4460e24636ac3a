#include "core/import/launch_index.h"

#include "core/import/argument_facts.h"
#include "core/import/states.h"
#include "core/model/slice_arguments.h"

#include <map>
#include <tuple>
#include <utility>

namespace stallview {
namespace {

/// Reads the slices in the order of the file, so that each page of arguments is unpacked once.
std::map<SourceId, Launches> launchesAmong(const Trace& trace, const SliceDirectory& directory,
                                           IndexRange ids) {
    std::map<SourceId, Launches> found;
    SliceArguments arguments(trace);
    for (std::size_t id = ids.first; id < ids.last; ++id) {
        const std::optional<SliceRef> ref = directory.find(static_cast<SliceId>(id));
        if (!ref)
            continue;
        const SliceRole role = trace.labels[trace.row(*ref).label(ref->index)].role;
        if (!mayHaveCorrelation(role))
            continue;
        Slice slice = trace.slice(*ref);
        // A reader sees only the arguments of a begin event in time to join it.
        slice.endArguments = 0;
        if (const std::uint64_t correlation = correlationIn(arguments.json(ref->lane, slice))) {
            found[trace.lanes[ref->lane].source].add(
                correlation, {slice.start, slice.duration, ref->lane, slice.id}, role);
        }
    }
    return found;
}

} // namespace

LaunchIndex::LaunchIndex(const Trace& trace, const Job& job)
    : m_trace(trace), m_directory(trace, job), m_launches(trace.sources.size()) {
    constexpr std::size_t kIdsPerPiece = 1 << 16;
    const std::size_t end = std::size_t{trace.lastSliceId} + 1;
    std::vector<std::map<SourceId, Launches>> pieces(end / kIdsPerPiece + 1);
    parallelFor(job, pieces.size(), [&](std::size_t i) {
        pieces[i] = launchesAmong(
            trace, m_directory,
            {std::max<std::size_t>(1, i * kIdsPerPiece), std::min(end, (i + 1) * kIdsPerPiece)});
    });
    for (auto& piece : pieces) {
        for (const auto& [source, launches] : std::exchange(piece, {}))
            m_launches[source].append(launches);
    }
    parallelFor(job, m_launches.size(),
                [&](std::size_t source) { m_launches[source].sort(trace.lanes, false, job); });
}

std::optional<SliceRef> LaunchIndex::launchOf(SliceRef work) const {
    const Slice slice = m_trace.slice(work);
    const Launches& launches = m_launches[m_trace.lanes[work.lane].source];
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
    return last;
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
