#pragma once

#include "app/commands/command.h"

namespace stallview {

/// What `stallview [FILE...]` does: opens the window.
[[nodiscard]] Command windowCommand();

} // namespace stallview
