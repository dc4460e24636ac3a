#pragma once

#include "core/base/job.h"

#include <algorithm>
#include <vector>

namespace stallview {

/// A stable sort that is quick for records that are nearly in order, or are a few sorted runs one
/// after another. Those before `unsorted` are not even checked. It calls `checkpoint` now and then.
template <class Iterator, class Less, class Checkpoint>
void sortNearlySorted(Iterator first, Iterator unsorted, Iterator last, const Less& less,
                      const Checkpoint& checkpoint) {
    // A record is moved back to its place if that is near, and otherwise starts a new run.
    constexpr std::ptrdiff_t kNear = 64;
    constexpr std::ptrdiff_t kRecordsPerCheckpoint = 1 << 15;
    if (last - first < 2)
        return;
    std::vector<Iterator> laterRuns;
    Iterator run = first;
    for (Iterator next = std::max(unsorted, first + 1); next < last; ++next) {
        if ((next - first) % kRecordsPerCheckpoint == 0)
            checkpoint();
        if (!less(*next, next[-1]))
            continue;
        if (next - run > kNear && less(*next, next[-kNear])) {
            laterRuns.push_back(run = next);
            continue;
        }
        auto moving = std::move(*next);
        Iterator place = next;
        for (; place != run && less(moving, place[-1]); --place)
            *place = std::move(place[-1]);
        *place = std::move(moving);
    }

    const auto merge = [&](Iterator begin, Iterator middle, Iterator end) {
        checkpoint();
        // Only the part where the two runs interleave has to move.
        std::inplace_merge(std::upper_bound(begin, middle, *middle, less), middle,
                           std::lower_bound(middle, end, middle[-1], less), less);
    };
    const std::size_t count = laterRuns.size();
    if (count == 0)
        return;
    laterRuns.push_back(last);
    for (std::size_t width = 1; width < count; width *= 2) {
        for (std::size_t i = 0; i + width < count; i += 2 * width)
            merge(laterRuns[i], laterRuns[i + width], laterRuns[std::min(count, i + 2 * width)]);
    }
    // The first run can be all that a growing trace had before, so it is merged only once.
    merge(first, laterRuns.front(), last);
}

/// A sortNearlySorted() that can be cancelled. The first `knownSorted` are not even checked.
template <class Records, class Less>
void sortRecords(Records& records, const Job& job, const Less& less, std::size_t knownSorted = 0) {
    sortNearlySorted(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(knownSorted),
                     records.end(), less, [&job] { job.checkpoint(); });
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
