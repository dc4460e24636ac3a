#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview {

/// Returns the panels of time by name, time by thread, and parallelism.
[[nodiscard]] std::vector<Panel> threadPanels(const TracePtr& trace, const PanelScope& scope);

} // namespace stallview
