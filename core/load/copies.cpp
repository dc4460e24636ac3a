#include "core/load/copies.h"

#include "core/base/secrets.h"
#include "core/base/sorting.h"
#include "core/base/stable_sort.h"
#include "core/formats/registry.h"
#include "core/load/derived_copies.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <map>
#include <numeric>

namespace stallview {
namespace {

/// One source of one file's trace. Its times are compared without the user's clock offset.
struct Recording {
    const FileTrace* trace = nullptr;
    const Source* source = nullptr;
    std::vector<const Lane*> lanes;
    std::size_t records = 0;
    std::string identity; ///< the format's own, if it has one
    std::string outline;  ///< the same in every whole copy
    std::string opening;  ///< the same in a copy that stops short too
};

/// A plain file that was copied while it was written shows that only by its reader's warnings.
bool mayStopShort(const FileTrace& trace) {
    return trace.isIncomplete || trace.diagnostics.hasWarnings();
}

void describeContent(Recording& recording) {
    const Nanos offset = recording.source->clockOffset;
    std::uint64_t samples = 0;
    for (const Lane* lane : recording.lanes) {
        recording.records += lane->sliceCount() + lane->instants.size() + lane->counter.size();
        samples += std::hash<std::string>()(withoutSecrets(lane->pid));
        for (const Row& row : lane->rows) {
            if (!row.empty())
                samples += static_cast<std::uint64_t>(row.end(row.size() / 2)) -
                           static_cast<std::uint64_t>(offset);
        }
    }
    recording.outline = fmt::format("{} records, {}", recording.records, samples);
}

std::string openingOf(const Recording& recording) {
    const Trace& trace = *recording.trace;
    for (const Lane* lane : recording.lanes) {
        const auto id = static_cast<LaneId>(lane - trace.lanes.data());
        if (const auto first = trace.findSlice(recording.source->sliceIdBase + 1, id))
            return fmt::format("{} {} from {}", lane->pid, lane->tid,
                               trace.slice(*first).start - recording.source->clockOffset);
    }
    return {};
}

std::vector<Recording> recordingsOf(const FileTrace& trace, bool withOpenings) {
    std::vector<Recording> recordings(trace.sources.size(), {.trace = &trace});
    for (const Lane& lane : trace.lanes)
        recordings[lane.source].lanes.push_back(&lane);
    for (std::size_t source = 0; source < recordings.size(); ++source) {
        Recording& recording = recordings[source];
        recording.source = &trace.sources[source];
        recording.identity = formatOf(trace).identityOf(*recording.source);
        describeContent(recording);
        if (withOpenings)
            recording.opening = openingOf(recording);
    }
    return recordings;
}

/// An export holds masked what its original holds in the clear.
bool isSameText(std::string_view a, std::string_view b, std::string_view name = {}) {
    return a == b || withoutSecrets(name, a) == withoutSecrets(name, b);
}

/// A node that was only taken from a file's name says nothing about its content.
bool nameOtherNodes(const Source& a, const Source& b) {
    const auto statesNode = [](const Source& source) {
        return !std::filesystem::path(source.path).filename().native().starts_with(source.node);
    };
    return a.node != b.node && statesNode(a) && statesNode(b);
}

bool haveOtherFacts(const Source& a, const Source& b) {
    const std::map<std::string, Value> facts(a.meta.begin(), a.meta.end());
    for (const auto& [key, value] : std::map<std::string, Value>(b.meta.begin(), b.meta.end())) {
        const auto found = facts.find(key);
        if (found == facts.end() || found->second == value)
            continue;
        const auto* first = std::get_if<std::string>(&found->second);
        const auto* second = std::get_if<std::string>(&value);
        if (first == nullptr || second == nullptr || !isSameText(*first, *second, key))
            return true;
    }
    return false;
}

/// Tells whether all that `part` holds is in `whole`.
struct Containment {
    const Recording& whole;
    const Recording& part;
    const Job& job;

