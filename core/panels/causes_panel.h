#pragma once

#include "core/diagnosis/explanation.h"
#include "core/model/panel.h"

namespace stallview {

/// Returns the trace's explainer, which may be null. It is called on a worker.
using ExplainerSource = std::function<std::shared_ptr<const Explainer>(const Job&)>;

/// The stalled time of the scope's lanes, clipped to its range, by cause. Its key is "causes".
[[nodiscard]] Panel causesPanel(TracePtr trace, PanelScope scope, ExplainerSource explainer);

} // namespace stallview
