#pragma once

#include "core/diagnosis/gpu/code_profile.h"
#include "core/model/run.h"
#include "core/panels/panel_builder.h"

#include <mutex>

namespace stallview {

/// Finds the runs of a trace, on a worker.
using RunSource = std::function<std::vector<Run>()>;

/// Returns the panels about GPUs. Each shows one run, and offers a choice if there are several.
[[nodiscard]] std::vector<Panel> gpuPanels(const RunSource& runs, const PanelScope& scope);

/// Returns the SQL tables `operator`, `module` and `collective`, over all runs.
[[nodiscard]] std::vector<SqlTable> gpuSqlTables(const RunSource& runs);

/// What the panels of one run share. Their links name slices and ranges, which are the same in the
/// run and in the whole trace, and never lanes.
struct GpuView {
    GpuView(const Run& run, const PanelScope& scope, const Job& job);

    GpuRun gpus;
    std::vector<RankSteps> steps;
    std::vector<DeviceTime> times; ///< of the devices in the scope

    [[nodiscard]] const std::string& rankOf(const DeviceTime& time) const {
        return gpus.ranks()[time.device->rank];
    }
    /// Works it out at the first call.
    [[nodiscard]] const CodeProfile& profile(const Job& job) const;

private:
    mutable std::mutex m_mutex;
    mutable std::optional<CodeProfile> m_profile;
};

// Each of these fills one panel.
void fillGpuTime(const GpuView& view, PanelBuilder& panel);
void fillKernels(const GpuView& view, PanelBuilder& panel);
void fillLaunchDelays(const GpuView& view, PanelBuilder& panel);
void fillIdleTime(const GpuView& view, PanelBuilder& panel);
void fillOperators(const GpuView& view, PanelBuilder& panel);
void fillSynchronisations(const GpuView& view, PanelBuilder& panel);
void fillCollectives(const GpuView& view, PanelBuilder& panel);

// A panel shows each of these tables, and SQL has them too.
[[nodiscard]] Table operatorTable(const GpuView& view, const Job& job);
[[nodiscard]] Table moduleTable(const GpuView& view, const Job& job);
[[nodiscard]] Table collectiveTable(const GpuView& view, const Job& job);

} // namespace stallview
