#include "core/formats/darshan/records/segment_store.h"

#include <bit>
#include <cstring>

namespace stallview::darshan {

void SegmentStore::seal() {
    if (!m_pending.empty())
        packPending();
    m_pending.shrink_to_fit();
}

void SegmentStore::join(SegmentStore later) {
    seal();
    later.seal();
    for (Pack& pack : later.m_packs)
        addPack(std::move(pack));
    m_size += later.m_size;
    m_extent = m_extent.united(later.m_extent);
    m_hasThreads |= later.m_hasThreads;
}

void SegmentStore::addPack(Pack pack) {
    pack.first = m_packs.empty() ? 0 : m_packs.back().first + m_packs.back().count;
    if (m_packAtMultiple.size() * kPackSize < pack.first + pack.count)
        m_packAtMultiple.push_back(static_cast<std::uint32_t>(m_packs.size()));
    m_packs.push_back(std::move(pack));
}

void SegmentStore::packPending() {
    static constexpr std::array kFields{&Segment::offset, &Segment::length, &Segment::start,
                                        &Segment::duration, &Segment::thread};
    const auto lesser = [](const Segment& a, const Segment& b) {
        return Segment{std::min(a.offset, b.offset), std::min(a.length, b.length),
                       std::min(a.start, b.start), std::min(a.duration, b.duration),
                       std::min(a.thread, b.thread)};
    };
    Segment low = m_pending.front();
    TimeRange extent = m_extent;
    for (const Segment& segment : m_pending) {
        low = lesser(low, segment);
        extent = extent.united(segment.range());
    }
    m_extent = extent;

    const auto above = [&](const Segment& segment, std::size_t field) {
        return static_cast<std::uint64_t>(segment.*kFields[field]) -
               static_cast<std::uint64_t>(low.*kFields[field]);
    };
    std::array<unsigned, kFields.size()> widths{};
    std::size_t size = 0;
    for (std::size_t field = 0; field < kFields.size(); ++field) {
        std::uint64_t bits = 0;
        for (const Segment& segment : m_pending)
            bits |= above(segment, field);
        widths[field] = static_cast<unsigned>((std::bit_width(bits) + 7) / 8);
        size += widths[field] * m_pending.size();
    }
    m_hasThreads |= low.thread != 0 || widths.back() != 0;

    // Values are written and read eight bytes at a time, whatever their width.
    auto bytes = std::make_unique<std::byte[]>(size + sizeof(std::uint64_t));
    std::byte* next = bytes.get();
    const auto column = [&](std::size_t field) {
        const unsigned width = widths[field];
        const PackedColumn packed(next, low.*kFields[field], width);
        std::byte* out = next;
        for (const Segment& segment :
             std::span(m_pending).first(width > 0 ? m_pending.size() : 0)) {
            const std::uint64_t value = above(segment, field);
            std::memcpy(out, &value, sizeof value);
            out += width;
        }
        next = out;
        return packed;
    };
    const std::array columns{column(0), column(1), column(2), column(3), column(4)};
    addPack({0, m_pending.size(), columns, std::move(bytes)});
    m_pending.clear();
}

} // namespace stallview::darshan
