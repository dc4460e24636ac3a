#include "core/diagnosis/gpu/device_work.h"

#include "core/base/sorting.h"

#include <map>
#include <tuple>

namespace stallview {

const DeviceSlice* DeviceWork::nextFrom(Nanos time, std::size_t& place) const noexcept {
    searchNear(place, all.size(), [&](std::size_t i) { return all[i].range.begin < time; });
    return place == all.size() ? nullptr : &all[place];
}

std::optional<Nanos> overrunOfLong(const Trace& trace, SliceRef ref) {
    const std::vector<Row>& rows = trace.lanes[ref.lane].rows;
    if (ref.row + 1 == rows.size())
        return {};
    const Slice kernel = rows[ref.row].at(ref.index);
    const Row& below = rows[ref.row + 1];
    const std::size_t next = below.firstStartingFrom(kernel.start);
    if (trace.labels[kernel.label].state != state::Compute || next == below.size() ||
        below.state(next) != state::Compute || below.end(next) > kernel.end() - kLongestOverlap)
        return {};
    return below.start(next);
}

DeviceWork gatherWork(const Trace& trace, const std::vector<LaneId>& lanes, Nanos from,
                      const Job& job) {
    DeviceWork work;
    Checkpoints checkpoints(job);
    std::size_t count = 0;
    for (const LaneId lane : lanes) {
        for (const Row& row : trace.lanes[lane].rows)
            count += row.touching({from, kTimeLimit}).size();
    }
    work.all.reserve(count);
    for (const LaneId lane : lanes) {
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            rows[row].forEach(
                rows[row].touching({from, kTimeLimit}), [&](const Slice& slice, std::size_t index) {
                    checkpoints.step();
                    const Label& label = trace.labels[slice.label];
                    if (!isDeviceWork(label.state) || label.has(Label::Unfinished))
                        return;
                    const Nanos end =
                        overrunAt(trace, slice, {lane, row, static_cast<std::uint32_t>(index)})
                            .value_or(slice.end());
                    if (end >= from)
                        work.all.push_back(
                            {{slice.start, end}, slice.label, slice.id, lane, label.state});
                });
        }
    }
    sortRecords(work.all, job, [](const DeviceSlice& a, const DeviceSlice& b) {
        return std::tie(a.range.begin, a.id) < std::tie(b.range.begin, b.id);
    });
    for (const DeviceSlice& slice : work.all) {
        if (slice.state != state::Compute)
            (slice.state == state::Communication ? work.communication : work.transfer).add(slice);
    }
    return work;
}

std::vector<DeviceLanes> findDevices(const Trace& trace) {
    // This keeps the cost of a gap the same in a process with very many threads.
    constexpr std::size_t kMostThreads = 16;
    std::map<std::pair<SourceId, GroupId>, std::vector<LaneId>> streams;
    // The threads of each process, and under an empty pid those of the whole source.
    std::map<std::pair<SourceId, std::string_view>, DeviceLanes> threads;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        if (lane.role == LaneRole::Device)
            streams[{lane.source, lane.group}].push_back(id);
        if (lane.role != LaneRole::Host && lane.role != LaneRole::Overhead)
            continue;
        const auto addTo = [&](DeviceLanes& known) {
            std::vector<LaneId>& list = lane.role == LaneRole::Host ? known.hosts : known.overhead;
            if (list.size() < kMostThreads)
                list.push_back(id);
        };
        addTo(threads[{lane.source, {}}]);
        if (!lane.pid.empty())
            addTo(threads[{lane.source, lane.pid}]);
    }
    std::vector<DeviceLanes> devices;
    devices.reserve(streams.size());
    for (auto& [key, lanes] : streams) {
        // A device whose pid has the form "40/gpu0" is driven by the process 40 alone.
        const std::string_view pid = trace.lanes[lanes.front()].pid;
        const std::size_t slash = pid.find("/gpu");
        const auto owner = threads.find({key.first, pid.substr(0, slash)});
        const DeviceLanes& drivers = slash != std::string_view::npos && owner != threads.end()
                                         ? owner->second
                                         : threads[{key.first, {}}];
        devices.push_back(
            {key.first, key.second, std::move(lanes), drivers.hosts, drivers.overhead});
    }
    return devices;
}

} // namespace stallview
