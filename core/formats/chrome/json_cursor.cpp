#include "core/formats/chrome/json_cursor.h"

#include "core/base/error.h"

#include <new>
#include <simdjson.h>

namespace stallview::chrome {

const std::uint32_t* JsonCursor::afterOther(JsonCursor cursor, int depth) noexcept {
    const char first = cursor.peek();
    if (first != '{' && first != '[') {
        const char* begin = cursor.here();
        if (static_cast<unsigned char>(first) <= ' ' || !cursor.take(first))
            return nullptr;
        const std::string_view word = cursor.since(begin);
        const bool known = word == "true" || word == "false" || word == "null";
        const char* end = begin + word.size();
        return known && (end == cursor.here() || isJsonSpace(*end)) ? cursor.m_token : nullptr;
    }
    if (depth >= kMaxNesting)
        return nullptr;
    const char closer = first == '{' ? '}' : ']';
    ++cursor.m_token;
    if (cursor.take(closer))
        return cursor.m_token;
    do {
        if (first == '{' && !(cursor.take('"') && cursor.take(':')))
            return nullptr;
        if (!cursor.skip(depth + 1))
            return nullptr;
    } while (cursor.take(','));
    return cursor.take(closer) ? cursor.m_token : nullptr;
}

struct JsonIndex::Stage {
    std::unique_ptr<simdjson::internal::dom_parser_implementation> parser;
};

JsonIndex::JsonIndex() : m_stage(std::make_unique<Stage>()) {}
JsonIndex::~JsonIndex() = default;

std::optional<JsonCursor> JsonIndex::scan(std::string_view text, std::size_t length) {
    length = std::min(length, text.size());
    constexpr std::size_t kLongest = std::size_t{2} << 30;
    if (text.size() > kLongest)
        throw Error("a JSON value is larger than the limit of 2 GiB");
    auto& parser = m_stage->parser;
    if (!parser || parser->capacity() < length) {
        const std::size_t capacity = length + length / 4 + 64;
        if (simdjson::get_active_implementation()->create_dom_parser_implementation(
                capacity, 1, parser) != simdjson::SUCCESS) {
            parser.reset();
            throw std::bad_alloc();
        }
    }
    if (parser->stage1(reinterpret_cast<const std::uint8_t*>(text.data()), length,
                       simdjson::stage1_mode::regular) != simdjson::SUCCESS)
        return {};
    // simdjson leaves room for these. A cursor never takes the NUL, so it cannot run past them.
    parser->structural_indexes[parser->n_structural_indexes] = static_cast<std::uint32_t>(length);
    parser->structural_indexes[parser->n_structural_indexes + 1] =
        static_cast<std::uint32_t>(text.size());
    return JsonCursor(text.data(), parser->structural_indexes.get());
}

void appendMinified(std::string& out, std::string_view json) {
    const std::size_t start = out.size();
    out.resize(start + json.size() + simdjson::SIMDJSON_PADDING);
    std::size_t length = 0;
    if (simdjson::minify(json.data(), json.size(), out.data() + start, length) != simdjson::SUCCESS)
        length = json.copy(out.data() + start, json.size());
    out.resize(start + length);
}

} // namespace stallview::chrome
