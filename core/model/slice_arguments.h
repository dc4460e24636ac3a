#pragma once

#include "core/model/trace.h"

namespace stallview {

/// Reads the arguments of a trace's slices and instants. One for each thread; quickest when asked
/// in the order of the file. The trace must outlive it.
class SliceArguments {
public:
    explicit SliceArguments(const Trace& trace);

    /// A JSON object, or empty if there are no arguments. Good until the next call.
    [[nodiscard]] std::string_view json(LaneId lane, const Slice& slice);

private:
    const Trace* m_trace;
    std::vector<std::unique_ptr<ArgumentReader>> m_readers;
    std::string m_merged;
};

} // namespace stallview
