#pragma once

#include <string_view>

namespace stallview {

[[nodiscard]] std::string_view version() noexcept;

} // namespace stallview
