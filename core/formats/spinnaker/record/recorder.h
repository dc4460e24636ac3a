#pragma once

#include "core/formats/spinnaker/record/insert.h"

#include <span>

namespace stallview::spinnaker {

/// Writes the inserts into a report folder's databases, which it creates as needed: all of them,
/// or on an Error, nothing. Recorders of one folder take turns. Returns the id of the last
/// category that it added, or 0.
std::int64_t record(const std::string& folder, std::span<const Insert> inserts);

/// What a timer writes as it ends: its row in the category with that id (0: the latest), and its
/// log line. `failure` is why it failed, if it did.
[[nodiscard]] std::vector<Insert> timerEnd(std::int64_t category, const std::string& algorithm,
                                           const std::string& work, Nanos duration,
                                           const std::optional<std::string>& failure);

} // namespace stallview::spinnaker
