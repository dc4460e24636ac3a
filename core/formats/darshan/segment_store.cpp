#include "core/formats/darshan/segment_store.h"

#include <bit>
#include <cstring>

namespace stallview::darshan {

void SegmentStore::seal() {
    if (!m_pending.empty())
        pack();
    m_pending.shrink_to_fit();
}

void SegmentStore::pack() {
    static constexpr std::array kFields{&Segment::offset, &Segment::length, &Segment::start,
                                        &Segment::duration, &Segment::thread};
    Pack& pack = m_packs.emplace_back();
    std::uint32_t size = 0;
    for (std::size_t i = 0; i < kFields.size(); ++i) {
        std::int64_t low = INT64_MAX;
        std::int64_t high = INT64_MIN;
        for (const Segment& segment : m_pending) {
            low = std::min(low, segment.*kFields[i]);
            high = std::max(high, segment.*kFields[i]);
        }
        const auto spread = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
        const auto width = static_cast<std::uint32_t>((std::bit_width(spread) + 7) / 8);
        pack.columns[i] = {low, size, width};
        size += width * m_pending.size();
    }
    // Values are written and read eight bytes at a time, whatever their width.
    pack.bytes.resize(size + sizeof(std::uint64_t));
    for (std::size_t i = 0; i < kFields.size(); ++i) {
        const Layout layout = pack.columns[i];
        if (layout.width == 0)
            continue;
        std::byte* out = pack.bytes.data() + layout.offset;
        for (const Segment& segment : m_pending) {
            const auto value = static_cast<std::uint64_t>(segment.*kFields[i]) -
                               static_cast<std::uint64_t>(layout.base);
            std::memcpy(out, &value, sizeof value);
            out += layout.width;
        }
    }
    for (const Segment& segment : m_pending)
        m_extent = m_extent.united(segment.range());
    m_hasThreads |= pack.columns.back().base != 0 || pack.columns.back().width != 0;
    m_pending.clear();
}

} // namespace stallview::darshan
