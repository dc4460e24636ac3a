#pragma once

#include "core/compare/run_profile.h"

#include <array>

namespace stallview {

using RecordPair = std::array<NameRecord, 2>;

/// One row in the making.
struct MatchedName {
    RecordPair records;
    std::array<Blame, 2> blame;
};

using MatchedNames = std::map<NameKey, MatchedName>;

[[nodiscard]] bool isFileRow(const RecordPair& records);

/// Pairs the names of both runs, each with the waiting that is blamed on it. It empties the runs'
/// records.
[[nodiscard]] MatchedNames matchNames(std::array<RunProfile, 2>& runs, const Job& job);

} // namespace stallview
