#pragma once

#include "core/formats/cmssw/step.h"

#include <array>
#include <map>
#include <optional>
#include <string>

namespace stallview::cmssw {

enum class LogKind : std::uint8_t { StallMonitor, Tracer, CompactTracer };

[[nodiscard]] std::string_view logKindName(LogKind kind) noexcept;

/// What the start of a log says about the rest.
struct Dialect {
    static constexpr std::int64_t kHighestCode = 63;

    LogKind kind = LogKind::StallMonitor;
    std::optional<Nanos> unit;  ///< empty when only the records can tell
    bool hasTransitions = true; ///< StallMonitor: module records must give their transition
    bool hasCallIds = true;     ///< compact Tracer
    bool oldWording = false;    ///< Tracer text from before CMSSW had streams
    std::array<Phase, 2 * kHighestCode + 1> phases{}; ///< by the log's number, from -kHighestCode
    std::map<std::int64_t, std::string> startUpNames; ///< from the legend, by the log's number
    bool logsAllocations =
        false; ///< ModuleAllocMonitor's file, which only looks like a compact one

    [[nodiscard]] Phase phase(std::int64_t code) const noexcept {
        return code < -kHighestCode || code > kHighestCode ? Phase::Unknown
                                                           : phases[code + kHighestCode];
    }
};

/// Works out a log's dialect from its first lines, whatever other output comes before them.
class DialectFinder {
public:
    /// Takes the next lines. True once no later line can change the answer.
    bool feed(std::string_view lines);
    /// Empty if nothing so far looks like a CMSSW log.
    [[nodiscard]] std::optional<Dialect> result() const;
    /// The bytes fed before the header, which are not the log's. 0 for Tracer text.
    [[nodiscard]] std::size_t bannerBytes() const noexcept { return m_headerAt.value_or(0); }

private:
    bool feedLine(std::string_view line);
    void feedLegend(std::string_view line);

    std::size_t m_offset = 0;
    std::optional<std::size_t> m_headerAt;
    std::optional<LogKind> m_kind;
    std::vector<std::pair<std::int64_t, Phase>> m_legend;
    std::map<std::int64_t, std::string> m_startUpNames;
    bool m_logsAllocations = false;
    bool m_hasTransitions = false;
    bool m_hasEventSetup = false;
    bool m_hasCallIds = true;
    bool m_oldWording = false;
};

/// Whether `line` is a letter and some numbers.
[[nodiscard]] bool looksLikeRecord(std::string_view line);
/// Whether `line` is one that a StallMonitor or compact Tracer header starts with.
[[nodiscard]] bool startsHeader(std::string_view line) noexcept;

} // namespace stallview::cmssw
