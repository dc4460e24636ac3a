#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview {

/// Explains the gaps in a GPU's compute, and passes every other wait to workerExplainer().
[[nodiscard]] std::shared_ptr<const Explainer> gpuExplainer(const TracePtr& run, const Job& job);

} // namespace stallview
