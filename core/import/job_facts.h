#pragma once

#include "core/model/source.h"

#include <optional>

// What the metadata of ranks and the arguments of builds say, as typed facts.
namespace stallview {

struct ProcessGroups {
    std::optional<std::int64_t> rank;
    /// The sorted members of each group that the rank belongs to. Empty if the file does not say.
    std::vector<std::vector<std::int64_t>> groups;
};
[[nodiscard]] ProcessGroups processGroupsOf(const Source& source);

/// Returns what a Header, Template or BuildCommand is about: the file, the template with its
/// arguments, or the command's arguments. Empty if its arguments do not say.
[[nodiscard]] std::string buildSubjectIn(std::string_view arguments);

} // namespace stallview
