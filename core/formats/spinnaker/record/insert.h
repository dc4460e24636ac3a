#pragma once

#include "core/base/time.h"
#include "core/model/value.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stallview::spinnaker {

/// One call of the tools' writers, checked but not yet written.
struct Insert {
    enum class Kind : std::uint8_t {
        Version,
        Category,
        CategoryTiming,
        Timing,
        Log,
        Power,
        Gatherer,
        Monitor,
        Router,
        Core,
        Report,
        Connector,
        Board,
    };

    Kind kind = Kind::Version;
    /// By parameter name. Categories and work are their stored texts, `delta` is nanoseconds, and
    /// a board has x, y and address.
    std::map<std::string, Value, std::less<>> fields;
    std::size_t line = 0; ///< of the input, for messages

    /// NULL if it was not given.
    [[nodiscard]] Value operator[](std::string_view key) const;
    [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key) const;
};

/// Reads JSON lines. Throws Error that names the first bad line and its fault.
[[nodiscard]] std::vector<Insert> parseInserts(std::string_view lines);

/// The text that the tools store, from that text or the name of their enum's member, in any case.
/// Throws Error that lists the names.
[[nodiscard]] std::string storedCategory(std::string_view name);
[[nodiscard]] std::string storedWork(std::string_view name);

} // namespace stallview::spinnaker
