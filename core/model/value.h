#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace stallview {

/// A cell of a table, with SQLite's types. std::monostate is NULL.
using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

} // namespace stallview
