#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview::cmssw {

/// A flag for each of the trace's labels, from `test(LabelId)`.
template <class Test>
[[nodiscard]] std::vector<char> labelsWhere(const Trace& trace, const Test& test) {
    std::vector<char> chosen(trace.labels.size());
    for (LabelId label = 0; label < chosen.size(); ++label)
        chosen[label] = test(label) ? 1 : 0;
    return chosen;
}

/// Calls `visit(const Row&, SliceRef, LabelId)` for the lane's slices with a chosen label, row by
/// row. It reads only the labels of the others.
template <class Visit>
void forEachChosen(const Trace& trace, LaneId lane, const std::vector<char>& chosen, const Job& job,
                   const Visit& visit) {
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        const LabelId shift = rows[row].shift().label;
        std::uint32_t index = 0;
        for (const auto& block : rows[row].blocks()) {
            job.checkpoint();
            const PackedColumn labels = block->column(Block::LabelOf);
            for (std::size_t i = 0; i < block->size(); ++i, ++index) {
                const LabelId label = static_cast<LabelId>(labels[i]) + shift;
                if (chosen[label] != 0)
                    visit(rows[row], SliceRef{lane, row, index}, label);
            }
        }
    }
}

} // namespace stallview::cmssw
