#pragma once

#include "app/commands/common_options.h"

namespace stallview {

/// Follows the operands, and prints each stall once, as soon as no later record can change it.
/// Returns when a piped input ends or standard output is closed.
void followStalls(const CommonOptions& options);

} // namespace stallview
