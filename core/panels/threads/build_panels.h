#pragma once

#include "core/model/panel.h"
#include "core/model/run.h"

namespace stallview {

/// Returns the panels of a build's critical path and of a compilation's costs, where the trace has
/// those. `runs` is called on a worker.
[[nodiscard]] std::vector<Panel> buildPanels(const Trace& trace,
                                             const std::function<std::vector<Run>()>& runs,
                                             const PanelScope& scope);

} // namespace stallview
