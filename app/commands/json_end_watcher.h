#pragma once

#include "core/io/decoded_stream.h"
#include "core/io/file_source.h"

namespace stallview {

/// Tells whether a growing JSON trace has been closed by its writer. It reads each byte once.
class JsonEndWatcher {
public:
    JsonEndWatcher(const std::string& path, const Job& job)
        : m_source(path, job), m_stored(m_source), m_stream(m_stored, job) {}

    /// Reads what is new. Events that stand one to a line, in no list, never have an end.
    [[nodiscard]] bool hasEnded();

private:
    void take(char byte);

    FileSource m_source;
    Lookahead m_stored;
    DecodedStream m_stream;
    std::size_t m_depth = 0;
    char m_lastBracket = 0;
    bool m_inString = false;
    bool m_escaped = false;
    bool m_hasEvents = false; // the outermost value is, or directly holds, a list of objects
};

} // namespace stallview