    [[nodiscard]] bool holds() const {
        if (whole.trace->format != part.trace->format || whole.records < part.records ||
            whole.identity != part.identity)
            return false;
        if (!part.identity.empty())
            return true;
        if (part.records == 0 || nameOtherNodes(*whole.source, *part.source) ||
            (!stopsShort() && haveOtherFacts(*whole.source, *part.source)))
            return false;
        // Any slice that never finished fits, so those alone prove nothing.
        if (stopsShort() && part.trace->totals.slices == 0)
            return false;
        std::multimap<std::string, const Lane*> lanes;
        for (const Lane* lane : whole.lanes)
            lanes.emplace(keyOf(*lane), lane);
        return std::all_of(part.lanes.begin(), part.lanes.end(), [&](const Lane* lane) {
            const auto [first, last] = lanes.equal_range(keyOf(*lane));
            return std::any_of(first, last,
                               [&](const auto& entry) { return holdsLane(*entry.second, *lane); });
        });
    }

private:
    [[nodiscard]] std::string keyOf(const Lane& lane) const {
        // A thread's name may come last in its file.
        const bool named = !stopsShort() || lane.tid.empty();
        return fmt::format("{}\n{}\n{}", lane.pid, lane.tid,
                           named ? withoutSecrets(lane.name) : "");
    }

    [[nodiscard]] bool stopsShort() const { return part.records < whole.records; }

    /// A file that is followed is compared at every update, so only samples of it are.
    [[nodiscard]] std::size_t strideFor(std::size_t count) const {
        constexpr std::size_t kSamples = 1024;
        return part.trace->isIncomplete ? count / kSamples + 1 : 1;
    }

    [[nodiscard]] Nanos inWhole(Nanos time) const {
        return saturatingAdd(time - part.source->clockOffset, whole.source->clockOffset);
    }

    [[nodiscard]] bool holdsLane(const Lane& ours, const Lane& theirs) const {
        // A merge puts the file's name in front of a group's.
        const std::string& ourGroup = whole.trace->groups[ours.group].name;
        const std::string& theirGroup = part.trace->groups[theirs.group].name;
        if (!stopsShort() && !withoutSecrets(ourGroup).ends_with(withoutSecrets(theirGroup)) &&
            !withoutSecrets(theirGroup).ends_with(withoutSecrets(ourGroup)))
            return false;
        for (std::size_t row = 0; row < theirs.rows.size(); ++row) {
            if (!holdsRow(ours.rows, row, theirs.rows[row]))
                return false;
        }
        return holdsRow({&ours.instants, 1}, 0, theirs.instants) &&
               holdsPoints(ours.counter, theirs.counter);
    }

    /// A parent that is written later moves a slice down, so the search starts at `firstRow`.
    [[nodiscard]] bool holdsRow(std::span<const Row> ours, std::size_t firstRow,
                                const Row& theirs) const {
        job.checkpoint();
        Checkpoints checkpoints(job);
        for (std::size_t i = 0; i < theirs.size(); i += strideFor(theirs.size())) {
            checkpoints.step();
            const Slice slice = theirs.at(i);
            bool found = stopsShort() && part.trace->isUnfinished(slice.label);
            for (std::size_t step = 0; !found && step < ours.size(); ++step)
                found = holdsSlice(ours[(firstRow + step) % ours.size()], i, slice);
            if (!found)
                return false;
        }
        return true;
    }

    [[nodiscard]] bool holdsSlice(const Row& row, std::size_t likelyIndex,
                                  const Slice& slice) const {
        const Nanos start = inWhole(slice.start);
        const auto startsThere = [&](std::size_t i) {
            return i < row.size() && row.start(i) == start;
        };
        const auto isSame = [&](std::size_t i) {
            return row.duration(i) == slice.duration &&
                   isSameText(whole.trace->name(row.label(i)), part.trace->name(slice.label));
        };
        if (startsThere(likelyIndex) && isSame(likelyIndex))
            return true;
        for (std::size_t i = row.firstStartingFrom(start); startsThere(i); ++i) {
            if (isSame(i))
                return true;
        }
        return false;
    }

