#include "core/diagnosis/gpu/gpu_run.h"

#include "core/diagnosis/call_stack.h"
#include "core/model/slice_arguments.h"

#include <map>
#include <set>

namespace stallview {

class GpuRun::FileLaunches final : public LaunchSource {
public:
    FileLaunches(const LaunchIndex& index, SourceId source) : m_index(&index), m_source(source) {}

    const Launches& launches() const override { return m_index->launchesOf(m_source); }
    std::optional<Launch> byFlow(const DeviceSlice& work) const override {
        return m_index->byFlow(work.id);
    }

private:
    const LaunchIndex* m_index;
    SourceId m_source;
};

bool hasDevices(const Trace& trace) {
    return std::any_of(trace.lanes.begin(), trace.lanes.end(),
                       [](const Lane& lane) { return lane.role == LaneRole::Device; });
}

GpuRun::GpuRun(TracePtr run, const Job& job)
    : m_trace(std::move(run)), m_launches(*m_trace, job), m_deviceOfLane(m_trace->lanes.size()) {
    m_fileLaunches.reserve(m_trace->sources.size());
    for (SourceId source = 0; source < m_trace->sources.size(); ++source)
        m_fileLaunches.emplace_back(m_launches, source);
    for (DeviceLanes& lanes : findDevices(*m_trace))
        m_devices.push_back({std::move(lanes)});
    parallelFor(job, m_devices.size(), [&](std::size_t i) {
        Device& device = m_devices[i];
        device.work = gatherWork(*m_trace, device.streams, -kTimeLimit, job);
        device.timing = measureTiming(*m_trace, device, m_launches.launchesOf(device.source));
    });
    std::erase_if(m_devices, [](const Device& device) { return device.work.all.empty(); });
    for (const Device& device : m_devices) {
        for (const LaneId lane : device.streams)
            m_deviceOfLane[lane] = &device;
    }
    nameRanks();
    m_collectives = Collectives(collectiveCalls(job), job);
}

GpuRun::~GpuRun() = default;

void GpuRun::nameRanks() {
    // The windows of one process have the same node, or else the same host process.
    const auto processOf = [this](const Device& device) {
        const std::string& node = m_trace->sources[device.source].node;
        return !node.empty()           ? node
               : !device.hosts.empty() ? m_trace->lanes[device.hosts.front()].pid
                                       : std::to_string(device.source);
    };
    const auto ownId = [this](const Device& device) -> std::string_view {
        return m_trace->lanes[device.streams.front()].pid;
    };
    std::map<std::string, std::set<std::string_view>> devicesOfProcess;
    for (const Device& device : m_devices)
        devicesOfProcess[processOf(device)].insert(ownId(device));
    std::map<std::pair<std::string, std::string_view>, std::size_t> ranks;
    for (Device& device : m_devices) {
        const std::string process = processOf(device);
        const auto [rank, isNew] = ranks.try_emplace({process, ownId(device)}, m_ranks.size());
        device.rank = rank->second;
        const bool isNode =
            !m_trace->sources[device.source].node.empty() && devicesOfProcess[process].size() == 1;
        if (isNew)
            m_ranks.push_back(isNode ? process : m_trace->groups[device.group].name);
    }
}

std::vector<CollectiveCall> GpuRun::collectiveCalls(const Job& job) const {
    std::vector<std::vector<CollectiveCall>> ofDevice(m_devices.size());
    parallelFor(job, m_devices.size(), [&](std::size_t i) {
        SliceArguments arguments(*m_trace);
        const auto factsOf = [&](std::optional<SliceRef> ref) {
            return ref ? collectiveFactsIn(arguments.json(ref->lane, m_trace->slice(*ref)))
                       : CollectiveFacts();
        };
        for (const DeviceSlice& kernel : m_devices[i].work.communication.all()) {
            job.checkpoint();
            CollectiveFacts facts = factsOf(m_launches.find(kernel.id));
            // Older profilers, and those for ROCm, give the facts only to the operator on the host.
            if (facts.empty())
                facts = factsOf(nearestInRole(*m_trace, launchOf(kernel), SliceRole::Collective));
            ofDevice[i].push_back({m_devices[i].rank, kernel.range, kernel.id, kernel.lane,
                                   m_trace->labels[kernel.label].name, std::move(facts)});
        }
    });
    std::vector<CollectiveCall> calls;
    for (std::vector<CollectiveCall>& own : ofDevice)
        std::move(own.begin(), own.end(), std::back_inserter(calls));
    return calls;
}

const GpuRun::Device* GpuRun::deviceOf(LaneId lane) const noexcept {
    return m_deviceOfLane[lane];
}

GapAttribution GpuRun::attribution(const Device& device) const {
    return {*m_trace,      device,        device.work, m_fileLaunches[device.source],
            device.timing, &m_collectives};
}

std::string_view GpuRun::nameOf(const GapPart& part) const {
    return part.kind == GapPart::Kind::Straggler ? m_ranks[part.rank]
                                                 : stallview::nameOf(*m_trace, part);
}

std::optional<SliceRef> GpuRun::launchOf(const DeviceSlice& work) const {
    const std::optional<Launch> launch = attribution(*deviceOf(work.lane)).launchOf(work);
    return launch ? m_launches.find(launch->slice) : std::nullopt;
}

} // namespace stallview
