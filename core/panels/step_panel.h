#pragma once

#include "core/model/panel.h"
#include "core/model/run.h"

namespace stallview {

/// Returns the panel "steps": the time for a step on each rank of each run.
[[nodiscard]] Panel stepPanel(std::function<std::vector<Run>()> runs, const PanelScope& scope);

} // namespace stallview
