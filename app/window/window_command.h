#pragma once

#include "app/commands/command.h"

namespace stallview {

/// Makes `stallview [FILE...]` open the window.
void addWindowCommand(Command& program);

} // namespace stallview
