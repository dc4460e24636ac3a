#include "widgets/charts/colour_map.h"

#include <vector>

namespace stallview {
namespace {

/// Evenly spaced samples of Matplotlib's perceptually uniform maps (CC0).
std::vector<QRgb> colourStops(std::string_view name) {
    if (name == "viridis")
        return {0x440154, 0x481f70, 0x443983, 0x3b528b, 0x31688e, 0x287c8e, 0x21918c,
                0x20a486, 0x35b779, 0x5ec962, 0x90d743, 0xc8e020, 0xfde725};
    if (name == "inferno")
        return {0x000004, 0x110a30, 0x320a5e, 0x57106e, 0x781c6d, 0x9a2865, 0xbc3754,
                0xd84c3e, 0xed6925, 0xf98e09, 0xfbb61a, 0xf4df53, 0xfcffa4};
    if (name == "cividis")
        return {0x00224e, 0x003170, 0x2a3f6d, 0x434e6c, 0x575d6d, 0x6a6c71, 0x7d7c78,
                0x918b78, 0xa59c74, 0xbcae6c, 0xd2c060, 0xe9d34e, 0xfee838};
    if (name == "grey") // short of white, which is the paper
        return {0xededed, 0x111111};
    return {0x0d0887, 0x3a049a, 0x5c01a6, 0x7e03a8, 0x9c179e, 0xb52f8c, 0xcc4778,
            0xde5f65, 0xed7953, 0xf89540, 0xfdb42f, 0xfbd524, 0xf0f921};
}

} // namespace

QCPColorGradient colourMap(std::string_view name) {
    const std::vector<QRgb> stops = colourStops(name);
    QCPColorGradient gradient;
    for (std::size_t i = 0; i < stops.size(); ++i)
        gradient.setColorStopAt(static_cast<double>(i) / static_cast<double>(stops.size() - 1),
                                stops[i]);
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    return gradient;
}

} // namespace stallview
