#pragma once

#include <qcustomplot.h>
#include <string_view>

namespace stallview {

/// Returns one of kColourMaps, in which NaN is transparent. An unknown name gives the first.
[[nodiscard]] QCPColorGradient colourMap(std::string_view name);

} // namespace stallview
