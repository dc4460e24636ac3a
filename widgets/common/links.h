#pragma once

#include "core/model/table.h"

namespace stallview {

/// False for the empty Link, which a format gives for a row or cell with nothing behind it.
[[nodiscard]] inline bool leadsSomewhere(const Link& link) noexcept {
    return !link.panel.empty() || link.slice != 0 || link.range || !link.name.empty() || link.lane;
}

} // namespace stallview
