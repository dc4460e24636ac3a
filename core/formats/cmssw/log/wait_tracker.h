#pragma once

#include "core/formats/cmssw/step.h"

#include <map>

namespace stallview::cmssw {

/// The rule for what is a wait, applied to steps in file order. A module waits from the end of its
/// prefetching to its start. A delayed read on an idle stream has waited at least since the stream
/// last did something.
class WaitTracker {
public:
    /// Not an empty std::optional, which GCC passes through memory at a cost that shows in loading.
    static constexpr Nanos kNoWait = INT64_MAX;

    /// When the wait that `step` ends began, or kNoWait. It may be later than `step`, as clocks
    /// step back.
    [[gnu::always_inline]] Nanos advance(const Step& step, Nanos origin) {
        if (step.has(Step::Extra))
            return kNoWait;
        RowState& row = rowOf(step);
        if (step.action == Action::Ready) {
            take(row, step);
            if (row.ready.size() == kMostSearched) [[unlikely]]
                moveToIndex(row);
            ReadyModule& ready = row.ready.emplace_back();
            ready.since = step.time;
            ready.key = keyOf(step);
        } else if (step.action == Action::Call || step.action == Action::Acquire) {
            if (!step.has(Step::Finish)) {
                ++row.running;
                return take(row, step);
            }
            --row.running;
            row.lastFinish = step.time;
        } else if (step.action == Action::Read || step.action == Action::Source) {
            if (step.has(Step::Finish))
                row.lastFinish = step.time;
            else if (step.action == Action::Source)
                forgetReady(row);
            else if (row.running == 0)
                return row.lastFinish == kNoWait ? origin : row.lastFinish;
        }
        return kNoWait;
    }

    /// Calls `visit(const Step&)` for each module that is ready on a stream and has not started.
    template <class Visit>
    void forEachReady(const Visit& visit) const {
        for (std::uint32_t stream = 0; stream + 1 < m_rows.size(); ++stream) {
            RowState row = m_rows[stream + 1];
            moveToIndex(row);
            for (const auto& [key, since] : row.index)
                visit(Step{since, stream, static_cast<std::uint32_t>(key),
                           static_cast<std::uint32_t>(key >> 32), Action::Ready});
        }
    }

private:
    /// A short list is quickest to search. Ready modules beyond this many go into an index.
    static constexpr std::size_t kMostSearched = 64;

    struct ReadyModule {
        Nanos since = 0;
        std::uint64_t key = 0;
    };
    struct RowState {
        std::vector<ReadyModule> ready;
        std::map<std::uint64_t, Nanos> index;
        std::int64_t running = 0;
        Nanos lastFinish = kNoWait;
    };

    static std::uint64_t keyOf(const Step& step) noexcept {
        return std::uint64_t{step.slot} << 32 | step.subject;
    }

    RowState& rowOf(const Step& step) {
        const std::size_t index = step.has(Step::Global) ? 0 : step.row + 1;
        if (index >= m_rows.size())
            m_rows.resize(index + 1);
        return m_rows[index];
    }

    static void moveToIndex(RowState& row) {
        for (const ReadyModule& ready : row.ready)
            row.index[ready.key] = ready.since;
        row.ready.clear();
    }

    static void forgetReady(RowState& row) noexcept {
        row.ready.clear();
        row.index.clear();
    }

    static Nanos take(RowState& row, const Step& step) noexcept {
        for (std::size_t i = row.ready.size(); i-- > 0;) {
            if (row.ready[i].key == keyOf(step)) {
                const Nanos since = row.ready[i].since;
                row.ready[i].since = row.ready.back().since;
                row.ready[i].key = row.ready.back().key;
                row.ready.pop_back();
                return since;
            }
        }
        if (row.index.empty()) [[likely]]
            return kNoWait;
        const auto indexed = row.index.extract(keyOf(step));
        return indexed ? indexed.mapped() : kNoWait;
    }

    std::vector<RowState> m_rows; // the global row, then the streams
};

} // namespace stallview::cmssw
