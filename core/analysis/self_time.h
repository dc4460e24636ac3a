#pragma once

#include "core/base/job.h"
#include "core/model/lane.h"

#include <functional>

namespace stallview {

/// A slice as the walk over a lane leaves it, after all of its children.
struct WalkedSlice : Slice {
    std::uint32_t row = 0;
    std::uint32_t index = 0;
    std::uint64_t order = 0; ///< counts the slices in order of start, parents first
    Nanos self = 0;          ///< its time in the walk's range that no child covers
    /// The enclosing slice, whose `self` is not final yet. Null at the top.
    const WalkedSlice* parent = nullptr;
};

/// Visits every slice of the lane that touches `range`, children before their parent. Children that
/// overlap each other cover their parent once. O(slices in the range).
void walkNested(const Lane& lane, TimeRange range, const Job& job,
                const std::function<void(const WalkedSlice&)>& visit);

} // namespace stallview
