#include "core/model/building/slice_merger.h"

namespace stallview {

bool SliceMerger::Cursor::refill() {
    buffered = std::min(buffer.size(), row.size() - unread);
    row.read(unread, std::span(buffer).first(buffered));
    unread += buffered;
    position = 0;
    return buffered > 0;
}

void SliceMerger::add(Row row, std::size_t first) {
    const std::size_t number = m_runCount++;
    if (first >= row.size())
        return;
    auto cursor = std::make_unique<Cursor>();
    cursor->row = std::move(row);
    cursor->number = number;
    cursor->unread = first;
    cursor->refill();
    m_heap.push_back(std::move(cursor));
}

void SliceMerger::siftDown(std::size_t index) {
    for (std::size_t child = 2 * index + 1; child < m_heap.size(); child = 2 * index + 1) {
        if (child + 1 < m_heap.size() &&
            comesBefore(m_heap[child + 1]->slice(), m_heap[child]->slice()))
            ++child;
        if (!comesBefore(m_heap[child]->slice(), m_heap[index]->slice()))
            return;
        m_heap[index].swap(m_heap[child]);
        index = child;
    }
}

const Slice* SliceMerger::nextOfAll() {
    if (m_top == nullptr) {
        for (std::size_t index = m_heap.size() / 2; index-- > 0;)
            siftDown(index);
    } else {
        if (++m_top->position == m_top->buffered && !m_top->refill()) {
            m_heap.front().swap(m_heap.back());
            m_heap.pop_back();
        }
        siftDown(0);
    }
    m_top = m_heap.empty() ? nullptr : m_heap.front().get();
    m_othersStart = INT64_MAX;
    for (std::size_t child = 1; child <= 2 && child < m_heap.size(); ++child)
        m_othersStart = std::min(m_othersStart, m_heap[child]->slice().start);
    return m_top == nullptr ? nullptr : &m_top->slice();
}

} // namespace stallview
