#include "core/compare/name_matching.h"

#include "core/analysis/canonical_name.h"
#include "core/base/sorting.h"
#include "core/import/producers/kindred_names.h"
#include "core/import/producers/short_name.h"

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

/// The names of both runs that may stand for one thing.
struct Kindred {
    std::set<std::string_view> members;
    /// Of the names that only one run has, that run's with the most time.
    std::array<const NameRecords::value_type*, 2> unmatched{};
};

bool hasName(const NameRecords& records, const NameKey& key) {
    const auto first = records.lower_bound({key.name, key.place});
    return first != records.end() && first->first.name == key.name &&
           first->first.place == key.place;
}

/// Returns the row for each name that shares one with its kin: those that each run names in its own
/// way, and the many instances of a range that has its number in its name.
std::map<NameKey, std::string> findSharedRows(const std::array<RunProfile, 2>& runs,
                                              Checkpoints& checkpoints) {
    std::map<NameKey, Kindred> families;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (const NameRecords::value_type& entry : runs[run].names) {
            checkpoints.step();
            const auto& [key, record] = entry;
            if (!record.layer.empty())
                continue;
            Kindred& family = families[{
                withoutNumbers(withoutVendor(key.name, key.place == kOnDevice)), key.place}];
            family.members.insert(key.name);
            const auto*& largest = family.unmatched[run];
            if (!hasName(runs[1 - run].names, key) &&
                (largest == nullptr || record.total > largest->second.total))
                largest = &entry;
        }
    }
    std::map<NameKey, std::string> rows;
    for (const auto& [kind, family] : families) {
        const auto [ofA, ofB] = family.unmatched;
        // Numbered kernels are different code, whereas numbered ranges are the same code again.
        const bool areInstances = kind.place.empty() && family.members.size() >= kFewestInstances;
        if (!areInstances && (ofA == nullptr || ofB == nullptr))
            continue;
        const std::string row = areInstances || kind.name.find('*') != std::string::npos
                                    ? kind.name
                                    : ofA->first.name + " / " + ofB->first.name;
        for (const std::string_view member : family.members) {
            NameKey key{std::string(member), kind.place};
            if (areInstances || hasName(runs[0].names, key) != hasName(runs[1].names, key))
                rows.emplace(std::move(key), row);
        }
    }
    return rows;
}

/// Shapes and paths that only one run has are pooled under their operator or pattern, so that a
/// new batch size or output folder still meets its counterpart.
MatchedNames matchRecords(std::array<RunProfile, 2>& runs, Checkpoints& checkpoints) {
    const std::map<NameKey, std::string> sharedRows = findSharedRows(runs, checkpoints);
    MatchedNames matched;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        for (auto& [key, record] : runs[run].names) {
            checkpoints.step();
            const bool isShared = runs[1 - run].names.contains(key);
            const auto kin = sharedRows.find({key.name, key.place});
            matched[kin != sharedRows.end() ? NameKey{kin->second, key.place}
                    : isShared              ? key
                                            : NameKey{key.name, key.place}]
                .records[run]
                .add(record);
            record = {};
        }
    }
    return matched;
}

/// Returns the rows of a cause that lists several names, or none unless each has one.
std::vector<AliasedRow> rowsOfMembers(const std::string& cause, const RowsByAlias& rowOf) {
    std::vector<AliasedRow> rows;
    for (const std::string& member : membersOf(cause)) {
        if (const auto row = rowOf.find(member); row != rowOf.end())
            rows.push_back(row->second);
    }
    const bool hasOwnWait = std::ranges::any_of(rows, &AliasedRow::isOwnWait);
    return hasOwnWait || rows.size() == membersOf(cause).size() ? rows : std::vector<AliasedRow>();
}

void addBlame(Blame& blame, const Blame& added, double share = 1) {
    const auto part = [share](Nanos time) {
        return share < 1 ? static_cast<Nanos>(static_cast<double>(time) * share) : time;
    };
    blame = {saturatingAdd(blame.stalled, part(added.stalled)),
             saturatingAdd(blame.stalledSteadily, part(added.stalledSteadily)),
             saturatingAdd(blame.lost, part(added.lost)), std::max(blame.found, part(added.found))};
}

/// Shares the blame out by the members' time. The rows of files and of work on a GPU hold it
/// already.
void blameMembers(const std::vector<AliasedRow>& members, std::size_t run, const Blame& added) {
    if (std::ranges::any_of(members, &AliasedRow::isOwnWait))
        return;
    const auto weightOf = [](const AliasedRow& member) {
        return static_cast<double>(member.weight) + 1;
    };
    double whole = 0;
    for (const AliasedRow& member : members)
        whole += weightOf(member);
    for (const AliasedRow& member : members)
        addBlame(member.row->blame[run], added, weightOf(member) / whole);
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
            if (known != rowOf.end())
                addBlame(known->second.row->blame[run], added);
            else if (const auto members = rowsOfMembers(name, rowOf); !members.empty())
                blameMembers(members, run, added);
            else
                addBlame(matched[{name}].blame[run], added);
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
