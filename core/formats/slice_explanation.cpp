#include "core/formats/slice_explanation.h"

#include "core/formats/registry.h"

namespace stallview {

Explanation explainSlice(const Trace& trace, SliceRef slice, const Job& job) {
    const auto* explainer = dynamic_cast<const SliceExplainer*>(&formatOf(trace));
    return explainer != nullptr ? explainer->explainSlice(trace, slice, job) : Explanation();
}

} // namespace stallview
