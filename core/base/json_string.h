#pragma once

#include <string>
#include <string_view>

namespace stallview {

/// What the inside of a JSON string stands for. Text that is no valid one is returned as it is.
[[nodiscard]] std::string unescapedJson(std::string_view inside);

} // namespace stallview
