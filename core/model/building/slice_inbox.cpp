#include "core/model/building/slice_inbox.h"

namespace stallview {
namespace {

/// Writers emit a slice when it ends, so most are a few places from their own, or they list one
/// kind of slice after another. So a slice is moved back to its place if that is near, and
/// otherwise starts a new run. The runs are then merged.
[[gnu::flatten]] void sortNearlySorted(std::vector<Slice>& slices) {
    constexpr std::ptrdiff_t kNear = 32;
    const auto less = [](const Slice& a, const Slice& b) { return comesBefore(a, b); };
    std::vector<Slice*> runs{slices.data()};
    Slice* const end = slices.data() + slices.size();
    for (Slice* slice = slices.data() + 1; slice < end; ++slice) {
        if (!less(*slice, slice[-1]))
            continue;
        Slice* const first = runs.back();
        if (slice - first > kNear && less(*slice, slice[-kNear])) {
            runs.push_back(slice);
            continue;
        }
        const Slice moving = *slice;
        Slice* place = slice;
        for (; place > first && less(moving, place[-1]); --place)
            *place = place[-1];
        *place = moving;
    }
    const std::size_t count = runs.size();
    runs.push_back(end);
    std::vector<Slice> buffer;
    for (std::size_t width = 1; width < count; width *= 2) {
        for (std::size_t run = 0; run + width < count; run += 2 * width) {
            // Only the part where the two interleave has to move.
            Slice* right = runs[run + width];
            Slice* const last = runs[std::min(count, run + 2 * width)];
            Slice* out = std::upper_bound(runs[run], right, *right, less);
            buffer.assign(out, right);
            for (const Slice& left : buffer) {
                while (right != last && less(*right, left))
                    *out++ = *right++;
                *out++ = left;
            }
        }
    }
}

} // namespace

void SliceInbox::add(std::span<const Slice> slices) {
    constexpr std::size_t kFull = Block::kCapacity + kHeldBack;
    while (!slices.empty()) {
        const std::span<const Slice> part =
            slices.first(std::min(slices.size(), kFull - m_loose.size()));
        slices = slices.subspan(part.size());
        if (m_loose.size() + part.size() >= Block::kCapacity / 2)
            m_loose.reserve(kFull);
        m_loose.insert(m_loose.end(), part.begin(), part.end());
        if (m_loose.size() == kFull)
            packRun();
    }
}

[[gnu::noinline]] void SliceInbox::packRun() {
    sortNearlySorted(m_loose);
    const std::size_t count = std::min(m_loose.size(), Block::kCapacity);
    m_runs.push_back(std::make_shared<const Block>(std::span(m_loose).first(count)));
    m_loose.erase(m_loose.begin(), m_loose.begin() + static_cast<std::ptrdiff_t>(count));
}

Row::Blocks SliceInbox::takeSortedBlocks() {
    Slice leastAfter{kEndless};
    for (const Slice& slice : m_loose)
        leastAfter = std::min(leastAfter, slice, comesBefore);
    std::size_t sorted = m_runs.size();
    for (std::size_t run = m_runs.size(); run-- > 0;) {
        Slice edge;
        m_runs[run]->unpack(Block::kCapacity - 1, {&edge, 1});
        if (comesBefore(leastAfter, edge))
            sorted = run;
        m_runs[run]->unpack(0, {&edge, 1});
        leastAfter = std::min(leastAfter, edge, comesBefore);
    }
    const auto end = m_runs.begin() + static_cast<std::ptrdiff_t>(sorted);
    Row::Blocks blocks(m_runs.begin(), end);
    m_runs.erase(m_runs.begin(), end);
    return blocks;
}

Nanos SliceInbox::drainInto(SliceMerger& merger) {
    while (!m_loose.empty())
        packRun();
    Nanos earliest = kEndless;
    for (std::shared_ptr<const Block>& run : m_runs) {
        earliest = std::min(earliest, run->extent().begin);
        merger.add(Row({std::move(run)}));
    }
    *this = {};
    return earliest;
}

} // namespace stallview
