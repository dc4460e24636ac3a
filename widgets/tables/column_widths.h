#pragma once

#include "core/model/table.h"

#include <numeric>

namespace stallview {

/// Narrows the widest text columns until the table fits in `room`, or they reach `narrowest`.
/// Numbers are never cut.
template <class Length>
void narrowText(std::vector<Length>& widths, const Table& table, Length room, Length narrowest) {
    for (Length excess = std::accumulate(widths.begin(), widths.end(), -room); excess > 0;) {
        Length* widest = nullptr;
        for (std::size_t i = 0; i < widths.size(); ++i) {
            if (table.columns[i].kind == ColumnKind::Text &&
                widths[i] > (widest ? *widest : narrowest))
                widest = &widths[i];
        }
        if (!widest)
            return;
        *widest -= 2;
        excess -= 2;
    }
}

} // namespace stallview
