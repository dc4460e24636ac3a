#pragma once

#include "core/formats/chrome/event_fields.h"

#include <unordered_map>
#include <vector>

namespace stallview::chrome {

/// Events have one form if they differ only in their digits, and no number has gained a leading
/// zero. They are then all valid JSON and have their members in the same places; learn() refuses
/// the few for which that does not hold. A program writes few forms, so one event of each is parsed
/// and the others are only recognised.
class EventForms {
public:
    struct Form {
        std::uint32_t textAt = 0;
        std::uint32_t size = 0; ///< with the separators after the event
        ArgumentStore::Pattern* arguments = nullptr;
        FieldPlaces places;
    };

    /// Returns the form of the event that starts the padded `text`, if it has been learnt. The
    /// result is good until the next learn().
    [[nodiscard]] const Form* find(std::string_view text);
    /// Takes the event that the last find() did not know, now that it has proved valid. True if its
    /// form is kept: memory is bounded.
    bool learn(std::string_view text, const FieldPlaces& places);

private:
    struct Slot {
        std::uint32_t hash = 0; ///< 0: free
        std::uint32_t form = 0;
    };

    void forget();

    std::vector<Slot> m_slots; // open addressing
    std::vector<Form> m_forms;
    /// Each event with its digits made the least that they may be. It never moves.
    std::string m_texts;
    std::unordered_map<std::string_view, ArgumentStore::Pattern> m_patterns; // by part of m_texts

    // What the last find() leaves for learn().
    Slot* m_freeSlot = nullptr;
    std::uint32_t m_hash = 0;
};

} // namespace stallview::chrome
