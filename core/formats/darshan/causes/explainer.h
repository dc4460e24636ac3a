#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview::darshan {

// Classes of cause. A log without DXT also has "read", "write" and kMetadataKind.
inline constexpr std::string_view kStragglerKind = "straggler";
inline constexpr std::string_view kContentionKind = "contention";
inline constexpr std::string_view kSlowOperationKind = "slow operation";

[[nodiscard]] std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job);

} // namespace stallview::darshan
