#pragma once

#include "core/import/wait_rules.h"

namespace stallview {

/// Returns the rules for one event file. If it has a device that computes, its waits are the gaps
/// in that compute; otherwise they are those of its workers.
[[nodiscard]] std::unique_ptr<WaitRules> eventWaitRules();

} // namespace stallview
