#include "core/compare/name_matching.h"

#include "core/analysis/canonical_name.h"
#include "core/analysis/short_name.h"
#include "core/base/sorting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

struct AliasedRow {
    MatchedName* row = nullptr;
    Nanos weight = 0;
    bool isOwnWait = false; ///< the waiting that it causes is its own time
};
using RowsByAlias = std::map<std::string, AliasedRow>;

/// Shapes and paths that only one run has are pooled under their operator or pattern, so that a
/// new batch size or output folder still meets its counterpart.
MatchedNames matchRecords(std::array<RunProfile, 2>& runs, Checkpoints& checkpoints) {
    MatchedNames matched;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (auto& [key, record] : runs[run].names) {
            checkpoints.step();
            const bool isShared = runs[1 - run].names.contains(key);
            matched[isShared ? key : NameKey{key.name, key.place}].records[run].add(record);
            record = {};
        }
    }
    return matched;
}

/// Returns the name of the row for a cause that is no slice. It is empty for a list of files or of
/// work on a GPU, whose own rows hold that time already.
std::string causeRowName(const std::string& cause, const RowsByAlias& rowOf) {
    const std::set<std::string> members = membersOf(cause);
    std::size_t known = 0;
    for (const std::string& member : members) {
        const auto row = rowOf.find(member);
        if (row != rowOf.end() && row->second.isOwnWait)
            return {};
        known += row == rowOf.end() ? 0 : 1;
    }
    // Each run lists the names in its own order.
    return known == members.size() ? fmt::format("{}", fmt::join(members, ", ")) : cause;
}

/// Gives each blamed name to the row with the most time among those that go by it. A cause that is
/// no slice, such as a rank or too few threads, gets a row of its own.
void attachBlame(MatchedNames& matched, const std::array<RunProfile, 2>& runs,
                 Checkpoints& checkpoints) {
    RowsByAlias rowOf;
    for (auto& [key, row] : matched) {
        checkpoints.step();
        std::set<std::string> aliases;
        for (const NameRecord& record : row.records) {
            for (const std::string& name : record.spellings)
                aliases.insert({canonicalName(name), canonicalName(shortName(name))});
        }
        const Nanos weight = saturatingAdd(row.records[0].steady.own, row.records[1].steady.own);
        for (const std::string& alias : aliases) {
            if (auto& known = rowOf[alias]; known.row == nullptr || weight > known.weight)
                known = {&row, weight, key.place == kOnDevice || isFileRow(row.records)};
        }
    }
    for (auto& [key, row] : matched) {
        if (key.place.empty() && key.detail.empty())
            rowOf[key.name].row = &row;
    }
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const auto& [name, added] : runs[run].blame) {
            const auto known = rowOf.find(name);
            const auto other = runs[1 - run].blame.find(name);
            const auto needsRow = [](const Blame& one) { return one.stalled > 0 || one.found > 0; };
            if (known == rowOf.end() && !needsRow(added) &&
                (other == runs[1 - run].blame.end() || !needsRow(other->second)))
                continue;
            const std::string ownRow = known == rowOf.end() ? causeRowName(name, rowOf) : "";
            if (known == rowOf.end() && ownRow.empty() && !name.empty())
                continue;
            Blame& blame =
                (known == rowOf.end() ? matched[{ownRow}] : *known->second.row).blame[run];
            blame = {saturatingAdd(blame.stalled, added.stalled),
                     saturatingAdd(blame.stalledSteadily, added.stalledSteadily),
                     saturatingAdd(blame.lost, added.lost), std::max(blame.found, added.found)};
        }
    }
}

} // namespace

bool isFileRow(const RecordPair& records) {
    return !records[0].layer.empty() || !records[1].layer.empty();
}

MatchedNames matchNames(std::array<RunProfile, 2>& runs, const Job& job) {
    Checkpoints checkpoints(job);
    MatchedNames matched = matchRecords(runs, checkpoints);
    attachBlame(matched, runs, checkpoints);
    return matched;
}

} // namespace stallview
