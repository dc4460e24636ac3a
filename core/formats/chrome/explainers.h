#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview::chrome {

/// For the waits of the worker rule.
[[nodiscard]] std::shared_ptr<const Explainer> workerExplainer(const TracePtr& trace,
                                                               const Job& job);
/// For gaps in a GPU's compute. Other waits, from merged files without a GPU, go to the above.
[[nodiscard]] std::shared_ptr<const Explainer> gpuExplainer(const TracePtr& trace, const Job& job);

/// A slice's name as it stands in a sentence.
[[nodiscard]] std::string mention(const Trace& trace, LabelId label);

} // namespace stallview::chrome
