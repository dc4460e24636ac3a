#include "core/model/slice_directory.h"

namespace stallview {
namespace {

constexpr LaneId kNoLane = UINT32_MAX;

} // namespace

SliceDirectory::SliceDirectory(const Trace& trace, const Job& job) {
    const std::size_t count = std::size_t{trace.lastSliceId} + 1;
    job.requireMemory(count * sizeof(SliceRef));
    m_places.assign(count, {kNoLane, 0, 0});
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            job.checkpoint();
            for (std::uint32_t index = 0; index < rows[row].size(); ++index) {
                const SliceId id = rows[row].id(index);
                if (id != 0 && id < count)
                    m_places[id] = {lane, row, index};
            }
        }
    }
}

std::optional<SliceRef> SliceDirectory::find(SliceId id) const noexcept {
    if (id >= m_places.size() || m_places[id].lane == kNoLane)
        return {};
    return m_places[id];
}

} // namespace stallview
