#pragma once

#include "core/model/block.h"

#include <array>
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
            pack();
    }
    /// Call it after the last append() and before any reading.
    void seal();

    [[nodiscard]] std::size_t size() const noexcept { return m_size; }
    [[nodiscard]] Segment at(std::size_t index) const noexcept {
        const Pack& pack = m_packs[index / kPackSize];
        const auto field = [&](std::size_t number) {
            const Layout& layout = pack.columns[number];
            return PackedColumn(pack.bytes.data() + layout.offset, layout.base,
                                layout.width)[index % kPackSize];
        };
        return {field(0), field(1), field(2), field(3), field(4)};
    }
    /// Includes the start of the job.
    [[nodiscard]] TimeRange extent() const noexcept { return m_extent; }
    [[nodiscard]] bool hasThreads() const noexcept { return m_hasThreads; }

private:
    static constexpr std::size_t kPackSize = 1024;
    struct Layout {
        std::int64_t base = 0;
        std::uint32_t offset = 0;
        std::uint32_t width = 0;
    };
    struct Pack {
        std::vector<std::byte> bytes;
        std::array<Layout, 5> columns;
    };

    void pack();

    std::vector<Pack> m_packs;
    std::vector<Segment> m_pending;
    std::size_t m_size = 0;
    TimeRange m_extent;
    bool m_hasThreads = false;
};

} // namespace stallview::darshan
