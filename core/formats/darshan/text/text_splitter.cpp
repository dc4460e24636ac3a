#include "core/formats/darshan/text/text_splitter.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <cctype>

namespace stallview::darshan {
namespace {

/// Removes the first line with its LF, CRLF or lone CR, and returns it without them.
std::string_view takeLine(std::string_view& text) noexcept {
    const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line(text.begin(), end);
    text.remove_prefix(line.size());
    dropPrefix(text, "\r");
    dropPrefix(text, "\n");
    return line;
}

std::string headerField(const std::vector<std::string>& header, std::string_view key) {
    for (const std::string& line : header)
        if (const auto [name, value] = splitAt(splitAt(line, "#").second, ":"); name == key)
            return std::string(value);
    return {};
}

} // namespace

bool isParserText(std::string_view head) {
    // A JSON trace would otherwise spend milliseconds here.
    if (trimmed(head).starts_with('{'))
        return false;
    while (!head.empty())
        if (TextSplitter::kindOf(takeLine(head)) != TextSplitter::LineKind::Other)
            return true;
    return false;
}

TextSplitter::LineKind TextSplitter::kindOf(std::string_view line) {
    line = trimmed(line);
    if (dropPrefix(line, "#"))
        return trimmed(line).starts_with(kVersionKey)       ? LineKind::Version
               : trimmed(line).starts_with("DXT, file_id:") ? LineKind::DxtHeading
                                                            : LineKind::Other;
    // Every line of any file's head comes here, so the cheaper tests are first.
    if (line.empty() || std::isalpha(static_cast<unsigned char>(line.front())) == 0)
        return LineKind::Other;
    std::string_view words = line;
    return printedModule(takeWord(words)) && parseCounterLine(line) ? LineKind::Counter
                                                                    : LineKind::Other;
}

void TextSplitter::read(std::string_view lines) {
    while (!lines.empty()) {
        const std::size_t left = lines.size();
        const std::string_view line = takeLine(lines);
        ++m_lineNumber;
        // Within a log's records, only a comment can start the next log.
        const LineKind kind =
            m_current && !trimmed(line).starts_with('#') ? LineKind::Other : kindOf(line);
        if (kind == LineKind::Version) {
            if (!m_header.empty())
                endHeader(kind);
            m_current = nullptr;
            m_headerLine = m_lineNumber;
        } else if (!m_current && kind != LineKind::Other) {
            endHeader(kind);
        }
        if (m_current)
            m_current->reader.readLine(line, m_lineNumber, line.size() < left);
        else if (kind == LineKind::Version || !m_header.empty())
            m_header.emplace_back(line);
    }
}

void TextSplitter::endHeader(LineKind next) {
    const std::string job =
        headerField(m_header, "jobid") + " " + headerField(m_header, "start_time");
    const std::string runTime = headerField(m_header, "run time");
    // The processes of one job can have equal headers, but a log has its counters and its trace
    // only once each.
    const auto [first, last] = m_partsOfJob.equal_range(job);
    const auto known = std::find_if(first, last, [&](const auto& entry) {
        const TextReader& reader = entry.second.second->reader;
        return (runTime.empty() || runTime == entry.second.first) &&
               !(next == LineKind::Counter && reader.sawCounters()) &&
               !(next == LineKind::DxtHeading && reader.sawDxt());
    });
    m_current = known != last ? known->second.second : &m_parts.emplace_back();
    if (known == last)
        m_partsOfJob.emplace(job, std::pair(runTime, m_current));
    for (const std::string& line : m_header)
        m_current->reader.readLine(line, m_headerLine++, true);
    m_header.clear();
}

const std::deque<TextSplitter::Part>& TextSplitter::finish() {
    if (!m_header.empty())
        endHeader(LineKind::Other);
    if (m_parts.empty())
        throw Error("no line is the output of darshan-parser or darshan-dxt-parser");
    for (Part& part : m_parts)
        part.reader.finish();
    return m_parts;
}

} // namespace stallview::darshan
