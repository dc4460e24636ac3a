#pragma once

#include "core/formats/spinnaker/diagnosis/script_time.h"

namespace stallview::spinnaker {

// The keys of the findings on unaccounted time with a likely cause, and with none.
inline constexpr std::string_view kProvenanceWritesKey = "provenance_writes";
inline constexpr std::string_view kUnaccountedKey = "unaccounted_time";

/// Returns what takes a twentieth or more of the script's time, the simulation aside.
[[nodiscard]] std::vector<Finding> timeFindings(const ScriptView& view, const ScriptTime& time,
                                                const Job& job);

} // namespace stallview::spinnaker
