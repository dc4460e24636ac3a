#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview::cmssw {

/// The job as a whole, its modules, its slowest events and its run and lumi boundaries.
[[nodiscard]] std::vector<Panel> jobPanels(const TracePtr& trace, const PanelScope& scope);

} // namespace stallview::cmssw
