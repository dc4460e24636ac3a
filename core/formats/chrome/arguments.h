#pragma once

#include "core/io/argument_store.h"

#include <optional>
#include <string>
#include <unordered_map>

namespace stallview::chrome {

struct StackFrame {
    std::string name;
    std::optional<std::string> parent;
};

using StackFrames = std::unordered_map<std::string, StackFrame>;

/// Adds the frames of a top-level `stackFrames` object.
void readStackFrames(std::string_view json, StackFrames& frames);

/// `arguments` with an event's `sf` or `stack` member added. All three are JSON text or empty.
[[nodiscard]] std::string withStack(std::string_view arguments, std::string_view frame,
                                    std::string_view stack);

/// Gives stored arguments as compact JSON, with each frame id turned into a "stack" array,
/// outermost first. That waits until now because the frames may come last in the file.
[[nodiscard]] std::shared_ptr<const ArgumentSource>
presentedArguments(ArgumentStore store, std::shared_ptr<const StackFrames> frames);

} // namespace stallview::chrome
