#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stallview {

/// What a file is and what to do about it, if it is of a known kind that no format reads. `path` is
/// empty unless another program could open these bytes by it.
[[nodiscard]] std::optional<std::string> describeForeignFile(std::string_view head,
                                                             std::string_view path = {});

/// Why a file that no format recognises is of no use, whatever it holds.
[[nodiscard]] std::string describeUnrecognisedFile(std::string_view head, std::string_view path);

/// Whether the first bytes hold any that text does not.
[[nodiscard]] bool looksBinary(std::string_view head);

} // namespace stallview
