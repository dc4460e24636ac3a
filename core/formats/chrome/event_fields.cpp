#include "core/formats/chrome/event_fields.h"

#include "core/formats/chrome/json_cursor.h"

namespace stallview::chrome {
namespace {

Field fieldCalled(std::string_view key) {
    if (key.starts_with('p'))
        return key == "ph" ? Field::Phase : key == "pid" ? Field::Pid : Field::Unused;
    if (key.starts_with('t'))
        return key == "ts" ? Field::Time : key == "tid" ? Field::Tid : Field::Unused;
    // The commonest first.
    return key == "name"       ? Field::Name
           : key == "cat"      ? Field::Category
           : key == "args"     ? Field::Arguments
           : key == "dur"      ? Field::Duration
           : key == "id"       ? Field::Id
           : key == "bp"       ? Field::BindingPoint
           : key == "s"        ? Field::InstantScope
           : key == "id2"      ? Field::Id2
           : key == "scope"    ? Field::Scope
           : key == "sf"       ? Field::Frame
           : key == "stack"    ? Field::Stack
           : key == "bind_id"  ? Field::BindId
           : key == "flow_in"  ? Field::FlowIn
           : key == "flow_out" ? Field::FlowOut
                               : Field::Unused;
}

Field argumentCalled(std::string_view key) {
    return key == "correlation" || key == "correlation_id" ? Field::Correlation
           : key == "Collective name"                      ? Field::Collective
           : key == "step_num"                             ? Field::StepNumber
                                                           : Field::Unused;
}

} // namespace

[[gnu::flatten]] std::size_t FieldPlaces::read(const char* event) {
    // Unrolled, as `m_places = {}` compiles to a string instruction that is slow to start.
#pragma GCC unroll 32
    for (Place& place : m_places)
        place = {};

    JsonCursor cursor(event);
    const auto note = [&](Field field, const char* value) {
        if (field != Field::Unused)
            m_places[static_cast<std::size_t>(field)] = {
                static_cast<std::uint32_t>(value - event),
                static_cast<std::uint32_t>(cursor.since(value).size())};
        return true;
    };
    const auto argument = [&](std::string_view key) {
        const char* value = cursor.here();
        return cursor.skip(2) && note(argumentCalled(key), value);
    };
    const bool isValid = cursor.object([&](std::string_view key) {
        const Field field = fieldCalled(key);
        const char* value = cursor.here();
        return (*value == '{' && field == Field::Arguments ? cursor.object(argument)
                                                           : cursor.skip(1)) &&
               note(field, value);
    });
    return isValid && note(Field::Whole, event) ? cursor.since(event).size() : 0;
}

} // namespace stallview::chrome
