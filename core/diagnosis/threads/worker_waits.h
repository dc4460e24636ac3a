#pragma once

#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/threads/implied_waits.h"
#include "core/import/states.h"
#include "core/import/wait_rules.h"

namespace stallview {

/// For each label, the label of a wait of one kind that is named after it.
class WaitLabels {
public:
    explicit WaitLabels(std::string_view kind) : m_kind(kind) {}

    /// Covers the builder's first `labelCount` labels.
    void extend(TraceBuilder& builder, std::size_t labelCount) {
        const StringId category = builder.intern(m_kind);
        while (m_labels.size() < labelCount) {
            const StringId name = builder.labels()[m_labels.size()].name;
            m_labels.push_back(
                builder.label({name != 0 ? name : category, category, state::Waiting}));
        }
    }
    [[nodiscard]] LabelId operator[](LabelId label) const noexcept { return m_labels[label]; }

private:
    std::string_view m_kind;
    std::vector<LabelId> m_labels;
};

/// Records the gaps between each worker's top-level slices, its outermost slices that wait or load
/// data, and the waits that other threads imply.
class WorkerWaits {
public:
    [[nodiscard]] static StallRule rule();

    void update(TraceBuilder& builder, const std::vector<LaneId>& workers, Flows& flows,
                Changes changes, const Job& job);

private:
    struct Worker {
        bool hasWork = false;
        /// The start of the first slice which shows that the lane's gaps are not waits.
        Nanos firstUntracedSign = kEndless;
    };

    void extendLabels(TraceBuilder& builder);
    /// Binds again the flows that `changes` may affect, and adds their targets to it.
    void updateFlows(const std::vector<LaneId>& workers, Flows& flows, Changes& changes,
                     const Job& job);
    [[nodiscard]] std::vector<BoundFlow>::iterator firstFlowFrom(Nanos arrival);
    void updateLane(TraceBuilder& builder, LaneId lane, Nanos from,
                    const std::vector<BoundFlow>& flows, const Job& job);
    [[nodiscard]] Wait gapBefore(const Slice& next, Nanos since, LaneId lane,
                                 const std::vector<BoundFlow>& flows) const;

    std::vector<Worker> m_workers;  // by lane
    std::vector<BoundFlow> m_flows; // in order of arrival
    ImpliedWaits m_implied;
    /// The only thread of a program has nobody to wait for, so its gaps are untraced time.
    bool m_isAlone = false;
    bool m_hasSkippedFlows = false; // in the first update, which is usually the only one
    WaitLabels m_idleLabels{kind::kIdle};
    WaitLabels m_flowLabels{kind::kFlow};
    std::vector<std::optional<LabelId>> m_ownLabels; // of slices that are waits themselves
};

} // namespace stallview
