#pragma once

#include "core/base/job.h"
#include "core/formats/chrome/event_parser.h"

namespace stallview::chrome {

/// Whether the start of a file is a Chrome trace.
[[nodiscard]] bool looksLikeTrace(std::string_view head);

/// Follows what surrounds the events: an object with `traceEvents`, a bare array or nothing at
/// all, closed or not. It is given the file's chunks in order, and keeps only what is not yet
/// whole.
class Container {
public:
    class Sink {
    public:
        virtual ~Sink() = default;
        virtual void addEvents(JsonBatch& batch) = 0;
        /// A member of the top-level object, as strict JSON.
        virtual void addMember(const std::string& key, std::string_view json) = 0;
        /// Another object or array of events begins, as in files that were joined with `cat`.
        virtual void startDocument() = 0;
        virtual Diagnostics& diagnostics() = 0;
    };

    explicit Container(Sink& sink) : m_sink(sink) {}

    /// All text so far ends between two events, so a parse that guessed as much was right.
    [[nodiscard]] bool isBetweenEvents() const noexcept {
        return m_place == Place::Events && m_pending.empty();
    }
    /// The next `bytes` of the file are whole events that have gone to the sink another way.
    void skipEvents(std::size_t bytes) noexcept { m_offset += bytes; }
    void add(std::string_view text, const Job& job);
    /// Reads all that is whole; add() may put that off while a huge value is arriving.
    void drain();
    /// Reports what is left over. Throws Error if there was no trace.
    void finish();

private:
    enum class Place : std::uint8_t { Outside, Members, Events };

    // Each reads something at the start of `text`, which is not white space, and returns its
    // length. Empty: it needs more text.
    std::optional<std::size_t> readOutside(std::string_view text);
    std::optional<std::size_t> readMember(std::string_view text);
    std::optional<std::size_t> readEvents(std::string_view text);

    Sink& m_sink;
    EventParser m_parser;
    Place m_place = Place::Outside;
    bool m_inObject = false;
    bool m_inArray = false;
    bool m_foundTrace = false;
    bool m_isClosed = false; // the last object or bare array has ended
    std::string m_pending;
    std::uint64_t m_offset = 0; // of what is read next
    std::size_t m_retrySize = 0;
    std::string m_scratch;
};

} // namespace stallview::chrome
