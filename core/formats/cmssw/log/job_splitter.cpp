#include "core/formats/cmssw/log/job_splitter.h"

#include "core/formats/cmssw/log/dialect.h"
#include "core/formats/cmssw/log/lines.h"

namespace stallview::cmssw {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// The first header line that starts at `from` or later.
std::size_t findHeader(std::string_view lines, std::size_t from) {
    for (std::size_t at = lines.find('#', from); at != kNowhere; at = lines.find('#', at + 1)) {
        constexpr std::size_t kLongestHeaderLine = 200;
        std::string_view rest = lines.substr(at, kLongestHeaderLine);
        const std::string_view line = takeLine(rest);
        if (startsHeader(line) && holds(line, "Symbol"))
            return at;
    }
    return kNowhere;
}

} // namespace

std::optional<std::size_t> JobSplitter::findInRecords(std::string_view lines) {
    std::string_view rest = lines;
    while (!m_jobHasBegun && !rest.empty()) {
        std::string_view after = rest;
        const std::string_view line = takeLine(after);
        // The table of modules follows the legend, so a header after it is another job's.
        m_jobHasBegun = line.starts_with("#M") || looksLikeRecord(line);
        if (!m_jobHasBegun)
            rest = after;
    }
    const std::size_t at = findHeader(lines, lines.size() - rest.size());
    return at == kNowhere ? std::nullopt : std::optional(at);
}

std::optional<std::size_t> JobSplitter::findInTracerText(std::string_view lines) {
    std::size_t from = 0;
    if (!m_jobHasBegun) {
        from = std::min(lines.find(": processing event"), lines.find("finished: end job\n"));
        m_jobHasBegun = from != kNowhere;
        from = lines.find('\n', from);
    }
    if (!m_jobHasBegun)
        return {};
    std::size_t at = findHeader(lines, from);
    const std::size_t start = std::min(lines.find("setting # threads ", from),
                                       lines.find(" starting: constructing ", from));
    if (start < at)
        at = lines.rfind('\n', start) + 1;
    return at == kNowhere ? std::nullopt : std::optional(at);
}

} // namespace stallview::cmssw
