#pragma once

#include "app/commands/command.h"

namespace stallview {

/// Runs the command that `words` name, or `window` if they name none, and returns the exit status.
/// `words` starts with the program's own name. Prints every error; throws nothing.
int runCommandLine(std::span<const std::string> words, const Command& window);

} // namespace stallview
