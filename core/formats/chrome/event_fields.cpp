#include "core/formats/chrome/event_fields.h"

namespace stallview::chrome {
namespace {

[[gnu::always_inline]] inline Field fieldCalled(const char* key) {
    const auto is = [key](const auto& word) { return JsonCursor::isKey(key, word); };
    if (*key == 'p')
        return is("ph") ? Field::Phase : is("pid") ? Field::Pid : Field::Unused;
    if (*key == 't')
        return is("ts") ? Field::Time : is("tid") ? Field::Tid : Field::Unused;
    // The commonest first.
    return is("name")       ? Field::Name
           : is("cat")      ? Field::Category
           : is("args")     ? Field::Arguments
           : is("dur")      ? Field::Duration
           : is("id")       ? Field::Id
           : is("bp")       ? Field::BindingPoint
           : is("s")        ? Field::InstantScope
           : is("id2")      ? Field::Id2
           : is("scope")    ? Field::Scope
           : is("sf")       ? Field::Frame
           : is("stack")    ? Field::Stack
           : is("bind_id")  ? Field::BindId
           : is("flow_in")  ? Field::FlowIn
           : is("flow_out") ? Field::FlowOut
                            : Field::Unused;
}

} // namespace

bool FieldPlaces::read(JsonCursor& cursor, std::optional<JsonCursor>& atArguments) {
    // Unrolled, as `m_places = {}` compiles to a string instruction that is slow to start.
#pragma GCC unroll 32
    for (Place& place : m_places)
        place = {};
    atArguments.reset();

    JsonCursor at = cursor;
    const char* begin = at.here();
    const auto note = [&](Field field, const char* value) __attribute__((always_inline)) {
        m_places[static_cast<std::size_t>(field)] = {
            static_cast<std::uint32_t>(value - begin),
            static_cast<std::uint32_t>(at.since(value).size())};
    };
    const auto argument = [&](const char* key) __attribute__((always_inline)) {
        const char* value = at.here();
        if (!at.skip(2))
            return false;
        if (JsonCursor::isKey(key, "correlation") || JsonCursor::isKey(key, "correlation_id"))
            note(Field::Correlation, value);
        else if (JsonCursor::isKey(key, "Collective name"))
            note(Field::Collective, value);
        else if (JsonCursor::isKey(key, "step_num"))
            note(Field::StepNumber, value);
        return true;
    };
    const bool valid = at.object([&](const char* key) __attribute__((always_inline)) {
        const Field field = fieldCalled(key);
        const char* value = at.here();
        if (*value == '{' && field == Field::Arguments) {
            atArguments = at;
            if (!at.object(argument))
                return false;
        } else if (!at.skip(1)) {
            return false;
        }
        if (field != Field::Unused)
            note(field, value);
        return true;
    });
    if (valid) {
        note(Field::Whole, begin);
        cursor = at;
    }
    return valid;
}

} // namespace stallview::chrome
