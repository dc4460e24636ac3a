#pragma once

#include "core/model/building/trace_builder.h"

namespace stallview {

/// Makes a trace from the records of one that was built before. Unlike a TraceBuilder it keeps
/// slice ids, sources, the order of groups and the drawn length of unfinished slices.
class TraceRebuilder {
public:
    /// `outline` gives everything but labels, totals, flows and what the lanes hold.
    explicit TraceRebuilder(Trace outline);

    [[nodiscard]] const Trace& outline() const noexcept { return m_outline; }
    /// For labels, instants, counter points and waits.
    [[nodiscard]] TraceBuilder& builder() noexcept { return m_builder; }
    /// Its label says whether it is finished.
    void addSlice(LaneId lane, const Slice& slice);
    [[nodiscard]] bool hasSlice(SliceId id) const noexcept {
        return id < m_hasSlice.size() && m_hasSlice[id];
    }
    void addFlow(Flow flow) { m_flows.push_back(flow); }

    [[nodiscard]] Trace build(const Job& job) &&;

private:
    Trace m_outline;
    TraceBuilder m_builder;
    std::vector<bool> m_hasSlice;
    std::vector<Flow> m_flows;
};

/// Changes to each slice and wait of a trace, and to its label. Either may be empty.
struct RecordEdits {
    std::function<void(Slice&, Label&)> slice;
    std::function<void(Wait&, Label&)> wait;
};

/// Returns the excerptOf() a trace, after the edits.
[[nodiscard]] Trace rebuilt(const Trace& trace, TimeRange range, const RecordEdits& edits,
                            const Job& job);

/// The slices and waits that touch `range`, whole, with the instants and counter points in it and
/// the flows between those slices. Every lane, and each format's own data, stays.
[[nodiscard]] TracePtr excerptOf(const TracePtr& trace, TimeRange range, const Job& job = {});

} // namespace stallview
