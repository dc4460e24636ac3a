#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview {

/// Returns the slice of `to` that is the same occurrence of its canonical name as `ref` is in
/// `from`, or the last one if it has fewer. Empty if it has none.
[[nodiscard]] std::optional<SliceRef> counterpartOf(const Trace& from, SliceRef ref,
                                                    const Trace& to, const Job& job = {});

} // namespace stallview
