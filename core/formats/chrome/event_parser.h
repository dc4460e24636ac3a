#pragma once

#include "core/formats/chrome/event_decoder.h"

namespace stallview::chrome {

/// Parses a run of events into a batch. One for each thread; its memory is reused.
class EventParser {
public:
    enum class Path : std::uint8_t {
        Fast,    ///< index all of the text at once, and go event by event from the first trouble
        Stepwise ///< for text that is likely to stop being events soon
    };

    explicit EventParser(Classifier classifier) : m_decoder(std::move(classifier)) {}

    /// Replaces the batch with the events at the start of `text`, which is followed by a NUL and is
    /// at `offset` in the file. Returns where it stopped: at the end, at a `]`, or at an event that
    /// needs more text. Throws Error past the limits on an event's size and nesting.
    std::size_t parse(std::string_view text, std::uint64_t offset, Path path = Path::Fast);
    [[nodiscard]] EventBatch& batch() noexcept { return m_decoder.batch(); }

private:
    std::size_t parseStrict(std::string_view text, std::uint64_t offset);
    std::size_t parseStepwise(std::string_view text, std::size_t at, std::uint64_t offset);

    EventDecoder m_decoder;
    JsonIndex m_index;
    std::string m_repaired;
};

inline constexpr std::string_view kDamagedEvents = "events that are not valid JSON were skipped";

/// Throws Error if an event of `size` bytes at `offset` is past kMaxRecordBytes.
void checkEventSize(std::size_t size, std::uint64_t offset);

} // namespace stallview::chrome
