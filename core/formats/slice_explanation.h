#pragma once

#include "core/diagnosis/explanation.h"

namespace stallview {

/// A Format derives from this too if some of its slices stand for idle time that is no stall.
class SliceExplainer {
public:
    virtual ~SliceExplainer() = default;
    [[nodiscard]] virtual Explanation explainSlice(const Trace& trace, SliceRef slice,
                                                   const Job& job) const = 0;
};

/// A sentence on why the slice took place, and the slices to blame. It is empty for most slices.
[[nodiscard]] Explanation explainSlice(const Trace& trace, SliceRef slice, const Job& job);

} // namespace stallview
