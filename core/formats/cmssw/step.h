#pragma once

#include "core/base/time.h"

#include <string_view>
#include <vector>

// What every kind of CMSSW log is reduced to: steps in the order of the file.
namespace stallview::cmssw {

/// The part of the job that a step belongs to. CMSSW calls these transitions.
enum class Phase : std::uint8_t {
    // On a stream.
    Event,
    ClearEvent,
    BeginStream,
    EndStream,
    StreamBeginRun,
    StreamBeginLumi,
    StreamEndLumi,
    StreamEndRun,
    // On the global row.
    GlobalBeginRun,
    GlobalBeginLumi,
    GlobalEndLumi,
    GlobalEndRun,
    WriteLumi,
    WriteRun,
    EventSetup,
    EventSetupSync,
    NextTransition,
    OpenFile,
    ProcessBlock,
    StartUp,
    Construction,
    BeginJob,
    EndJob,
    Destruction,
    Ignored, ///< a mark without an end
    Unknown,
};

[[nodiscard]] constexpr bool isOnStream(Phase phase) noexcept {
    return phase <= Phase::StreamEndRun;
}
/// The begin or end of a run or lumi.
[[nodiscard]] constexpr bool isBoundary(Phase phase) noexcept {
    return phase >= Phase::StreamBeginRun && phase <= Phase::WriteRun;
}

enum class Action : std::uint8_t {
    StreamCount, ///< only says that there are `row` streams
    Span,        ///< a whole event or transition
    Source,
    External, ///< in no log: the time from the end of an acquire to the module's call
    // These name a module.
    Ready, ///< its prefetching is done
    Call,
    Acquire,
    Read, ///< from the input, on the module's behalf
    Get,  ///< the running module waits for data that it did not prefetch
};

struct EventId {
    std::uint32_t run = 0; ///< 0 where it is unknown or does not apply, as are the others
    std::uint32_t lumi = 0;
    std::uint64_t event = 0;
    friend bool operator==(EventId, EventId) = default;
};

struct Step {
    enum Flag : std::uint8_t {
        Finish = 1,
        Global = 2,
        EsModule = 4,
        /// Left out of the stall rule and of `grapher`, as edmStreamStallGrapher.py never sees it.
        Extra = 8,
        Estimated = 16,
        SharesLabel = 32, ///< with another module met so far
    };

    Nanos time = 0;
    /// The stream. With Global, the number of streams if the record gives it, else 0.
    std::uint32_t row = 0;
    /// A module's place in the ModuleTable, or a span's in StepBatch::events.
    std::uint32_t subject = 0;
    std::uint32_t slot = 0; ///< tells apart calls that are otherwise alike, and start-up phases
    Action action = Action::Call;
    Phase phase = Phase::Event;
    std::uint8_t flags = 0;

    [[nodiscard]] bool has(Flag flag) const noexcept { return (flags & flag) != 0; }
    [[nodiscard]] bool namesModule() const noexcept { return action >= Action::Ready; }
};

struct StepBatch {
    std::vector<Step> steps;
    std::vector<EventId> events;
};

} // namespace stallview::cmssw
