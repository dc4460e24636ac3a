#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// In a SliceRef, the row that stands for a lane's instants.
inline constexpr std::uint32_t kInstantRow = UINT32_MAX;

/// As Trace::row(), but kInstantRow is allowed.
[[nodiscard]] inline const Row& rowOrInstants(const Trace& trace, SliceRef ref) noexcept {
    return ref.row == kInstantRow ? trace.lanes[ref.lane].instants : trace.row(ref);
}

struct SearchQuery {
    enum class Match : std::uint8_t { Contains, Regex, WholeName }; ///< the first two ignore case

    std::string text; ///< empty matches every name, unless the match is WholeName
    Match match = Match::Contains;
    bool inArguments = false;

    // Further conditions, for going back from a statistic to its slices.
    std::optional<TimeRange> within;    ///< finished slices that have time in this range
    std::vector<LaneId> lanes;          ///< empty: all
    std::optional<TimeRange> durations; ///< of the part `within`; half-open
};

/// Whether a slice counts in a statistic of `range`: it has time there, or has no length at all.
[[nodiscard]] inline bool countsIn(TimeRange range, TimeRange slice) noexcept {
    return slice.length() == 0 ? range.touches(slice) : range.overlap(slice) > 0;
}

/// The slices and instants of one trace that a search found, as one bit for each. Their order is
/// by start, then lane, then row.
class SearchHits {
public:
    static constexpr std::size_t kOverviewCells = 4096;

    class OfRow {
    public:
        [[nodiscard]] bool contains(std::size_t index) const noexcept {
            return (m_bits[index / 64] >> index % 64 & 1U) != 0;
        }
        /// The first hit at or after `index`.
        [[nodiscard]] std::optional<std::size_t> from(std::size_t index) const noexcept;
        /// The last hit before `index`.
        [[nodiscard]] std::optional<std::size_t> before(std::size_t index) const noexcept;
        [[nodiscard]] std::size_t countBefore(std::size_t index) const noexcept;

    private:
        friend class SearchHits;
        LaneId m_lane = 0;
        std::uint32_t m_row = 0;
        std::vector<std::uint64_t> m_bits;
    };

    /// Throws UsageError for a bad regular expression.
    SearchHits(TracePtr trace, const SearchQuery& query, const Job& job);

    [[nodiscard]] const TracePtr& trace() const noexcept { return m_trace; }
    [[nodiscard]] std::size_t count() const noexcept { return m_count; }
    /// Null if the row has no hit.
    [[nodiscard]] const OfRow* ofRow(LaneId lane, std::uint32_t row) const noexcept;
    /// Whether the label's name is one that matched.
    [[nodiscard]] bool matchesName(LabelId label) const noexcept { return m_labels[label] != 0; }
    /// Not zero for each equal part of the trace's extent in which a hit starts.
    [[nodiscard]] const std::vector<std::uint8_t>& overview() const noexcept { return m_overview; }

    // These cost a binary search in each row that has hits. Stepping wraps round.
    [[nodiscard]] std::optional<SliceRef> firstFrom(Nanos time) const;
    [[nodiscard]] std::optional<SliceRef> step(SliceRef from, bool forward) const;
    /// From 1; empty if `ref` is no hit.
    [[nodiscard]] std::optional<std::size_t> numberOf(SliceRef ref) const;

private:
    [[nodiscard]] const Row& rowOf(const OfRow& hits) const noexcept;
    /// The first index in the row that does not come before `ref`.
    [[nodiscard]] std::size_t placeOf(const OfRow& hits, SliceRef ref) const noexcept;
    [[nodiscard]] std::optional<SliceRef>
    nearest(bool forward, const std::function<std::size_t(const OfRow&)>& place) const;

    TracePtr m_trace;
    std::vector<std::uint8_t> m_labels;
    std::vector<OfRow> m_rows; // by lane, then row
    std::vector<std::uint8_t> m_overview;
    std::size_t m_count = 0;
};

} // namespace stallview