    [[nodiscard]] bool holdsPoints(const CounterSeries& ours, const CounterSeries& theirs) const {
        // A series that is worked out from the slices changes as more of them come.
        for (std::size_t i = 0; !stopsShort() && i < theirs.size(); i += strideFor(theirs.size())) {
            if (i >= ours.size() || ours.at(i).time != inWhole(theirs.at(i).time) ||
                ours.at(i).value != theirs.at(i).value)
                return false;
        }
        return true;
    }
};

/// Exports go first, since the files that they were made from are read with today's rules. Then
/// go those that say less about themselves, and those listed later.
std::vector<std::size_t> orderOfRemoval(const std::vector<FileTrace>& traces) {
    std::vector<std::size_t> order(traces.size());
    std::iota(order.rbegin(), order.rend(), 0);
    const auto worth = [&](std::size_t index) {
        const FileTrace& trace = traces[index];
        return std::tuple(!isDerived(trace), !trace.isIncomplete,
                          trace.sources.empty() ? 0 : trace.sources.front().meta.size());
    };
    stableSort(order, [&](std::size_t a, std::size_t b) { return worth(a) < worth(b); });
    return order;
}

/// The recordings of the traces that are still kept, by what a copy has in common with them.
class KeptRecordings {
public:
    KeptRecordings(const std::vector<FileTrace>& traces, const Job& job)
        : m_traces(traces), m_job(job), m_removed(traces.size()) {
        const bool anyIncomplete = std::any_of(traces.begin(), traces.end(), mayStopShort);
        m_recordings.reserve(traces.size());
        for (const FileTrace& trace : traces) {
            job.checkpoint();
            for (const Recording& one :
                 m_recordings.emplace_back(recordingsOf(trace, anyIncomplete))) {
                for (const std::string* key : {&one.identity, &one.outline, &one.opening}) {
                    if (!key->empty())
                        m_byKey.emplace(*key, &one);
                }
            }
        }
    }

    /// If other traces hold all of this one, removes it and returns one of them.
    const FileTrace* removeIfCopy(std::size_t index) {
        const FileTrace* holder = nullptr;
        for (const Recording& part : m_recordings[index]) {
            holder = holderOf(part, part.identity.empty() ? part.outline : part.identity);
            if (holder == nullptr && mayStopShort(*part.trace))
                holder = holderOf(part, part.opening);
            if (holder == nullptr)
                return nullptr;
        }
        m_removed[index] = holder != nullptr;
        return holder;
    }

private:
    [[nodiscard]] bool isRemoved(const FileTrace& trace) const {
        return m_removed[static_cast<std::size_t>(&trace - m_traces.data())];
    }

    [[nodiscard]] const FileTrace* holderOf(const Recording& part, std::string_view key) const {
        for (auto [entry, last] = m_byKey.equal_range(key); entry != last; ++entry) {
            const Recording& whole = *entry->second;
            if (whole.trace != part.trace && !isRemoved(*whole.trace) &&
                Containment{whole, part, m_job}.holds())
                return whole.trace;
        }
        return nullptr;
    }

    const std::vector<FileTrace>& m_traces;
    const Job& m_job;
    std::vector<bool> m_removed;
    std::vector<std::vector<Recording>> m_recordings;
    std::multimap<std::string_view, const Recording*> m_byKey;
};

/// Removes each trace that has a holder, in `order`.
void leaveOut(std::vector<FileTrace>& traces, const std::vector<const FileTrace*>& holders,
              const std::vector<std::size_t>& order, Diagnostics& notes) {
    for (const std::size_t index : order) {
        if (holders[index] != nullptr)
            notes.note({kCopyLeftOut, "a second copy of a run was left out"},
                       fmt::format("{} repeats {}", displayPath(traces[index].path),
                                   displayPath(holders[index]->path)));
    }
    std::vector<FileTrace> rest;
    for (std::size_t index = 0; index < traces.size(); ++index) {
        if (holders[index] == nullptr)
            rest.push_back(std::move(traces[index]));
    }
    traces = std::move(rest);
}

} // namespace

Diagnostics removeCopies(std::vector<FileTrace>& traces, const Job& job) {
    Diagnostics notes;
    if (traces.size() < 2)
        return notes;
    const std::vector<std::size_t> order = orderOfRemoval(traces);
    std::vector<const FileTrace*> holders(traces.size());
    KeptRecordings kept(traces, job);
    for (const std::size_t index : order)
        holders[index] = kept.removeIfCopy(index);
    leaveOut(traces, holders, order, notes);
    leaveOut(traces, originalsOf(traces, job), orderOfRemoval(traces), notes);
    return notes;
}

} // namespace stallview
