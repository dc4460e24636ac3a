#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reads values out of valid JSON text, such as a slice's arguments. Values stay text until they are
// asked for, so numbers keep every digit. Every view points into the text that was given.
namespace stallview {

struct JsonMember {
    std::string_view key; ///< without its quotes, but with its escapes; empty in an array
    std::string_view value;
};

/// Returns the members of an object or the elements of an array. Any other value has none.
[[nodiscard]] std::vector<JsonMember> membersOf(std::string_view json);
/// Returns the value of the last member with that key, or an empty view.
[[nodiscard]] std::string_view memberOf(const std::vector<JsonMember>& members,
                                        std::string_view key);
[[nodiscard]] inline std::string_view memberOf(std::string_view json, std::string_view key) {
    return memberOf(membersOf(json), key);
}

/// Returns a value's text without the quotes of a string, so that 7 and "7" are the same. It is
/// empty for null.
[[nodiscard]] inline std::string_view unquoted(std::string_view value) noexcept {
    if (value.empty() || value.front() == 'n')
        return {};
    return value.front() == '"' ? value.substr(1, value.size() - 2) : value;
}

/// Returns the unquoted value with its escapes resolved.
[[nodiscard]] std::string textOf(std::string_view value);
// Both of these take a number, or a string that holds one.
[[nodiscard]] std::optional<std::int64_t> integerOf(std::string_view value);
[[nodiscard]] std::optional<double> realOf(std::string_view value); ///< only a finite one

} // namespace stallview
