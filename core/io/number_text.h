#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace stallview {

/// Returns the number that all of `text` spells, if the type can hold it.
template <class Number = std::int64_t>
[[nodiscard]] std::optional<Number> numberFrom(std::string_view text) noexcept {
    Number number = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (failure != std::errc() || end != text.data() + text.size())
        return {};
    return number;
}

} // namespace stallview
