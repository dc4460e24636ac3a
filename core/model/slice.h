#pragma once

#include "core/base/time.h"

#include <cstdint>

namespace stallview {

using StringId = std::uint32_t; ///< 0 is the empty string
using LabelId = std::uint32_t;
using StateId = std::uint8_t;
using LaneId = std::uint32_t;
using GroupId = std::uint32_t;
using SourceId = std::uint32_t;
/// From 1 in the order of the file; 0 is none. A slice keeps its id in later snapshots.
using SliceId = std::uint32_t;
/// What a source's ArgumentReader takes; 0 is none.
using ArgumentRef = std::uint32_t;

/// Later than every valid time: the end of an unfinished slice until the trace is built, and the
/// time of a change that has not happened.
inline constexpr Nanos kEndless = kTimeLimit + 1;

/// The values are in core/model/roles.h, which few files need.
enum class SliceRole : std::uint8_t;

/// What many slices have in common, stored once. For a wait, `category` is its kind.
struct Label {
    enum Flag : std::uint8_t {
        Unfinished = 1, ///< never closed: drawn to the trace's end and left out of totals
        Estimated = 2,  ///< the file gives its position only roughly
        Sample = 4,     ///< an instant that is a profiler's sample, and not counted as one
    };

    StringId name = 0;
    StringId category = 0;
    StateId state = 0;
    std::uint8_t flags = 0;
    SliceRole role{};

    [[nodiscard]] bool has(Flag flag) const noexcept { return (flags & flag) != 0; }
    friend bool operator==(const Label&, const Label&) = default;
};

struct Slice {
    Nanos start = 0;
    Nanos duration = 0;
    LabelId label = 0;
    SliceId id = 0;
    ArgumentRef arguments = 0;
    ArgumentRef endArguments = 0; ///< merged over `arguments`

    [[nodiscard]] Nanos end() const noexcept { return start + duration; }
    [[nodiscard]] TimeRange range() const noexcept { return {start, end()}; }
    friend bool operator==(const Slice&, const Slice&) = default;
};

/// Where a slice stands among those that enclose it.
struct Nesting {
    std::uint32_t depth = 0;
    std::uint32_t parentRow = 0; ///< meaningless at depth 0
    friend bool operator==(Nesting, Nesting) = default;
};

/// A slice's place in one Trace. A later snapshot may move it: keep the id across snapshots.
struct SliceRef {
    LaneId lane = 0;
    std::uint32_t row = 0;
    std::uint32_t index = 0;
    friend bool operator==(SliceRef, SliceRef) = default;
};

/// Time in which a lane should have been working. Past the threshold it is a stall.
struct Wait {
    Nanos start = 0;
    Nanos duration = 0;
    LabelId label = 0;
    SliceId slice = 0; ///< the slice that was kept waiting, or that is itself the wait
    SliceId cause = 0; ///< the slice to blame, where the reader knows it

    [[nodiscard]] Nanos end() const noexcept { return start + duration; }
    [[nodiscard]] TimeRange range() const noexcept { return {start, end()}; }
    friend bool operator==(const Wait&, const Wait&) = default;
};

/// An arrow from one slice to another that depends on it.
struct Flow {
    SliceId from = 0;
    SliceId to = 0;
    LabelId label = 0;
    friend bool operator==(Flow, Flow) = default;
};

} // namespace stallview
