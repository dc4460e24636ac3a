#pragma once

#include "core/formats/cmssw/step.h"
#include "core/model/trace.h"

#include <array>

// The words in a CMSSW trace. Users query them, and the analyses go by them alone, so that they
// also work on a trace reopened from an export.
namespace stallview::cmssw {

inline constexpr std::string_view kFormatId = "cmssw";
inline constexpr std::string_view kGlobalTid = "global";
inline constexpr std::string_view kFindEventName = "sourceFindEvent";
inline constexpr std::string_view kDelayedReadName = "sourceDelayedRead";
inline constexpr std::string_view kIdleName = "idle between lumis";
inline constexpr std::string_view kDroppedLinesKey = "dropped_lines";
inline constexpr Nanos kStallThreshold = 100 * kMillisecond;

/// Indices into traceStates().
enum StateIndex : StateId {
    RunningEvent,
    RunningOther,
    SeveralRunning,
    StalledRunning,
    Reading,
    ExternalWork,
    EventSpan,
    TransitionSpan,
};
[[nodiscard]] std::vector<State> traceStates();

// A slice's category is one of these, or else its phase's name.
inline constexpr std::string_view kAcquireCategory = "acquire";
inline constexpr std::string_view kExternalCategory = "external work";
inline constexpr std::string_view kReadCategory = "delayed read";
inline constexpr std::string_view kInnerReadCategory = "delayed read in module";
inline constexpr std::string_view kGetCategory = "delayed get";

[[nodiscard]] std::string_view phaseName(Phase phase) noexcept;
/// Phase::Unknown for any other text.
[[nodiscard]] Phase phaseNamed(std::string_view name) noexcept;

enum class WaitKind : std::uint8_t {
    Serialised,
    Source,
    Boundary,
    Threads,
    EventSetup,
    External,
    Unexplained,
};
inline constexpr std::array<std::string_view, 7> kWaitKindNames = {
    "serialised", "source", "boundary", "threads", "eventsetup", "external", "unexplained"};

[[nodiscard]] constexpr std::string_view kindName(WaitKind kind) noexcept {
    return kWaitKindNames[static_cast<std::size_t>(kind)];
}

[[nodiscard]] inline bool isStream(const Lane& lane) noexcept {
    return lane.tid != kGlobalTid;
}
[[nodiscard]] std::int64_t streamCount(const Trace& run) noexcept;
/// From the log's time 0, or its first call if that is earlier, to its last record.
[[nodiscard]] TimeRange wholeJob(const Trace& run) noexcept;
/// Whether calls or waits are open where the log ends, as in a job that was killed or still runs.
[[nodiscard]] bool isCutShort(const Trace& run) noexcept;

/// Whether slices of this label keep a thread to themselves.
[[nodiscard]] bool holdsThread(const Trace& trace, LabelId label) noexcept;

struct ThreadCount {
    std::int64_t count = 0;
    bool estimated = true; ///< the most calls that ran at once, for want of a stated number
};
void recordThreads(Source& source, ThreadCount threads);
[[nodiscard]] ThreadCount threadsOf(const Source& source);

} // namespace stallview::cmssw
