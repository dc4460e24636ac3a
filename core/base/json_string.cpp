#include "core/base/json_string.h"

#include <simdjson.h>

namespace stallview {

std::string unescapedJson(std::string_view inside) {
    if (inside.find('\\') == std::string_view::npos)
        return std::string(inside);
    thread_local simdjson::dom::parser parser;
    std::string_view text;
    const simdjson::error_code error =
        parser.parse(std::string("\"").append(inside).append("\"")).get(text);
    if (error == simdjson::MEMALLOC)
        throw std::bad_alloc();
    return std::string(error == simdjson::SUCCESS ? text : inside);
}

} // namespace stallview
