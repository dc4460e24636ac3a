#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview {

/// Explains the waits that WorkerWaits records, and every wait that never ended.
[[nodiscard]] std::shared_ptr<const Explainer> workerExplainer(const TracePtr& run, const Job& job);

} // namespace stallview
