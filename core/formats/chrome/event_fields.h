#pragma once

#include "core/formats/chrome/json_text.h"
#include "core/io/argument_store.h"

#include <array>

namespace stallview::chrome {

/// The members of an event that are used.
enum class Field : std::uint8_t {
    Whole,
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Time,
    Duration,
    Arguments,
    // These three are members of the arguments.
    Correlation,
    Collective,
    StepNumber,
    Id,
    Id2,
    Scope,
    InstantScope,
    BindingPoint,
    BindId,
    FlowIn,
    FlowOut,
    Frame,
    Stack,
    Unused,
};

/// Where an event's members are, counted from its opening brace.
class FieldPlaces {
public:
    /// Replaces all with those of the object at `event`, in padded text. Returns its length, or 0
    /// if it is not valid JSON.
    std::size_t read(const char* event);

    [[nodiscard]] std::string_view in(const char* event, Field field) const noexcept {
        const Place place = m_places[static_cast<std::size_t>(field)];
        return {event + place.offset, place.size};
    }

private:
    struct Place {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };

    std::array<Place, static_cast<std::size_t>(Field::Unused)> m_places;
};

/// The members of one event as JSON text; empty when absent.
struct EventFields {
    const char* text = nullptr;
    const FieldPlaces* places = nullptr;
    ArgumentStore::Pattern* pattern = nullptr; ///< that of the arguments, where it is known

    [[nodiscard]] std::string_view operator[](Field field) const noexcept {
        return places->in(text, field);
    }
};

} // namespace stallview::chrome
