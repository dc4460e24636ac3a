#pragma once

#include "core/diagnosis/explanation.h"
#include "core/panels/flame_tree.h"

namespace stallview {

class LaunchIndex;

/// Weighs the call stacks of a trace's range and lanes. Each weighing takes O(slices).
class FlameStacks {
public:
    /// Unless `allFrames` is set, frames that only pass a call on are left out. The first three
    /// arguments must outlive it.
    FlameStacks(const Trace& trace, const PanelScope& scope, const Job& job, bool allFrames);

    /// Gives each stack its own time, and each sampled stack its lane's usual sampling period.
    [[nodiscard]] FlameTree byTime();
    /// Gives the time of each piece of device work to the stack that launched it.
    [[nodiscard]] FlameTree byDeviceTime();
    /// Gives each part of a stall to the stack that is blamed for it. `explainer` may be null.
    [[nodiscard]] FlameTree byStalledTime(const Explainer* explainer);

    [[nodiscard]] std::string_view name(FlameTree::Name number) const { return m_names[number]; }

private:
    FlameTree::Name numberOf(std::string text);
    template <class Visit>
    void placeSlices(FlameTree& tree, LaneId lane, TimeRange range, Visit visit);
    void placeAllSlices(FlameTree& tree);
    void addDeviceWork(FlameTree& tree, const LaunchIndex& launches, LaneId lane);
    void addSamples(FlameTree& tree, LaneId lane);

    const Trace& m_trace;
    const PanelScope& m_scope;
    const Job& m_job;
    std::vector<std::string> m_names;
    std::unordered_map<std::string, FlameTree::Name> m_numbers;
    std::vector<FlameTree::Name> m_labelNames;
    FlameTree::Name m_deviceName = 0;
    std::vector<FlameTree::Node> m_nodes; // by the id of each slice that has been placed
    std::vector<bool> m_inScope;          // by id, after placeAllSlices()
};

} // namespace stallview
