#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

namespace stallview {

/// The means and limits of one piece of background work. A default Job uses every core and is
/// never cancelled.
struct Job {
    std::stop_token stop;
    unsigned threads = 0;          ///< 0: one for each core that the process may use
    std::uint64_t memoryLimit = 0; ///< bytes for the whole process; 0: defaultMemoryLimit()

    [[nodiscard]] unsigned threadCount() const;

    /// Throws Cancelled after a stop request, and Error once memory is past the limit. Cheap
    /// enough to call every few thousand records, from any thread.
    void checkpoint() const;

    /// Throws Error if `bytes` more would pass the memory limit. Call it before a large allocation.
    void requireMemory(std::uint64_t bytes) const;
};

/// Calls `work` with 0..count-1 on the job's threads, with a checkpoint before each. The first
/// exception stops the rest and is thrown again here.
void parallelFor(const Job& job, std::size_t count, const std::function<void(std::size_t)>& work);

} // namespace stallview
