#include "core/diagnosis/threads/worker_explainer.h"

#include "core/base/stable_sort.h"
#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/wait_attribution.h"

#include <fmt/format.h>

namespace stallview {
namespace {

class WorkerExplainer final : public Explainer {
public:
    WorkerExplainer(const TracePtr& trace, const Job& job)
        : m_owner(trace), m_trace(*trace), m_attribution(m_trace, job) {}

    [[nodiscard]] Explanation explain(const Stall& stall, Detail detail) const override {
        const WaitReason reason = m_attribution.reasonFor(stall.lane, stall);
        Explanation out{m_attribution.causesOf(stall, reason)};
        if (detail != Detail::Full)
            return out;
        if (reason.blamed)
            out.blamed.push_back(*reason.blamed);
        out.sentence = opening(stall);
        if (m_trace.isUnfinished(stall.label))
            out.sentence += " It was still waiting when the trace ended.";
        else if (reason.kind == kind::kStraggler)
            out.sentence += aboutLastRank(stall, reason, out.blamed);
        else if (reason.wakeUp)
            out.sentence += aboutWakeUp(stall, reason);
        else if (reason.kind == kind::kIdle || reason.kind == kind::kWait ||
                 reason.kind == kind::kStarved || reason.kind == kind::kLock)
            out.sentence += aboutOtherThreads(stall, out.blamed);
        return out;
    }

private:
    [[nodiscard]] std::string opening(const Stall& stall) const {
        const std::string_view category = m_trace.category(stall.label);
        const bool isGap = category == kind::kIdle || category == kind::kFlow;
        return fmt::format("{} {} for {} {} {}.", m_trace.lanes[stall.lane].name,
                           isGap ? "was idle" : "waited", formatDuration(stall.duration),
                           isGap ? "before" : "in", mention(m_trace, stall.label));
    }

    [[nodiscard]] std::string aboutLastRank(const Stall& stall, const WaitReason& reason,
                                            std::vector<SliceRef>& blamed) const {
        std::string text = fmt::format(" The last to arrive was {}, after {}.", reason.name,
                                       formatDuration(reason.until - stall.start));
        const Collective* collective = reason.collective.collective;
        if (collective == nullptr)
            return text;
        CodeTimes late;
        CodeTimes prompt;
        m_attribution.collectives().sampleApproach(*collective, collective->last(), late, prompt);
        const std::optional<CodeTimes::Entry> excess = largestExcess(late, prompt);
        if (excess && excess->key != 0) {
            text +=
                fmt::format(" It had spent about {} longer in {} than the first to arrive.",
                            formatDuration(excess->total), mention(m_trace.strings[excess->key]));
            blamed.push_back(excess->example);
        } else if (excess) {
            text += " It had itself been waiting in another collective.";
        }
        if (const auto call = m_trace.findSlice(collective->last().slice, collective->last().lane))
            blamed.push_back(*call);
        return text;
    }

    [[nodiscard]] std::string aboutWakeUp(const Stall& stall, const WaitReason& reason) const {
        const std::string waker = m_trace.lanePath(reason.wakeUp->slice.lane);
        const std::string code = mention(reason.name);
        if (reason.kind == kind::kFlow) {
            return fmt::format(" A flow shows that it needed {} on {}, which {}.", code, waker,
                               m_trace.slice(*reason.blamed).end() > stall.end()
                                   ? "was still running"
                                   : "ended " + formatDuration(reason.until - stall.start) +
                                         " into that time");
        }
        if (reason.kind == kind::kLock)
            return fmt::format(" It went on as {} released a lock, which it had held in {}.", waker,
                               code);
        const std::string meanwhile = fmt::format("Meanwhile {} was mostly in {}",
                                                  m_trace.lanePath(reason.blamed->lane), code);
        if (reason.kind == kind::kIdle)
            return fmt::format(" The trace records no dependency. {}, and the gap ended with a "
                               "slice of {}, which may be chance.",
                               meanwhile, waker);
        return fmt::format(" It went on just after {} on {}. {}.",
                           mention(m_trace, m_trace.slice(reason.wakeUp->slice).label), waker,
                           meanwhile);
    }

    /// Nothing ended the wait, so this only says what else was going on.
    [[nodiscard]] std::string aboutOtherThreads(const Stall& stall,
                                                std::vector<SliceRef>& shown) const {
        constexpr std::size_t kMostShown = 12;
        std::vector<SliceRef> busy;
        for (const LaneId lane : m_attribution.wakeUps().neighboursOf(stall.lane)) {
            const std::optional<SliceRef> slice = deepestCovering(m_trace, lane, stall.range());
            if (lane != stall.lane && slice && m_trace.state(m_trace.slice(*slice).label).isBusy())
                busy.push_back(*slice);
        }
        if (busy.empty())
            return " The trace records no dependency, and no other thread spent most of that time "
                   "in one slice.";
        // A slice far longer than the stall runs through everything, and says least about it.
        const auto reach = [&](SliceRef slice) {
            return m_trace.slice(slice).range().united(stall.range()).length();
        };
        stableSort(busy, [&](SliceRef a, SliceRef b) { return reach(a) < reach(b); });
        shown.assign(busy.begin(),
                     busy.begin() + static_cast<std::ptrdiff_t>(std::min(busy.size(), kMostShown)));
        const Slice closest = m_trace.slice(busy.front());
        return fmt::format(
            " The trace records no dependency. Meanwhile {} spent {} in {}{}, which may be chance.",
            m_trace.lanePath(busy.front().lane),
            formatDuration(closest.range().overlap(stall.range())), mention(m_trace, closest.label),
            busy.size() > 1 ? ", with " + formatCount(busy.size() - 1, "other thread") + " busy"
                            : "");
    }

    TracePtr m_owner;
    const Trace& m_trace;
    WaitAttribution m_attribution;
};

} // namespace

std::shared_ptr<const Explainer> workerExplainer(const TracePtr& run, const Job& job) {
    return std::make_shared<WorkerExplainer>(run, job);
}

} // namespace stallview
