#pragma once

#include "core/model/building/trace_builder.h"

#include <deque>
#include <mutex>

namespace stallview::cmssw {

/// Records on their way into a builder. Pairing has to go line by line and limits how fast a log
/// loads, so sorting and packing its results is left to the threads that parse.
class RecordQueue {
public:
    struct Batch {
        LaneId lane = 0;
        std::vector<Slice> slices;
        std::vector<Wait> waits;
    };

    void push(Batch batch);
    /// Whether so much is waiting that the thread that pushes had better store it.
    [[nodiscard]] bool isFull();
    /// Stores what is waiting, unless another thread is at it. Any thread may call it.
    void tryToStore(TraceBuilder& builder);
    /// Stores what is waiting. No other thread touches the builder's lanes while the lock is held.
    [[nodiscard]] std::unique_lock<std::mutex> storeAndLock(TraceBuilder& builder);

private:
    std::optional<Batch> pop();
    void store(TraceBuilder& builder);

    std::mutex m_storing;
    std::mutex m_queueing;
    std::deque<Batch> m_batches;
    std::size_t m_records = 0; // in m_batches
};

} // namespace stallview::cmssw
