#pragma once

#include "core/base/job.h"
#include "core/model/row_builder.h"
#include "core/model/slice_inbox.h"
#include "core/model/trace.h"

namespace stallview {

/// Moves the inbox's slices onto `rows`, which have no shift, laying out again only from the
/// earliest time that they touch. Each slice takes the first free row below its parent.
void layOutSlices(std::vector<Row>& rows, SliceInbox& inbox, LaneKind kind, const Trace& trace,
                  const Job& job);

/// Moves the inbox's records into one sorted row: a lane's instants or its waits.
void mergeIntoRow(Row& row, SliceInbox& inbox, RowBuilder::Overlap overlap, const Trace& trace,
                  const Job& job);

} // namespace stallview
