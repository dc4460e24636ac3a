#include "core/base/json_members.h"

#include "core/base/json_string.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <charconv>
#include <cmath>
#include <simdjson.h>

namespace stallview {
namespace {

namespace ondemand = simdjson::ondemand;

/// Takes the value, and returns its text as it is written.
std::string_view rawText(ondemand::value value) {
    const ondemand::json_type type = value.type();
    if (type == ondemand::json_type::object)
        return value.get_object().value().raw_json();
    if (type == ondemand::json_type::array)
        return value.get_array().value().raw_json();
    return value.raw_json_token();
}

} // namespace

std::vector<JsonMember> membersOf(std::string_view json) {
    // simdjson reads past the end of its text, so it gets a padded copy. One that is rarely large
    // is not worth keeping.
    constexpr std::size_t kLargestKept = 1 << 20;
    struct Scratch {
        ondemand::parser parser;
        std::string text;
    };
    thread_local Scratch kept;
    Scratch temporary;
    Scratch& scratch = json.size() <= kLargestKept ? kept : temporary;
    scratch.text.assign(json).append(simdjson::SIMDJSON_PADDING, ' ');
    const auto original = [&](std::string_view copied) {
        const std::string_view text = trimmed(json.substr(
            static_cast<std::size_t>(copied.data() - scratch.text.data()), copied.size()));
        // The text of an object or array runs on to the separator that follows it.
        const bool isContainer = text.starts_with('{') || text.starts_with('[');
        return isContainer ? text.substr(0, text.rfind(text.front() == '{' ? '}' : ']') + 1) : text;
    };

    std::vector<JsonMember> members;
    const std::string_view start = trimmed(json).substr(0, 1);
    if (start != "{" && start != "[")
        return members;
    try {
        ondemand::document document =
            scratch.parser.iterate(scratch.text.data(), json.size(), scratch.text.size());
        if (start == "[") {
            for (auto element : document.get_array())
                members.push_back({{}, original(rawText(element.value()))});
            return members;
        }
        for (auto member : document.get_object()) {
            const char* key = member.key().value().raw();
            const std::string_view value = original(rawText(member.value()));
            const auto keyAt = static_cast<std::size_t>(key - scratch.text.data());
            const std::size_t keyEnd = json.rfind('"', value.data() - json.data() - 1);
            members.push_back({json.substr(keyAt, keyEnd - keyAt), value});
        }
    } catch (const simdjson::simdjson_error& error) {
        if (error.error() == simdjson::MEMALLOC)
            throw std::bad_alloc();
    }
    return members;
}

std::string_view memberOf(const std::vector<JsonMember>& members, std::string_view key) {
    const auto found = std::find_if(members.rbegin(), members.rend(),
                                    [key](const JsonMember& member) { return member.key == key; });
    return found == members.rend() ? std::string_view() : found->value;
}

std::string textOf(std::string_view value) {
    return unescapedJson(unquoted(value));
}

std::optional<std::int64_t> integerOf(std::string_view value) {
    return parseScaled(trimmed(unquoted(value)), 0);
}

std::optional<double> realOf(std::string_view value) {
    const std::string_view text = trimmed(unquoted(value));
    double number = 0;
    const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
    if (result.ec != std::errc() || result.ptr != text.data() + text.size() ||
        !std::isfinite(number))
        return {};
    return number;
}

} // namespace stallview
