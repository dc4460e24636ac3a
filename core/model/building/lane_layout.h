#pragma once

#include "core/base/job.h"
#include "core/model/building/row_builder.h"
#include "core/model/building/slice_inbox.h"
#include "core/model/trace.h"

namespace stallview {

/// Slices that are on a lane's rows and have to go.
struct Withdrawn {
    std::vector<SliceId> ids;
    Nanos earliest = kEndless;

    void add(const Slice& slice) {
        ids.push_back(slice.id);
        earliest = std::min(earliest, slice.start);
    }
};

/// Moves the inbox's slices onto `rows`, which have no shift, laying out again only from the
/// earliest time that the changes touch. Each slice takes the first free row below its parent.
/// Returns that time, or kEndless if there are no changes.
Nanos layOutSlices(std::vector<Row>& rows, SliceInbox& inbox, Withdrawn withdrawn, LaneKind kind,
                   const Trace& trace, const Job& job);

/// Moves the inbox's records into one sorted row: a lane's instants or its waits. Those already
/// there are dropped unless they start before `validBefore`.
void mergeIntoRow(Row& row, Nanos validBefore, SliceInbox& inbox, RowBuilder::Overlap overlap,
                  const Trace& trace, const Job& job);

} // namespace stallview
