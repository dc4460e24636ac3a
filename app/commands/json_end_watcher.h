#pragma once

#include "core/io/decoded_stream.h"
#include "core/io/file_source.h"

namespace stallview {

enum class Ending : std::uint8_t {
    Reached,
    Unmarked, ///< a whole file of this kind looks like one that is still being written
    ToCome,
};

/// Tells whether a growing JSON trace has been closed by its writer. It reads each byte once.
class JsonEndWatcher {
public:
    JsonEndWatcher(const std::string& path, const Job& job)
        : m_source(path, job), m_stored(m_source), m_stream(m_stored, job) {}

    /// Reads what is new. Events need be in no list, and a list that is in no object need not be
    /// closed.
    [[nodiscard]] Ending ending();

private:
    void take(char byte);

    FileSource m_source;
    Lookahead m_stored;
    DecodedStream m_stream;
    std::size_t m_depth = 0;
    char m_firstBracket = 0; // of the outermost value
    char m_lastBracket = 0;
    bool m_inString = false;
    bool m_escaped = false;
    bool m_hasEvents = false; // the outermost value is, or directly holds, a list of objects
};

} // namespace stallview
