#pragma once

#include "core/model/counter_series.h"
#include "core/model/row.h"
#include "core/model/wait_list.h"

#include <string>

namespace stallview {

enum class LaneKind : std::uint8_t {
    Nested,      ///< a thread: slices nest, and the innermost says what it is doing
    Concurrent,  ///< a stream: slices run side by side, and only Span states enclose others
    Outline,     ///< nests, but repeats or sums up other lanes, so it stays out of the stack plot
    Counter,     ///< a series drawn as a step line
    Heat,        ///< a series drawn as intensity, on one scale with the rest of its group
    PlotCounter, ///< a series drawn over the stack plot, on a second axis
};

/// Whose time a lane shows. Only workers and devices have stalls and a place in the budget.
enum class LaneRole : std::uint8_t {
    Worker,     ///< a thread, stream or rank whose waiting holds the run up
    Device,     ///< a stream of a GPU or another accelerator; its group is the device
    Host,       ///< a thread in a trace whose stalls are those of its devices
    Background, ///< idle by design, such as a thread pool or a garbage collector
    Summary,    ///< repeats or sums up other lanes
    Overhead,   ///< the profiler's record of its own time
    Derived,    ///< a series worked out from other records, whose points the totals leave out
};

struct LaneInfo {
    GroupId group = 0;
    std::string name;
    std::string pid; ///< as the source spells it; may be empty
    std::string tid;
    LaneKind kind = LaneKind::Nested;
    std::int64_t sortIndex = 0; ///< ascending; ties in natural order of name, then of tid
    std::string unit;           ///< of a series, such as "MiB/s"
    LaneRole role = LaneRole::Worker;
    /// What the file calls the lane's process, where its group is called otherwise, as "GPU 0" is.
    std::string recordedGroup;
};

/// A stream, thread or rank.
struct Lane : LaneInfo {
    SourceId source = 0;
    std::vector<Row> rows; ///< a child is always on a later row than its parent
    Row instants;          ///< slices of no duration and no id
    WaitList waits;
    CounterSeries counter;

    [[nodiscard]] bool isSeries() const noexcept { return kind >= LaneKind::Counter; }
    [[nodiscard]] std::size_t sliceCount() const noexcept {
        std::size_t count = 0;
        for (const Row& row : rows)
            count += row.size();
        return count;
    }
};

struct GroupInfo {
    std::string name;
    std::int64_t sortIndex = 0; ///< ascending; ties in natural order of name
    /// When files merge, groups with the same key become one. Empty: it stays its file's own.
    std::string mergeKey;
};

/// A process, device or host.
struct Group : GroupInfo {
    std::vector<LaneId> lanes; ///< in display order
};

} // namespace stallview
