#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stallview {

struct CommandEnd {
    int status = 0; ///< as a shell would give it
    std::optional<std::string> failure;
};

/// Runs the command. A signal that would end this program goes to the command instead, so that
/// its end is still recorded.
[[nodiscard]] CommandEnd runChild(std::vector<std::string> words);

} // namespace stallview
