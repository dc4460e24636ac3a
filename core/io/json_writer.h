#pragma once

#include "core/model/value.h"

#include <span>
#include <string_view>

namespace stallview {

/// Appends compact JSON to a string, placing the commas. The caller may drain the string between
/// any two calls.
///
/// RapidJSON's writer is not used, because this JSON goes to terminals. It passes C1 controls,
/// direction overrides and invalid UTF-8 as they are, unless it escapes every "µ" and "é" too.
class JsonWriter {
public:
    explicit JsonWriter(std::string& out) : m_out(&out) {}

    JsonWriter& beginObject();
    JsonWriter& endObject();
    JsonWriter& beginArray();
    JsonWriter& endArray();
    JsonWriter& key(std::string_view name);

    JsonWriter& text(std::string_view text);
    /// Writes an array.
    JsonWriter& texts(std::span<const std::string> all);
    JsonWriter& integer(std::int64_t number);
    /// NaN and infinity become null.
    JsonWriter& real(double number);
    JsonWriter& null();
    JsonWriter& value(const Value& value);
    /// `json` must be one valid JSON value.
    JsonWriter& raw(std::string_view json);

private:
    void separate();

    std::string* m_out;
    bool m_afterValue = false;
};

} // namespace stallview
