#pragma once

#include "core/formats/darshan/records/log.h"
#include "core/model/building/trace_builder.h"

namespace stallview::darshan {

/// Positions in Trace::states.
enum TimelineState : StateId {
    PosixRead,
    PosixWrite,
    MpiIoRead,
    MpiIoWrite,
    ReadSpan,
    WriteSpan,
    OpenSpan,
    CloseSpan,
    InUseSpan,
};

/// The class of a wait or a cause that is time in calls other than reads and writes.
inline constexpr std::string_view kMetadataKind = "metadata";

[[nodiscard]] Trace buildTimeline(const std::shared_ptr<const Log>& log,
                                  const Diagnostics& diagnostics, const std::string& path,
                                  const Job& job);

// The parts of buildTimeline(). Their times count from the start of the job.

/// A lane for each rank or thread, with a wait for each operation that is not inside another.
void addSegmentLanes(const Log& log, TraceBuilder& builder, const Job& job);
/// For a log with no segments: each record's spans, and its I/O time as a wait.
void addSpanLanes(const Log& log, TraceBuilder& builder, const Job& job);

/// "rank 3", "all ranks"
[[nodiscard]] std::string rankTitle(std::int64_t rank);

} // namespace stallview::darshan
