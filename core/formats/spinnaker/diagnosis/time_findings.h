#pragma once

#include "core/formats/spinnaker/diagnosis/script_time.h"

namespace stallview::spinnaker {

/// The key of the finding that explains unaccounted time.
inline constexpr std::string_view kProvenanceWritesKey = "provenance_writes";

/// Returns what takes a twentieth or more of the script's time, the simulation aside.
[[nodiscard]] std::vector<Finding> timeFindings(const ScriptView& view, const ScriptTime& time,
                                                const Job& job);

} // namespace stallview::spinnaker
