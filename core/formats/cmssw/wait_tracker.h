#pragma once

#include "core/formats/cmssw/step.h"

#include <optional>

namespace stallview::cmssw {

/// The rule for what is a wait, applied to steps in file order. A module waits from the end of its
/// prefetching to its start. A delayed read on an idle stream has waited at least since the stream
/// last did something.
class WaitTracker {
public:
    /// If `step` ends a wait, when that began. It may be later than `step`, as clocks step back.
    std::optional<Nanos> advance(const Step& step, Nanos origin) {
        if (step.has(Step::Extra))
            return {};
        RowState& row = rowOf(step);
        if (step.action == Action::Ready) {
            take(row, step);
            if (row.ready.size() == kMaxOpenOnRow)
                row.ready.clear();
            row.ready.push_back({step.time, keyOf(step)});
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
                row.ready.clear();
            else if (row.running == 0)
                return row.lastFinish.value_or(origin);
        }
        return {};
    }

private:
    struct ReadyModule {
        Nanos since = 0;
        std::uint64_t key = 0;
    };
    struct RowState {
        std::vector<ReadyModule> ready;
        std::int64_t running = 0;
        std::optional<Nanos> lastFinish;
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

    static std::optional<Nanos> take(RowState& row, const Step& step) noexcept {
        for (std::size_t i = row.ready.size(); i-- > 0;) {
            if (row.ready[i].key == keyOf(step)) {
                const Nanos since = row.ready[i].since;
                row.ready[i] = row.ready.back();
                row.ready.pop_back();
                return since;
            }
        }
        return {};
    }

    std::vector<RowState> m_rows; // the global row, then the streams
};

} // namespace stallview::cmssw
