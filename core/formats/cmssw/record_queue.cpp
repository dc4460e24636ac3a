#include "core/formats/cmssw/record_queue.h"

namespace stallview::cmssw {

void RecordQueue::push(Batch batch) {
    const std::scoped_lock lock(m_queueing);
    m_batches.push_back(std::move(batch));
}

std::optional<RecordQueue::Batch> RecordQueue::pop() {
    const std::scoped_lock lock(m_queueing);
    if (m_batches.empty())
        return {};
    Batch batch = std::move(m_batches.front());
    m_batches.pop_front();
    return batch;
}

void RecordQueue::store(TraceBuilder& builder) {
    while (const std::optional<Batch> batch = pop()) {
        builder.addSlices(batch->lane, batch->slices);
        builder.addWaits(batch->lane, batch->waits);
    }
}

void RecordQueue::tryToStore(TraceBuilder& builder) {
    if (const std::unique_lock lock(m_storing, std::try_to_lock); lock)
        store(builder);
}

std::unique_lock<std::mutex> RecordQueue::storeAndLock(TraceBuilder& builder) {
    std::unique_lock lock(m_storing);
    store(builder);
    return lock;
}

} // namespace stallview::cmssw
