#pragma once

#include "core/base/job.h"
#include "core/base/time.h"

#include <optional>
#include <vector>

namespace stallview::darshan {

/// Tells how many operations ran at once in any range of time. Queries are O(log n).
class ConcurrencyIndex {
public:
    void reserve(std::size_t count);
    void add(TimeRange operation) {
        m_starts.times.push_back(operation.begin);
        m_ends.times.push_back(operation.end);
    }
    /// Two independent halves of the work, so that they can run side by side. Call both between
    /// the last add() and the first query.
    void sortStarts(const Job& job) { m_starts.sort(job); }
    void sortEnds(const Job& job) { m_ends.sort(job); }

    struct Load {
        std::int64_t operations = 0; ///< that overlap the range
        Nanos time = 0;              ///< the sum of their overlaps
    };
    [[nodiscard]] Load loadIn(TimeRange range) const noexcept;

    /// Notes the moments at which a start brings the number running up to `everyone`.
    void findLastArrivals(std::int64_t everyone);
    /// The first of those moments in `range`.
    [[nodiscard]] std::optional<Nanos> lastArrivalIn(TimeRange range) const noexcept;

private:
    struct Edges {
        std::vector<Nanos> times;
        std::vector<std::uint64_t> sums; ///< of the times before each stride; they may wrap

        void sort(const Job& job);
        [[nodiscard]] std::size_t countBefore(Nanos time) const noexcept;
        /// The sum of `time` less each of the first `count` edges. It may wrap, too.
        [[nodiscard]] std::uint64_t elapsed(std::size_t count, Nanos time) const noexcept;
    };

    Edges m_starts;
    Edges m_ends;
    std::vector<Nanos> m_lastArrivals;
};

} // namespace stallview::darshan
