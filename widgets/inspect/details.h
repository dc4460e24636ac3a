#pragma once

#include "widgets/inspect/trace_indexes.h"
#include "widgets/state/view_state.h"

namespace stallview {

/// What there is to say of a selection. All text is plain.
struct Details {
    struct Line {
        std::string name;
        std::string value;
        Selection target; ///< where activating it leads
        std::vector<Line> children;
    };

    std::string title;
    std::string sentence;
    std::vector<Line> lines;
    Relations relations;
    bool hasDependencies = false; ///< a critical path can be asked for
};

struct DetailsRequest {
    AnalysedPtr data;
    std::shared_ptr<TraceIndexes> indexes;
    Selection selection;
    std::optional<std::string> highlight;
    bool criticalPath = false;
    std::optional<Topic> topic;
};

/// With nothing selected it describes the topic, the highlighted name, or else the trace. For a
/// worker.
[[nodiscard]] Details describeSelection(const DetailsRequest& request, const Job& job);

// Its parts for a slice and for a stall.
[[nodiscard]] Details describeSlice(const DetailsRequest& request, SliceRef ref, const Job& job);
[[nodiscard]] Details describeStall(const DetailsRequest& request, const Stall& stall,
                                    const Job& job);
[[nodiscard]] Details::Line sliceLine(const Trace& trace, std::string name, SliceRef ref);
/// From the trace's start, and on the wall clock where it has one.
[[nodiscard]] std::vector<Details::Line> timeLines(const Trace& trace, const std::string& name,
                                                   Nanos time);

} // namespace stallview
