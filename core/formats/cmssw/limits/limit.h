#pragma once

#include <compare>
#include <cstdint>

namespace stallview::cmssw {

/// Something that keeps a job's threads from working. The budget books unused time to these, and
/// a what-if takes some of them away.
struct Limit {
    enum class Kind : std::uint8_t {
        Serial,       ///< `subject` is a place in SerialResources::all()
        Sharing,      ///< the same; without it, each of the resource's modules has its own
        Source,       ///< finding and reading events
        DelayedReads, ///< all of them, as they share the source
        External,     ///< `subject` is the module's name
        Transition,   ///< the run, lumi or EventSetup calls of the module named `subject`
        Draining,     ///< too few lumis or runs are open at once
        LumiChange,   ///< time at the start of a lumi that has no logged call
        Delay,        ///< the module named `subject` starts late, and the log does not say why
        Threads,      ///< there are fewer threads than streams
        Streams,      ///< there are fewer streams than threads
        LastEvents,   ///< streams have no event left while others finish theirs
        Framework,    ///< the short gaps between calls
    };

    Kind kind = Kind::Framework;
    std::uint32_t subject = 0;
    // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer
    friend auto operator<=>(const Limit&, const Limit&) = default;
};

[[nodiscard]] constexpr bool isSizing(Limit limit) noexcept {
    return limit.kind == Limit::Kind::Threads || limit.kind == Limit::Kind::Streams;
}

} // namespace stallview::cmssw
