#include "core/io/json_writer.h"

#include "core/base/text.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview {

void JsonWriter::separate() {
    if (m_afterValue)
        *m_out += ',';
    m_afterValue = true;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
    separate();
    *m_out += json;
    return *this;
}

JsonWriter& JsonWriter::beginObject() {
    raw("{").m_afterValue = false;
    return *this;
}

JsonWriter& JsonWriter::endObject() {
    m_afterValue = false;
    return raw("}");
}

JsonWriter& JsonWriter::beginArray() {
    raw("[").m_afterValue = false;
    return *this;
}

JsonWriter& JsonWriter::endArray() {
    m_afterValue = false;
    return raw("]");
}

JsonWriter& JsonWriter::key(std::string_view name) {
    text(name).m_afterValue = false;
    *m_out += ':';
    return *this;
}

JsonWriter& JsonWriter::text(std::string_view text) {
    separate();
    appendJsonString(*m_out, text);
    return *this;
}

JsonWriter& JsonWriter::texts(std::span<const std::string> all) {
    beginArray();
    for (const std::string& each : all)
        text(each);
    return endArray();
}

JsonWriter& JsonWriter::integer(std::int64_t number) {
    const fmt::format_int digits(number);
    return raw({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::real(double number) {
    return std::isfinite(number) ? raw(fmt::format("{}", number)) : null();
}
JsonWriter& JsonWriter::null() {
    return raw("null");
}

JsonWriter& JsonWriter::value(const Value& value) {
    if (const auto* number = std::get_if<std::int64_t>(&value))
        return integer(*number);
    if (const auto* number = std::get_if<double>(&value))
        return real(*number);
    if (const auto* words = std::get_if<std::string>(&value))
        return text(*words);
    return null();
}

} // namespace stallview
