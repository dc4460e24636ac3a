#include "core/analysis/argument_tree.h"

#include "core/base/text.h"

#include <simdjson.h>

namespace stallview {
namespace {

constexpr int kDeepestArgument = 32;

std::vector<ArgumentNode> childNodes(simdjson::dom::element parent, std::size_t& budget,
                                     int depth) {
    std::vector<ArgumentNode> nodes;
    std::size_t skipped = 0;
    const auto add = [&](std::string name, simdjson::dom::element value) {
        if (budget == 0) {
            ++skipped;
            return;
        }
        --budget;
        ArgumentNode node{std::move(name), value.is_string()
                                               ? std::string(value.get_string().value_unsafe())
                                               : elided(simdjson::minify(value), 200)};
        if (depth < kDeepestArgument)
            node.children = childNodes(value, budget, depth + 1);
        nodes.push_back(std::move(node));
    };
    if (simdjson::dom::object object; parent.get(object) == simdjson::SUCCESS) {
        for (const simdjson::dom::key_value_pair member : object)
            add(std::string(member.key), member.value);
    } else if (simdjson::dom::array array; parent.get(array) == simdjson::SUCCESS) {
        for (const simdjson::dom::element element : array)
            add("[" + std::to_string(nodes.size()) + "]", element);
    }
    if (skipped > 0)
        nodes.push_back({"…", std::to_string(skipped) + " more"});
    return nodes;
}

} // namespace

std::vector<ArgumentNode> argumentTree(std::string_view json, std::size_t limit) {
    if (json.empty())
        return {};
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    // Valid JSON may hold a number that is too large for the parser.
    if (parser.parse(json.data(), json.size()).get(root) != simdjson::SUCCESS)
        return {{"JSON", std::string(json)}};
    return childNodes(root, limit, 0);
}

} // namespace stallview
