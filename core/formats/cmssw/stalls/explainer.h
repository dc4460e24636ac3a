#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview::cmssw {

/// Explains a stall by what the rest of its job did meanwhile. No CMSSW log records what a module
/// waits for, so every cause is Evidence::Coincident.
[[nodiscard]] std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job);

} // namespace stallview::cmssw
