#pragma once

#include "core/base/byte_vector.h"
#include "core/formats/chrome/event_fields.h"

#include <vector>

namespace stallview::chrome {

/// An event's form is its text with every digit made a 9, apart from a 0 that starts a number.
/// Events of one form are all valid JSON or all not, and have their members in the same places;
/// learn() refuses the few for which that does not hold. A program writes few forms, so one event
/// of each is parsed and the others are only recognised.
class EventForms {
public:
    static constexpr std::size_t kLongestEvent = 4096;

    /// Null unless the form of `event`, which starts with a brace, has been learnt. The result is
    /// good until the next learn().
    [[nodiscard]] const FieldPlaces* find(std::string_view event);
    /// Takes an event that is valid JSON. True if its form is new and is kept: memory is bounded.
    bool learn(const EventFields& event);

private:
    struct Slot {
        std::uint32_t hash = 0; ///< 0: free
        std::uint32_t size = 0;
        std::uint32_t firstBytes = 0;
        std::uint32_t places = 0;
    };

    /// Puts the form in m_form. Returns its slot, or a free one for it, or null.
    Slot* slotOf(std::string_view event);
    void forget();

    std::vector<Slot> m_slots; // open addressing
    std::vector<ByteVector> m_texts;
    std::vector<FieldPlaces> m_places;
    std::size_t m_refusals = 0; // since the forms filled their memory

    std::array<ByteVector, kLongestEvent / sizeof(ByteVector)> m_form{};
    std::size_t m_formLength = 0;
    std::uint32_t m_formHash = 0;
};

} // namespace stallview::chrome
