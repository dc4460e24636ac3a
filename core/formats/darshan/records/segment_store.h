#pragma once

#include "core/model/block.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace stallview::darshan {

/// One traced read or write.
struct Segment {
    std::int64_t offset = 0; ///< -1 if not recorded
    std::int64_t length = 0;
    Nanos start = 0;         ///< from the start of the job
    Nanos duration = 0;      ///< a few real ones are negative
    std::int64_t thread = 0; ///< 0 if not recorded

    /// As drawn: it never ends before it starts.
    [[nodiscard]] TimeRange range() const noexcept {
        return {start, start + std::max<Nanos>(duration, 0)};
    }
};

/// No job runs for three years: a time beyond this is corrupt.
inline constexpr Nanos kLongestJob = 100'000'000 * kSecond;

/// Empty beyond kLongestJob, and for NaN.
[[nodiscard]] inline std::optional<Nanos> toNanos(double seconds) noexcept {
    const double nanos = seconds * kSecond;
    if (!(nanos >= -kLongestJob && nanos <= kLongestJob))
        return {};
    return static_cast<Nanos>(nanos + (nanos < 0 ? -0.5 : 0.5));
}

/// Segments in the order of the log, packed to about a third of their size.
class SegmentStore {
public:
    void append(const Segment& segment) {
        m_pending.push_back(segment);
        ++m_size;
        if (m_pending.size() == kPackSize)
            packPending();
    }
    /// Call it after the last append() and before any reading.
    void seal();
    /// Takes over the segments of `later`, and seals.
    void join(SegmentStore later);

    [[nodiscard]] std::size_t size() const noexcept { return m_size; }
    [[nodiscard]] Segment at(std::size_t index) const noexcept {
        const Pack* pack = &m_packs[m_packAtMultiple[index / kPackSize]];
        while (index >= pack->first + pack->count)
            ++pack;
        const std::size_t i = index - pack->first;
        const auto& columns = pack->columns;
        return {columns[0][i], columns[1][i], columns[2][i], columns[3][i], columns[4][i]};
    }
    /// Includes the start of the job.
    [[nodiscard]] TimeRange extent() const noexcept { return m_extent; }
    [[nodiscard]] bool hasThreads() const noexcept { return m_hasThreads; }

private:
    static constexpr std::size_t kPackSize = 1024;
    struct Pack {
        std::size_t first = 0;
        std::size_t count = 0; ///< less than kPackSize only before a seam or the end
        std::array<PackedColumn, 5> columns;
        std::unique_ptr<std::byte[]> bytes;
    };

    void packPending();
    void addPack(Pack pack);

    std::vector<Pack> m_packs;
    std::vector<std::uint32_t> m_packAtMultiple; // holds segment i * kPackSize
    std::vector<Segment> m_pending;
    std::size_t m_size = 0;
    TimeRange m_extent;
    bool m_hasThreads = false;
};

} // namespace stallview::darshan
