#pragma once

#include "core/formats/chrome/event_decoder.h"
#include "core/formats/chrome/event_forms.h"

namespace stallview::chrome {

/// Parses a run of events into a batch. One for each thread; its memory is reused.
class EventParser {
public:
    /// Replaces the batch with the events at the start of `text`, which is padded and is at
    /// `offset` in the file. Returns where it stopped: at the end, at a `]`, or at an event that
    /// needs more text. Throws Error past the limits on an event's size and nesting.
    std::size_t parse(std::string_view text, std::uint64_t offset);
    [[nodiscard]] JsonBatch& batch() noexcept { return m_decoder.batch(); }

private:
    // Each returns the length of the event that starts `text`.
    /// Takes it if it is valid JSON, and else returns 0.
    std::size_t parseStrict(std::string_view text, std::uint64_t offset);
    /// Repairs or skips it. 0 if that needs more text.
    std::size_t parseDamaged(std::string_view text, std::uint64_t offset);

    EventDecoder m_decoder;
    EventForms m_forms;
    FieldPlaces m_places;
    std::string m_repaired;
};

inline constexpr Trouble kDamagedEvents{"damaged_events",
                                        "events that are not valid JSON were skipped"};

/// Throws Error if an event of `size` bytes at `offset` is past kMaxRecordBytes.
void checkEventSize(std::size_t size, std::uint64_t offset);

} // namespace stallview::chrome
