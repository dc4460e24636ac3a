#pragma once

#include <QColor>
#include <array>
#include <string_view>

namespace stallview {

/// One of kColourMaps.
class ColourMap {
public:
    static constexpr int kSteps = 256;

    /// An unknown name gives the first.
    explicit ColourMap(std::string_view name);

    /// `position` runs from 0 to 1.
    [[nodiscard]] QRgb at(double position) const noexcept;

private:
    std::array<QRgb, kSteps> m_colours{};
};

} // namespace stallview
