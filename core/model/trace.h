#pragma once

#include "core/model/diagnostics.h"
#include "core/model/lane.h"
#include "core/model/source.h"
#include "core/model/state.h"
#include "core/model/string_table.h"

#include <optional>

namespace stallview {

inline constexpr std::size_t kMaxLanes = 1'000'000;

/// What counts as a stall in a trace.
struct StallRule {
    std::string description; ///< completes "A stall is ...": "a ready module waiting to start"
    Nanos threshold = 0;     ///< the default
    bool inclusive = true;   ///< a wait of exactly the threshold is a stall
    bool automatic = true;   ///< the threshold is chosen from the trace's waits, when it is built

    /// The shortest wait that is a stall at `chosenThreshold`.
    [[nodiscard]] Nanos shortestStall(Nanos chosenThreshold) const noexcept {
        return inclusive ? chosenThreshold : chosenThreshold + 1;
    }
};

struct Totals {
    std::uint64_t slices = 0; ///< finished ones
    std::uint64_t unfinished = 0;
    std::uint64_t instants = 0;
    std::uint64_t counterPoints = 0;
    Nanos duration = 0;              ///< of the finished slices, at every depth
    std::optional<TimeRange> extent; ///< of all that is counted here

    void include(TimeRange range) noexcept { extent = extent ? extent->united(range) : range; }
    Totals& operator+=(const Totals& other) noexcept;
    friend bool operator==(const Totals&, const Totals&) = default;
};

/// Everything read from one or more files. Shared as a TracePtr and never changed after that, so
/// any thread may read it. Copying shares the slices.
struct Trace {
    std::string format; ///< a Format's id
    std::vector<Source> sources;
    std::vector<State> states;
    StringTable strings;
    std::vector<Label> labels;
    std::vector<Group> groups; ///< in display order; none is empty
    std::vector<Lane> lanes;   ///< by id, in the order that the reader met them
    StallRule rule;
    Totals totals;
    Diagnostics diagnostics;
    std::string stackTitle = "Running"; ///< the stack plot's y axis
    /// Zero of the time axis and of offsets that users type, where that is not the first event.
    std::optional<Nanos> origin;
    SliceId lastSliceId = 0;
    bool partial = false; ///< more is still being read

    [[nodiscard]] Nanos start() const noexcept { return origin.value_or(extent().begin); }
    [[nodiscard]] TimeRange extent() const noexcept { return totals.extent.value_or(TimeRange{}); }

    [[nodiscard]] std::string_view name(LabelId label) const noexcept {
        return strings[labels[label].name];
    }
    [[nodiscard]] std::string_view category(LabelId label) const noexcept {
        return strings[labels[label].category];
    }
    [[nodiscard]] const State& state(LabelId label) const noexcept {
        return states[labels[label].state];
    }
    [[nodiscard]] bool isUnfinished(LabelId label) const noexcept {
        return labels[label].has(Label::Unfinished);
    }

    [[nodiscard]] const Row& row(SliceRef ref) const noexcept {
        return lanes[ref.lane].rows[ref.row];
    }
    [[nodiscard]] Slice slice(SliceRef ref) const noexcept { return row(ref).at(ref.index); }
    /// O(log n).
    [[nodiscard]] std::optional<SliceRef> parent(SliceRef ref) const noexcept;
    /// Scans the blocks that may hold the id. For many look-ups build a SliceDirectory.
    [[nodiscard]] std::optional<SliceRef> findSlice(SliceId id) const noexcept;
    [[nodiscard]] std::optional<SliceRef> findSlice(SliceId id, LaneId lane) const noexcept;

    /// "group / lane", which is what patterns over lanes match.
    [[nodiscard]] std::string lanePath(LaneId lane) const;
    /// Every flow, ordered by `from` then `to`. Works them out on each call: keep the result.
    [[nodiscard]] std::vector<Flow> findFlows() const;
};

using TracePtr = std::shared_ptr<const Trace>;

} // namespace stallview
