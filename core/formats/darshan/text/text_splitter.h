#pragma once

#include "core/formats/darshan/text/text_reader.h"

#include <deque>

namespace stallview::darshan {

[[nodiscard]] bool isParserText(std::string_view head);

/// Reads the text of any number of logs that were joined with `cat`. The counters and the trace of
/// one log become one Log, wherever in the text each of them stands.
class TextSplitter {
public:
    struct Part {
        std::shared_ptr<Log> log = std::make_shared<Log>();
        Diagnostics diagnostics;
        TextReader reader{*log, diagnostics};
    };

    /// Takes whole lines, but the last of the file may lack its newline.
    void read(std::string_view lines);
    /// Returns the logs in the order of the text. Throws Error if it held none.
    [[nodiscard]] const std::deque<Part>& finish();

private:
    enum class LineKind : std::uint8_t { Other, Version, Counter, DxtHeading };
    friend bool isParserText(std::string_view head);
    static LineKind kindOf(std::string_view line);

    /// Hands the held header to the log that it belongs to. `next` is the line that follows it.
    void endHeader(LineKind next);

    std::deque<Part> m_parts;
    Part* m_current = nullptr;
    /// The logs by their job id and start, each with the run time that its header gave.
    std::multimap<std::string, std::pair<std::string, Part*>> m_partsOfJob;
    std::vector<std::string> m_header; ///< held back until it is clear whose it is
    std::uint64_t m_headerLine = 0;
    std::uint64_t m_lineNumber = 0;
};

} // namespace stallview::darshan
