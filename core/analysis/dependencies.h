#pragma once

#include "core/model/slice_directory.h"

namespace stallview {

/// A trace's flows, by either end. Build it on a worker; any thread may then read it.
class Dependencies {
public:
    struct Step {
        SliceRef slice;
        bool throughFlow = false; ///< the step after it depends on it by a flow, not by lane order
    };

    Dependencies(TracePtr trace, const Job& job);

    [[nodiscard]] const TracePtr& trace() const noexcept { return m_trace; }
    [[nodiscard]] bool empty() const noexcept { return m_byFrom.empty(); }
    [[nodiscard]] std::vector<SliceRef> sourcesOf(SliceId id) const;
    [[nodiscard]] std::vector<SliceRef> targetsOf(SliceId id) const;

    /// The chain that kept `target` from starting sooner, earliest first and ending with it. From
    /// each slice it goes back to whichever came last: the source of a flow into it, or what its
    /// lane did before it. At most `limit` steps, the latest ones.
    [[nodiscard]] std::vector<Step> criticalPath(SliceRef target, std::size_t limit,
                                                 const Job& job = {}) const;

private:
    TracePtr m_trace;
    std::vector<Flow> m_byFrom;
    std::vector<Flow> m_byTo;
    std::optional<SliceDirectory> m_directory;
};

} // namespace stallview
