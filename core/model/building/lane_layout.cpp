#include "core/model/building/lane_layout.h"

namespace stallview {
namespace {

constexpr std::size_t kSlicesPerCheckpoint = 1 << 15;

/// When each row is next free. Rows are grouped, and each group knows a time before which none of
/// its rows is free, so that thousands of open slices do not make the search quadratic.
class FreeRows {
public:
    /// The first row from `row` on that is free at `time`; perhaps a new one.
    std::size_t firstFree(std::size_t row, Nanos time) {
        while (row < m_ends.size()) {
            const std::size_t group = row / kGroup;
            const std::size_t groupEnd = std::min((group + 1) * kGroup, m_ends.size());
            const bool wholeGroup = row % kGroup == 0 && groupEnd - row == kGroup;
            if (m_noneFreeBefore[group] > time) {
                row = groupEnd;
                continue;
            }
            Nanos earliest = kTimeLimit;
            for (; row < groupEnd; ++row) {
                if (m_ends[row] <= time)
                    return row;
                earliest = std::min(earliest, m_ends[row]);
            }
            if (wholeGroup)
                m_noneFreeBefore[group] = earliest;
        }
        return row;
    }

    /// A row's end never falls, which keeps the groups' bounds true.
    void occupy(std::size_t row, Nanos until) {
        if (row >= m_ends.size()) {
            m_ends.resize(row + 1, -kTimeLimit);
            m_noneFreeBefore.resize(row / kGroup + 1, -kTimeLimit);
        }
        m_ends[row] = until;
    }

private:
    static constexpr std::size_t kGroup = 256;
    std::vector<Nanos> m_ends;
    std::vector<Nanos> m_noneFreeBefore;
};

/// The slices that may still enclose a later one, innermost last.
class OpenSlices {
public:
    struct Open {
        Nanos end = 0;
        std::uint32_t row = 0;
        std::uint32_t depth = 0;
    };

    /// The innermost that encloses `slice`. One that ends where `slice` starts does not.
    const Open* parentOf(const Slice& slice) {
        while (!m_stack.empty() && m_stack.back().end <= slice.start)
            m_stack.pop_back();
        // Ends fall towards the top of the stack.
        if (!m_stack.empty() && m_stack.back().end >= slice.end())
            return &m_stack.back();
        const auto after =
            std::partition_point(m_stack.begin(), m_stack.end(),
                                 [&](const Open& open) { return open.end >= slice.end(); });
        return after == m_stack.begin() ? nullptr : &after[-1];
    }

    /// Whatever those that end sooner would enclose from now on, this one encloses too.
    void push(Open open) {
        while (!m_stack.empty() && m_stack.back().end < open.end)
            m_stack.pop_back();
        m_stack.push_back(open);
    }

private:
    std::vector<Open> m_stack;
};

/// A row that is being laid out again. It is unpacked only if it changes.
class RowInProgress {
public:
    RowInProgress() = default;
    RowInProgress(const Row& row, std::size_t keep) {
        if (keep == row.size())
            m_unchanged = row;
        else
            m_builder = RowBuilder(row, keep);
    }

    RowBuilder& builder() {
        if (!m_unchanged.empty()) [[unlikely]] {
            m_builder = RowBuilder(m_unchanged, m_unchanged.size());
            m_unchanged = {};
        }
        return m_builder;
    }
    Row finish() { return m_unchanged.empty() ? m_builder.finish() : std::move(m_unchanged); }

private:
    Row m_unchanged;
    RowBuilder m_builder;
};

} // namespace

// The compiler stops inlining in a unit as large as this folder, unless it is told to.
[[gnu::flatten]] Nanos layOutSlices(std::vector<Row>& rows, SliceInbox& inbox, Withdrawn withdrawn,
                                    LaneKind kind, const Trace& trace, const Job& job) {
    SliceMerger merger;
    const Nanos restart = std::min(inbox.drainInto(merger), withdrawn.earliest);
    if (restart == kEndless)
        return restart;
    const auto canEnclose = [&](StateId state) {
        return kind != LaneKind::Concurrent || trace.states[state].role == StateRole::Span;
    };
    // A withdrawn slice's id may be in the inbox again.
    const std::size_t newRuns = merger.runCount();
    std::sort(withdrawn.ids.begin(), withdrawn.ids.end());
    const auto isWithdrawn = [&](const Slice& slice) {
        return !withdrawn.ids.empty() && merger.run() >= newRuns &&
               std::binary_search(withdrawn.ids.begin(), withdrawn.ids.end(), slice.id);
    };

    std::vector<RowInProgress> results;
    FreeRows freeRows;
    std::vector<std::pair<Slice, OpenSlices::Open>> stillOpen;
    for (std::uint32_t number = 0; number < rows.size(); ++number) {
        Row& row = rows[number];
        const std::size_t keep = row.firstStartingFrom(restart);
        results.emplace_back(row, keep);
        if (keep > 0) {
            const Slice last = row.at(keep - 1);
            freeRows.occupy(number, last.end());
            if (canEnclose(row.state(keep - 1)))
                stillOpen.emplace_back(
                    last, OpenSlices::Open{last.end(), number, row.nesting(keep - 1).depth});
        }
        merger.add(std::move(row), keep);
    }
    rows.clear();
    std::sort(stillOpen.begin(), stillOpen.end(),
              [](const auto& a, const auto& b) { return comesBefore(a.first, b.first); });
    OpenSlices open;
    for (const auto& entry : stillOpen)
        open.push(entry.second);

    std::size_t count = 0;
    while (const Slice* slice = merger.next()) {
        if (++count % kSlicesPerCheckpoint == 0)
            job.checkpoint();
        if (isWithdrawn(*slice))
            continue;
        const OpenSlices::Open* parent = open.parentOf(*slice);
        const Nesting nesting =
            parent != nullptr ? Nesting{parent->depth + 1, parent->row} : Nesting{};
        const std::size_t row =
            freeRows.firstFree(parent != nullptr ? parent->row + 1 : 0, slice->start);
        if (row == results.size())
            results.emplace_back();
        const StateId state = trace.labels[slice->label].state;
        results[row].builder().append(*slice, state, nesting);
        freeRows.occupy(row, slice->end());
        if (canEnclose(state))
            open.push({slice->end(), static_cast<std::uint32_t>(row), nesting.depth});
    }
    for (RowInProgress& result : results)
        rows.push_back(result.finish());
    while (!rows.empty() && rows.back().empty())
        rows.pop_back();
    return restart;
}

[[gnu::flatten]] void mergeIntoRow(Row& row, Nanos validBefore, SliceInbox& inbox,
                                   RowBuilder::Overlap overlap, const Trace& trace,
                                   const Job& job) {
    if (row.empty() && overlap == RowBuilder::Overlap::Allowed) {
        // Such a row's blocks are no different from the inbox's.
        row = Row(inbox.takeSortedBlocks());
        validBefore = kEndless;
    }
    const std::size_t valid = row.firstStartingFrom(validBefore);
    if (inbox.empty() && valid == row.size())
        return;
    SliceMerger merger;
    const std::size_t keep = std::min(valid, row.firstStartingFrom(inbox.drainInto(merger)));
    const std::size_t newRuns = merger.runCount();
    RowBuilder builder(row, keep, overlap);
    merger.add(std::move(row), keep);
    std::size_t count = 0;
    while (const Slice* slice = merger.next()) {
        if (++count % kSlicesPerCheckpoint == 0)
            job.checkpoint();
        if (slice->start < validBefore || merger.run() < newRuns)
            builder.append(*slice, trace.labels[slice->label].state);
    }
    row = builder.finish();
}

} // namespace stallview
