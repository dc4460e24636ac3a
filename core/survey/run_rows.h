#pragma once

#include "core/survey/survey.h"

namespace stallview {

/// Loads and diagnoses `files`. Gives a row for each run in them, and one for each file that
/// cannot be read.
[[nodiscard]] Survey surveyFiles(const RunFiles& files, const ReadOptions& options, const Job& job);

} // namespace stallview
