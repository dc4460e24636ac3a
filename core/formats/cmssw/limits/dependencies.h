#pragma once

#include "core/formats/cmssw/limits/excerpt.h"

#include <unordered_map>

namespace stallview::cmssw {

/// The calls of one event, in order of start.
using EventCalls = std::vector<const Call*>;

/// The calls of each of the excerpt's own events.
[[nodiscard]] std::vector<EventCalls> callsByEvent(const Excerpt& excerpt);

/// Which modules wait for which. No log says, so it is learnt from many events: a module's input is
/// the last module to finish before it was ready, among those that never finished after that.
class Dependencies {
public:
    Dependencies() = default;
    Dependencies(const std::vector<Excerpt>& excerpts, const Job& job);

    /// A call waits for an earlier one; both are places in the event's calls.
    struct Edge {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
    };
    [[nodiscard]] std::vector<Edge> edgesOf(const EventCalls& calls) const;

private:
    /// One kind of call of one module.
    struct Node {
        std::vector<std::uint64_t> inputs;
        bool isFirst = false; ///< in some event it had no input
    };

    std::unordered_map<std::uint64_t, Node> m_nodes;
};

/// For each call, the place of the last earlier call to end before it was ready, or kNoCall.
[[nodiscard]] std::vector<std::uint32_t> lastFinishers(const EventCalls& calls);
inline constexpr std::uint32_t kNoCall = UINT32_MAX;

} // namespace stallview::cmssw
