#pragma once

#include "app/commands/command.h"

namespace stallview {

/// What --help prints.
[[nodiscard]] std::string helpOf(const Command& command, std::span<const Command> subcommands);

} // namespace stallview
