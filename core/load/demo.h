#pragma once

#include "core/load/loader.h"

namespace stallview {

/// Says what the demo shows, and whether it is simulated.
[[nodiscard]] std::string demoTitle(std::string_view formatId);

/// Loads the demo of the format with this id, leaving no file behind. Throws UsageError that lists
/// the demos if it has none.
[[nodiscard]] TracePtr loadDemo(std::string_view formatId, const Job& job = {});

inline constexpr std::string_view kDefaultDemo = "cmssw";

} // namespace stallview
