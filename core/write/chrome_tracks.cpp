#include "core/write/chrome_tracks.h"

#include <tuple>

namespace stallview {

// The queue gives its greatest first, so this order is the reverse.
bool SlicesByStart::Head::operator<(const Head& other) const noexcept {
    return std::tie(other.start, other.ref.lane, other.ref.row) <
           std::tie(start, ref.lane, ref.row);
}

SlicesByStart::SlicesByStart(const Trace& trace) : m_trace(&trace) {
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            if (!rows[row].empty())
                m_heads.push({rows[row].start(0), {lane, row, 0}});
        }
    }
}

std::optional<SliceRef> SlicesByStart::next() {
    if (m_heads.empty())
        return {};
    const SliceRef ref = m_heads.top().ref;
    m_heads.pop();
    if (const Row& row = m_trace->row(ref); ref.index + 1 < row.size())
        m_heads.push({row.start(ref.index + 1), {ref.lane, ref.row, ref.index + 1}});
    return ref;
}

std::uint32_t TrackAssigner::place(TimeRange slice, std::uint32_t row, Nesting nesting) {
    if (row >= m_rows.size())
        m_rows.resize(row + 1);
    Placed* parent = nesting.depth > 0 ? &m_rows[nesting.parentRow] : nullptr;
    const bool withParent =
        parent && slice.begin >= parent->childrenEnd && slice.end <= parent->end;
    if (withParent)
        parent->childrenEnd = slice.end;
    m_rows[row] = {slice.end, slice.begin, withParent ? parent->track : takeFreeTrack(slice)};
    return m_rows[row].track;
}

std::uint32_t TrackAssigner::takeFreeTrack(TimeRange slice) {
    for (; !m_busyUntil.empty() && m_busyUntil.top().first <= slice.begin; m_busyUntil.pop())
        m_free.push(m_busyUntil.top().second);
    auto track = static_cast<std::uint32_t>(m_busyUntil.size());
    if (!m_free.empty()) {
        track = m_free.top();
        m_free.pop();
    }
    m_busyUntil.emplace(slice.end, track);
    return track;
}

} // namespace stallview
