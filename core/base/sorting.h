#pragma once

#include "core/base/job.h"

#include <algorithm>

namespace stallview {

/// A stable sort that can be cancelled, and is quick for records that are in order but for a tail.
/// The first `knownSorted` are not even checked.
template <class Records, class Less>
void sortRecords(Records& records, const Job& job, const Less& less, std::size_t knownSorted = 0) {
    constexpr std::ptrdiff_t kRun = 1 << 16;
    const auto first = records.begin();
    const auto tail = std::is_sorted_until(
        first + static_cast<std::ptrdiff_t>(std::max<std::size_t>(knownSorted, 1) - 1),
        records.end(), less);
    const std::ptrdiff_t size = records.end() - tail;
    for (std::ptrdiff_t at = 0; at < size; at += kRun) {
        job.checkpoint();
        std::stable_sort(tail + at, tail + std::min(size, at + kRun), less);
    }
    const auto merge = [&](auto begin, auto middle, auto end) {
        if (begin == middle || middle == end)
            return;
        job.checkpoint();
        // Only the part where the two runs interleave has to move.
        std::inplace_merge(std::upper_bound(begin, middle, *middle, less), middle,
                           std::lower_bound(middle, end, *(middle - 1), less), less);
    };
    for (std::ptrdiff_t width = kRun; width < size; width *= 2) {
        for (std::ptrdiff_t at = 0; at + width < size; at += 2 * width)
            merge(tail + at, tail + at + width, tail + std::min(size, at + 2 * width));
    }
    merge(first, tail, records.end());
}

/// For a loop too tight to call Job::checkpoint() every time: step() calls it once in 4,096 times.
class Checkpoints {
public:
    explicit Checkpoints(const Job& job) : m_job(job) {}

    void step() {
        if (++m_steps % 4096 == 0)
            m_job.checkpoint();
    }

private:
    const Job& m_job;
    unsigned m_steps = 0;
};

} // namespace stallview
