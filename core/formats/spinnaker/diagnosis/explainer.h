#pragma once

#include "core/diagnosis/explanation.h"

#include <memory>

namespace stallview::spinnaker {

/// A stall is one algorithm's own timer, so its cause is that algorithm and its kind of work.
[[nodiscard]] std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job);

} // namespace stallview::spinnaker
