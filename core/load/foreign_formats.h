#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stallview {

/// What a file is and what to do about it, if it is of a known kind that no format reads.
[[nodiscard]] std::optional<std::string> describeForeignFile(std::string_view head);

/// Why a file that no format recognises is of no use, whatever it holds.
[[nodiscard]] std::string describeUnrecognisedFile(std::string_view head);

/// Whether the first bytes hold any that text does not.
[[nodiscard]] bool looksBinary(std::string_view head);

} // namespace stallview
