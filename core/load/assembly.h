#pragma once

#include "core/load/file_reading.h"
#include "core/load/loader.h"

namespace stallview {

/// One timeline from what the files gave, without copies and secrets, and with the request's clock
/// offsets and a diagnostic for what was skipped. Throws Error if there is no trace or the formats
/// are unrelated.
[[nodiscard]] Trace assembleTrace(std::vector<FileResult> results, const LoadRequest& request,
                                  const Job& job);

/// The request's options. Copies are told by their slices, so only a lone file may leave those out.
[[nodiscard]] ReadOptions readOptionsOf(const LoadRequest& request);

/// Throws Error unless the two can merge.
void requireSameFormat(const Trace& first, const Trace& second);

/// "run.log", or "run.log and 3 more", for messages about a whole request.
[[nodiscard]] std::string describePaths(const std::vector<std::string>& paths);

} // namespace stallview
