#include "core/model/slice_inbox.h"

namespace stallview {
namespace {

/// Writers emit a slice when it ends, so most are a few places from their own. Insertion sort is
/// linear then; it gives way to a general sort once it has moved too much.
void sortNearlySorted(std::vector<Slice>& slices) {
    std::size_t movesLeft = slices.size() * 16;
    for (std::size_t i = 1; i < slices.size(); ++i) {
        if (!comesBefore(slices[i], slices[i - 1]))
            continue;
        const Slice moving = slices[i];
        std::size_t place = i;
        for (; place > 0 && comesBefore(moving, slices[place - 1]); --place)
            slices[place] = slices[place - 1];
        slices[place] = moving;
        if (i - place > movesLeft) {
            std::sort(slices.begin(), slices.end(),
                      [](const Slice& a, const Slice& b) { return comesBefore(a, b); });
            return;
        }
        movesLeft -= i - place;
    }
}

} // namespace

void SliceInbox::packLoose() {
    sortNearlySorted(m_loose);
    m_runs.push_back(std::make_shared<const Block>(m_loose));
    m_loose.clear();
}

Nanos SliceInbox::drainInto(SliceMerger& merger) {
    if (!m_loose.empty())
        packLoose();
    Nanos earliest = kTimeLimit;
    for (std::shared_ptr<const Block>& run : m_runs) {
        earliest = std::min(earliest, run->extent().begin);
        merger.add(Row({std::move(run)}));
    }
    *this = {};
    return earliest;
}

} // namespace stallview
