#pragma once

#include "core/formats/darshan/records/module.h"

// The data lines that darshan-parser and darshan-dxt-parser print.
namespace stallview::darshan {

struct CounterLine {
    std::string_view module;
    std::int64_t rank = 0;
    std::uint64_t id = 0;
    std::string_view counter;
    std::string_view value;
    std::string_view name;
    std::string_view mount;
    std::string_view fsType;
};
/// Also takes a line whose tabs became spaces on its way through a terminal.
[[nodiscard]] std::optional<CounterLine> parseCounterLine(std::string_view line);

struct SegmentLine {
    ModuleId module = ModuleId::DxtPosix;
    std::int64_t rank = 0;
    Direction direction = Direction::Read;
    Segment segment;
    bool mayBeCut = false; ///< it ends with a time that has fewer digits than the other
};
[[nodiscard]] std::optional<SegmentLine> parseSegmentLine(std::string_view line);

/// Both functions also accept the names that older parsers print.
[[nodiscard]] std::optional<ModuleId> printedModule(std::string_view name);
[[nodiscard]] std::string currentCounterName(std::string_view name);

/// The decimal mark is a point or a comma: the parsers never group digits.
[[nodiscard]] std::optional<double> parseReal(std::string_view text);

/// The comment with which both parsers start the text of a log.
inline constexpr std::string_view kVersionKey = "darshan log version";

/// Removes `prefix` from `text` if it is there, and says whether it was.
bool dropPrefix(std::string_view& text, std::string_view prefix) noexcept;
/// Returns what stands before and after the first `separator`, trimmed.
[[nodiscard]] std::pair<std::string_view, std::string_view>
splitAt(std::string_view text, std::string_view separator) noexcept;
/// Removes and returns the first word of `text`.
std::string_view takeWord(std::string_view& text) noexcept;

} // namespace stallview::darshan
