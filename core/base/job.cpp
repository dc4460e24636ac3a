#include "core/base/job.h"

#include "core/base/error.h"
#include "core/base/memory.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <sched.h>
#include <thread>
#include <vector>

namespace stallview {

unsigned Job::threadCount() const {
    if (threads > 0)
        return threads;
    // A batch system pins a job to some of the node's cores.
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return static_cast<unsigned>(std::max(1, CPU_COUNT(&allowed)));
    return std::max(1U, std::thread::hardware_concurrency());
}

void Job::checkpoint() const {
    if (stop.stop_requested())
        throw Cancelled();
    // Asking the kernel costs microseconds, and memory grows by only megabytes in this time.
    constexpr auto kInterval = std::chrono::milliseconds(5);
    thread_local std::chrono::steady_clock::time_point lastCheck;
    const auto now = std::chrono::steady_clock::now();
    if (now - lastCheck < kInterval)
        return;
    lastCheck = now;
    requireMemory(0);
}

void Job::requireMemory(std::uint64_t bytes) const {
    const std::uint64_t limit = memoryLimit > 0 ? memoryLimit : defaultMemoryLimit();
    holdThreadTo(limit);
    if (!hasRoomFor(bytes, limit))
        throw MemoryLimitError(describeShortage(bytes, limit));
}

// This is not oneTBB's, which gives ThreadSanitizer false races (83 in a correct loop of ten lines,
// with 2021.8) and aborts the program when the system refuses a thread.
void parallelFor(const Job& job, std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::exception_ptr failure;
    std::mutex failureMutex;
    const auto drain = [&] {
        try {
            for (std::size_t index = next++; index < count; index = next++) {
                job.checkpoint();
                work(index);
            }
        } catch (...) {
            next = count;
            const std::scoped_lock lock(failureMutex);
            if (!failure)
                failure = std::current_exception();
        }
    };
    {
        std::vector<std::jthread> helpers;
        try {
            while (helpers.size() + 1 < std::min<std::size_t>(job.threadCount(), count))
                helpers.emplace_back(drain);
        } catch (const std::system_error&) {
            // No more threads to be had: those that started share the work.
        }
        drain();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace stallview
