#pragma once

#include <QIcon>

namespace stallview {

enum class Icon : std::uint8_t {
    Open,
    Export,
    ZoomIn,
    ZoomOut,
    Fit,
    Back,
    Forward,
    Follow,
    Previous,
    Next,
    Close,
    Search
};

/// A line drawing in the current theme's text colour, sharp at any size.
[[nodiscard]] QIcon themedIcon(Icon icon);

} // namespace stallview
