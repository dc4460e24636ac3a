#include "core/analysis/self_time.h"

#include "core/base/stable_sort.h"
#include "core/model/building/slice_merger.h"

#include <algorithm>

namespace stallview {

void walkNested(const Lane& lane, TimeRange range, const Job& job,
                const std::function<void(const WalkedSlice&)>& visit) {
    // A row's slices are disjoint, so each row has one slice open at a time.
    struct OpenSlice : WalkedSlice {
        std::size_t next = 0;
        Nanos coveredUntil = 0;
        bool isOpen = false;
        std::vector<std::uint32_t> childRows;
    };
    std::vector<OpenSlice> rows(lane.rows.size());
    std::vector<OpenSlice*> closing;
    const auto close = [&](OpenSlice& first) {
        for (closing = {&first}; !closing.empty();) {
            OpenSlice& slice = *closing.back();
            if (slice.childRows.empty()) {
                visit(slice);
                slice.isOpen = false;
                closing.pop_back();
                continue;
            }
            OpenSlice& child = rows[slice.childRows.back()];
            slice.childRows.pop_back();
            if (child.isOpen && child.parent == &slice)
                closing.push_back(&child);
        }
    };

    std::uint64_t order = 0;
    const auto open = [&](const Slice& slice, std::uint32_t row) {
        if (order % 32768 == 0)
            job.checkpoint();
        OpenSlice& own = rows[row];
        if (own.isOpen)
            close(own);
        const auto index = static_cast<std::uint32_t>(own.next++);
        static_cast<WalkedSlice&>(own) = {slice, row, index, order++, range.overlap(slice.range())};
        own.coveredUntil = slice.start;
        own.isOpen = true;
        const Nesting nesting = lane.rows[row].nesting(index);
        if (OpenSlice& parent = rows[nesting.parentRow]; nesting.depth > 0 && parent.isOpen) {
            own.parent = &parent;
            parent.self -= range.overlap({std::max(slice.start, parent.coveredUntil), slice.end()});
            parent.coveredUntil = std::max(parent.coveredUntil, slice.end());
            if (parent.childRows.empty() || parent.childRows.back() != row)
                parent.childRows.push_back(row);
        }
    };

    SliceMerger merger;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row].next = lane.rows[row].touching(range).first;
        merger.add(lane.rows[row], rows[row].next);
    }
    // Slices of one range come in the order of the file. Among them an unfinished one, which was
    // cut at the trace's end, is the parent wherever it stands.
    using Placed = std::pair<std::uint32_t, Slice>;
    std::vector<Placed> twins;
    const auto openTwins = [&] {
        if (!std::ranges::is_sorted(twins, {}, &Placed::first))
            stableSort(twins, std::less(), &Placed::first);
        for (const auto& [row, slice] : twins)
            open(slice, row);
        twins.clear();
    };
    for (const Slice* slice = merger.next(); slice != nullptr && slice->start <= range.end;
         slice = merger.next()) {
        if (!twins.empty() && twins.back().second.range() != slice->range())
            openTwins();
        twins.emplace_back(static_cast<std::uint32_t>(merger.run()), *slice);
    }
    openTwins();
    for (OpenSlice& slice : rows) {
        if (slice.isOpen)
            close(slice);
    }
}

} // namespace stallview
