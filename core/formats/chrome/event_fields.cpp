#include "core/formats/chrome/event_fields.h"

namespace stallview::chrome {
namespace {

/// Where the member called `key` goes; null for one that is not used.
[[gnu::always_inline]] inline std::string_view* fieldFor(EventFields& fields, const char* key) {
    const auto is = [key](const auto& word) { return JsonCursor::isKey(key, word); };
    if (*key == 'p')
        return is("ph") ? &fields.phase : is("pid") ? &fields.pid : nullptr;
    if (*key == 't')
        return is("ts") ? &fields.time : is("tid") ? &fields.tid : nullptr;
    // The commonest first.
    return is("name")       ? &fields.name
           : is("cat")      ? &fields.category
           : is("args")     ? &fields.arguments
           : is("dur")      ? &fields.duration
           : is("id")       ? &fields.id
           : is("bp")       ? &fields.bindingPoint
           : is("s")        ? &fields.instantScope
           : is("id2")      ? &fields.id2
           : is("scope")    ? &fields.scope
           : is("sf")       ? &fields.frame
           : is("stack")    ? &fields.stack
           : is("bind_id")  ? &fields.bindId
           : is("flow_in")  ? &fields.flowIn
           : is("flow_out") ? &fields.flowOut
                            : nullptr;
}

} // namespace

bool EventFields::read(JsonCursor& cursor) {
    // One by one, as `*this = {}` compiles to a string instruction that is slow to start.
    phase = name = category = pid = tid = time = duration = arguments = correlation = {};
    id = id2 = scope = instantScope = bindingPoint = bindId = flowIn = flowOut = frame = stack = {};
    argumentsCursor.reset();

    JsonCursor at = cursor;
    const char* begin = at.here();
    const auto argument = [&](const char* key) __attribute__((always_inline)) {
        const char* value = at.here();
        if (!at.skip(2))
            return false;
        if (JsonCursor::isKey(key, "correlation"))
            correlation = at.since(value);
        return true;
    };
    const bool valid = at.object([&](const char* key) __attribute__((always_inline)) {
        std::string_view* field = fieldFor(*this, key);
        const char* value = at.here();
        if (*value == '{' && field == &arguments) {
            argumentsCursor = at;
            if (!at.object(argument))
                return false;
        } else if (!at.skip(1)) {
            return false;
        }
        if (field != nullptr)
            *field = at.since(value);
        return true;
    });
    if (valid) {
        whole = at.since(begin);
        cursor = at;
    }
    return valid;
}

} // namespace stallview::chrome
