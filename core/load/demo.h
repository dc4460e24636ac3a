#pragma once

#include "core/load/loader.h"

namespace stallview {

/// Loads the simulated demo of the format with this id, leaving no file behind. Throws UsageError
/// that lists the demos if it has none.
[[nodiscard]] TracePtr loadDemo(std::string_view formatId, const Job& job = {});

inline constexpr std::string_view kDefaultDemo = "cmssw";

} // namespace stallview
