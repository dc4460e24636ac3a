#include "core/formats/cmssw/assembly/record_queue.h"

namespace stallview::cmssw {

void RecordQueue::push(Batch batch) {
    const std::scoped_lock lock(m_queueing);
    m_records += batch.slices.size() + batch.waits.size();
    m_batches.push_back(std::move(batch));
}

bool RecordQueue::isFull() {
    // The records of several chunks, so that it seldom happens while other threads are at work.
    constexpr std::size_t kMostRecords = 1 << 19;
    const std::scoped_lock lock(m_queueing);
    return m_records > kMostRecords;
}

std::optional<RecordQueue::Batch> RecordQueue::pop() {
    const std::scoped_lock lock(m_queueing);
    if (m_batches.empty())
        return {};
    Batch batch = std::move(m_batches.front());
    m_batches.pop_front();
    m_records -= batch.slices.size() + batch.waits.size();
    return batch;
}

void RecordQueue::store(TraceBuilder& builder) {
    while (const std::optional<Batch> batch = pop()) {
        builder.addSlices(batch->lane, batch->slices);
        for (const Wait& wait : batch->waits)
            builder.addWait(batch->lane, wait);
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
