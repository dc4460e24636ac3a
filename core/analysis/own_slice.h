#pragma once

#include "core/model/trace.h"

namespace stallview {

/// The label of the slice that is itself this wait, such as a slow write. Empty for a wait that
/// is a gap.
[[nodiscard]] inline std::optional<LabelId> ownSliceOf(const Lane& lane,
                                                       const Wait& wait) noexcept {
    for (const Row& row : lane.rows) {
        const std::size_t index = row.firstStartingFrom(wait.start);
        if (index < row.size() && row.id(index) == wait.slice && row.start(index) == wait.start)
            return row.label(index);
    }
    return {};
}

} // namespace stallview
