#pragma once

#include "app/commands/common_options.h"

namespace stallview {

/// Adds --force, for a command that calls guardOutput().
void addForceOption(Command& command, CommonOptions& options);

/// Unless --force is given, throws Error if writing `path` would replace an input, or a trace that
/// Stallview did not write. The inputs are the operands and `furtherInputs`.
void guardOutput(const CommonOptions& options, const std::string& path,
                 std::vector<std::string> furtherInputs = {});

} // namespace stallview
