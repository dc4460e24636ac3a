#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stallview {

/// A member of a JSON object or an element of an array, for people to read.
struct ArgumentNode {
    std::string name;
    std::string value; ///< a string without its quotes; an array or object as short JSON
    std::vector<ArgumentNode> children;
};

/// The members of a JSON object, in their order. What is past `limit` nodes is summed up in one.
[[nodiscard]] std::vector<ArgumentNode> argumentTree(std::string_view json,
                                                     std::size_t limit = 2000);

} // namespace stallview
