#include "widgets/paint/slice_colours.h"

#include "widgets/paint/canvas.h"

namespace stallview {

SliceColours::SliceColours(const AnalysedTrace& data, const Theme& theme, ColourMode mode,
                           double fade)
    : m_labels(data.trace->labels.data()), m_hashes(data.nameHashes.data()),
      m_byName(mode == ColourMode::ByName) {
    // Nothing near vermilion, which is the stalls'.
    constexpr std::array<QRgb, kNameHues> kNameColours = {
        0x4E8FD0, 0x45B08C, 0xE0B040, 0xB07AC8, 0x6FC3DF, 0x8DB84E, 0xD98BB0,
        0x7F86D8, 0x3FA7A3, 0xC2A877, 0x96B7E0, 0x7CC9A0, 0xBDBD5A};
    // Shades tell neighbours of one state apart; the script's palette has none, and pale crimson
    // would pass for pink.
    constexpr std::array<double, kShades> kLightening = {0, 0.09, 0.18, 0.27, -0.09};
    const QRgb background = theme.background.rgb();
    const std::vector<State>& states = data.trace->states;
    for (std::size_t hue = 0; hue < m_swatches.size(); ++hue) {
        QRgb base = 0;
        bool shaded = false;
        if (hue >= kFirstKernelHue) {
            base = kKernelShades[hue - kFirstKernelHue].colour;
        } else if (hue >= kMaxStates && m_byName) {
            base = kNameColours[hue - kMaxStates] | 0xFF000000U;
            shaded = true;
        } else if (hue < states.size()) {
            base = theme.colour(states[hue].hue).rgb();
            shaded = theme.palette != Palette::Grapher && states[hue].isBusy() &&
                     states[hue].hue != Hue::Crimson;
        } else {
            continue;
        }
        for (std::size_t shade = 0; shade < kShades; ++shade) {
            const double lightening = shaded ? kLightening[shade] : 0;
            const QRgb own = mixed(base, lightening > 0 ? 0xFFFFFF : 0, std::abs(lightening));
            const QRgb fill = mixed(own, background, fade);
            m_swatches[hue][shade] = {fill, mixed(mixed(own, 0, 0.22), background, fade),
                                      mixed(Theme::textOn(fill).rgb(), fill, fade * 0.55)};
        }
        for (std::size_t level = 0; level < kLevels; ++level)
            m_merged[hue][level] =
                mixed(background, base,
                      (0.42 + 0.58 * static_cast<double>(level) / (kLevels - 1)) * (1 - fade));
    }
}

StallColours StallColours::make(const Theme& theme, double fade, Hue hue) {
    const QRgb background = theme.background.rgb();
    const QRgb solid = mixed(theme.colour(hue).rgb(), background, fade);
    return {solid, mixed(background, solid, 0.13), mixed(background, solid, 0.6),
            mixed(theme.text.rgb(), background, fade * 0.6)};
}

} // namespace stallview
