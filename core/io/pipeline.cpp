#include "core/io/pipeline.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace stallview {
namespace {

/// With two serial stages, more threads than this would only hold more buffers.
constexpr std::size_t kMaxPipelineThreads = 32;

std::size_t pipelineThreads(const Job& job) {
    return std::min<std::size_t>(job.threadCount(), kMaxPipelineThreads);
}

/// No thread owns a stage. Consuming comes first, since it can hold the others up. A thread parses
/// the chunk that it has just read, while that is in its cache.
///
/// oneTBB's pipeline is not used, for the reasons given at parallelFor().
class Pipeline {
public:
    Pipeline(const Job& job, const PipelineStages& stages)
        : m_job(job), m_stages(stages), m_threadLimit(pipelineThreads(job)),
          m_slots(pipelineSlots(job)) {
        for (std::size_t slot = m_slots.size(); slot-- > 0;)
            m_free.push_back(slot);
    }

    void run() {
        work();
        // Only a thread that takes a stage starts another, and none takes one any more.
        m_helpers.clear();
        if (m_failure)
            std::rethrow_exception(m_failure);
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    struct Slot {
        bool parsed = false;
        std::exception_ptr failure; // of fill or parse: thrown when its turn to be consumed comes
    };

    [[nodiscard]] bool canConsume() const {
        return !m_consuming && !m_inOrder.empty() && m_slots[m_inOrder.front()].parsed;
    }
    [[nodiscard]] bool canFill() const { return !m_filling && !m_ended && !m_free.empty(); }
    [[nodiscard]] bool done() const {
        return m_failure || (m_ended && !m_filling && m_inOrder.empty());
    }

    void work() {
        Lock lock(m_mutex);
        try {
            while (!done()) {
                if (canConsume()) {
                    consume(lock);
                } else if (canFill()) {
                    if (const std::optional<std::size_t> slot = fill(lock))
                        parse(lock, *slot);
                } else {
                    ++m_idle;
                    m_changed.wait(lock);
                    --m_idle;
                }
            }
        } catch (...) {
            if (!lock)
                lock.lock();
            if (!m_failure)
                m_failure = std::current_exception();
        }
        m_changed.notify_all();
    }

    /// Threads start only when there is work for them, so a small file costs few.
    void shareRemainingWork() {
        if (!canConsume() && !canFill())
            return;
        if (m_idle > 0) {
            m_changed.notify_one();
        } else if (m_helpers.size() + 1 < m_threadLimit) {
            try {
                m_helpers.emplace_back([this] { work(); });
            } catch (const std::system_error&) {
                m_threadLimit = m_helpers.size() + 1;
            }
        }
    }

    /// Runs a stage without the lock, and returns what it threw.
    template <typename Stage>
    std::exception_ptr runStage(Lock& lock, const Stage& stage) {
        shareRemainingWork();
        lock.unlock();
        m_job.checkpoint();
        std::exception_ptr failure;
        try {
            stage();
        } catch (...) {
            failure = std::current_exception();
        }
        lock.lock();
        return failure;
    }

    std::optional<std::size_t> fill(Lock& lock) {
        const std::size_t slot = m_free.back();
        m_free.pop_back();
        m_filling = true;
        bool filled = false;
        const std::exception_ptr failure = runStage(lock, [&] { filled = m_stages.fill(slot); });
        m_filling = false;
        m_slots[slot] = {.parsed = !filled, .failure = failure};
        if (filled || failure)
            m_inOrder.push_back(slot);
        if (filled)
            return slot;
        m_ended = true;
        return {};
    }

    void parse(Lock& lock, std::size_t slot) {
        const std::exception_ptr failure = runStage(lock, [&] { m_stages.parse(slot); });
        m_slots[slot] = {.parsed = true, .failure = failure};
        if (failure)
            m_ended = true;
    }

    void consume(Lock& lock) {
        const std::size_t slot = m_inOrder.front();
        m_consuming = true;
        std::exception_ptr failure = m_slots[slot].failure;
        if (!failure)
            failure = runStage(lock, [&] { m_stages.consume(slot); });
        if (failure)
            std::rethrow_exception(failure);
        m_consuming = false;
        m_inOrder.pop_front();
        m_free.push_back(slot);
    }

    const Job& m_job;
    const PipelineStages& m_stages;
    std::size_t m_threadLimit;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::vector<Slot> m_slots;
    std::vector<std::size_t> m_free;   // a stack, so that the warmest buffers are used again
    std::deque<std::size_t> m_inOrder; // filled and not yet consumed
    bool m_filling = false;
    bool m_consuming = false;
    bool m_ended = false;
    std::size_t m_idle = 0;
    std::exception_ptr m_failure;
    std::vector<std::jthread> m_helpers;
};

} // namespace

std::size_t pipelineSlots(const Job& job) {
    // Spare slots let the others go on while one thread is slow with the oldest chunk.
    const std::size_t threads = pipelineThreads(job);
    return threads == 1 ? 1 : threads + std::max<std::size_t>(3, threads / 2);
}

void runPipeline(const Job& job, const PipelineStages& stages) {
    Pipeline(job, stages).run();
}

} // namespace stallview
