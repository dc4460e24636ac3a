#include "core/formats/chrome/gpu_index.h"

#include "core/formats/chrome/sorting.h"
#include "core/formats/chrome/states.h"
#include "core/model/slice_arguments.h"

#include <map>
#include <tuple>
#include <utility>

namespace stallview::chrome {
namespace {

void gatherWork(const Trace& trace, const Group& group, Device& device, const Job& job) {
    Pacer pacer(job);
    for (const LaneId lane : group.lanes) {
        bool hasWork = false;
        for (const Row& row : trace.lanes[lane].rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                pacer.step();
                const Label& label = trace.labels[slice.label];
                if (!isDeviceWork(label.state) || label.has(Label::Unfinished))
                    return;
                hasWork = true;
                (label.state == state::Compute         ? device.compute
                 : label.state == state::Communication ? device.communication
                                                       : device.transfer)
                    .push_back({slice.range(), slice.label, slice.id});
            });
        }
        if (hasWork) {
            device.lanes.push_back(lane);
            device.source = trace.lanes[lane].source;
        }
    }
    for (auto* work : {&device.compute, &device.communication, &device.transfer}) {
        sortRecords(*work, job, [](const DeviceSlice& a, const DeviceSlice& b) {
            return std::tie(a.range.begin, a.id) < std::tie(b.range.begin, b.id);
        });
    }
}

std::uint64_t correlationIn(std::string_view arguments) {
    constexpr std::string_view kKey = "\"correlation\":";
    const std::size_t at = arguments.find(kKey);
    if (at == std::string_view::npos)
        return 0;
    arguments.remove_prefix(at + kKey.size());
    const auto end = std::find_if(arguments.begin(), arguments.end(),
                                  [](char c) { return c == ',' || c == '}'; });
    return correlationKey({arguments.data(), static_cast<std::size_t>(end - arguments.begin())});
}

/// By source. In the order of the file, so that each page of arguments is unpacked once.
std::map<SourceId, Launches> launchesAmong(const Trace& trace, const SliceDirectory& directory,
                                           IndexRange ids, const std::vector<bool>& isRuntime) {
    std::map<SourceId, Launches> found;
    SliceArguments arguments(trace);
    for (std::size_t id = ids.first; id < ids.last; ++id) {
        const std::optional<SliceRef> ref = directory.find(static_cast<SliceId>(id));
        if (!ref)
            continue;
        const LabelId label = trace.row(*ref).label(ref->index);
        if (!isRuntime[label] && !isDeviceWork(trace.labels[label].state))
            continue;
        const Slice slice = trace.slice(*ref);
        const std::uint64_t correlation = correlationIn(arguments.json(ref->lane, slice));
        if (correlation == 0)
            continue;
        Launches& launches = found[trace.lanes[ref->lane].source];
        if (isRuntime[label])
            launches.addLaunch(correlation, {slice.start, ref->lane, slice.id});
        else
            launches.addKernel(correlation, slice.id);
    }
    return found;
}

} // namespace

bool hasGpuCompute(const Trace& trace) {
    return std::any_of(trace.labels.begin(), trace.labels.end(),
                       [](const Label& label) { return label.state == state::Compute; });
}

std::vector<Device> findDevices(const Trace& trace, const Job& job) {
    std::vector<Device> devices(trace.groups.size());
    parallelFor(job, devices.size(), [&](std::size_t group) {
        devices[group].name = trace.groups[group].name;
        gatherWork(trace, trace.groups[group], devices[group], job);
    });
    std::erase_if(devices, [](const Device& device) { return device.compute.empty(); });
    std::map<std::string_view, int> devicesOfNode;
    for (const Device& device : devices)
        ++devicesOfNode[trace.sources[device.source].node];
    for (Device& device : devices) {
        const std::string& node = trace.sources[device.source].node;
        if (!node.empty() && devicesOfNode[node] == 1)
            device.name = node;
    }
    return devices;
}

LaunchIndex::LaunchIndex(const Trace& trace, const Job& job)
    : m_trace(trace), m_directory(trace, job), m_launches(trace.sources.size()) {
    std::vector<bool> isRuntime(trace.labels.size());
    for (LabelId label = 0; label < isRuntime.size(); ++label)
        isRuntime[label] = isRuntimeCategory(trace.category(label));
    constexpr std::size_t kIdsPerPiece = 1 << 16;
    const std::size_t end = std::size_t{trace.lastSliceId} + 1;
    std::vector<std::map<SourceId, Launches>> pieces(end / kIdsPerPiece + 1);
    parallelFor(job, pieces.size(), [&](std::size_t i) {
        const IndexRange ids{std::max<std::size_t>(1, i * kIdsPerPiece),
                             std::min(end, (i + 1) * kIdsPerPiece)};
        pieces[i] = launchesAmong(trace, m_directory, ids, isRuntime);
    });
    for (auto& piece : pieces) {
        for (const auto& [source, launches] : std::exchange(piece, {}))
            m_launches[source].append(launches);
    }
    parallelFor(job, m_launches.size(), [&](std::size_t source) { m_launches[source].sort(job); });
}

std::optional<SliceRef> LaunchIndex::launchOf(SliceId kernel) const {
    const std::optional<SliceRef> place = find(kernel);
    if (!place)
        return {};
    const Launches& launches = m_launches[m_trace.lanes[place->lane].source];
    Launches::Hint hint;
    if (const auto launch = launches.find(kernel, m_trace.row(*place).start(place->index), hint))
        return find(launch->slice);
    std::call_once(m_flowsFound, [this] { m_flows = flowsByTarget(m_trace); });
    const std::span<const Flow> flows = flowsInto(m_flows, kernel);
    return flows.empty() ? std::nullopt : find(flows.back().from);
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

} // namespace stallview::chrome
