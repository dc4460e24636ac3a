#pragma once

#include "core/analysis/analysed_trace.h"
#include "widgets/common/theme.h"

namespace stallview {

enum class ColourMode : std::uint8_t { ByState, ByName };

/// Every colour that a frame's slices can have, worked out once so that painting is look-ups.
class SliceColours {
public:
    struct Swatch {
        QRgb fill = 0;
        QRgb edge = 0;
        QRgb text = 0;
    };

    /// `fade` is how far towards the background every colour is taken, from 0 to 1.
    SliceColours(const AnalysedTrace& data, const Theme& theme, ColourMode mode, double fade = 0);

    [[nodiscard]] bool byName() const noexcept { return m_byName; }
    /// For a slice wide enough to be drawn as itself.
    [[nodiscard]] const Swatch& of(StateId state, LabelId label) const noexcept {
        return m_swatches[hueOf(state, label)][m_hashes[label] % kShades];
    }
    /// For a column of narrower slices that fill `share` of it. Only by name is `label` read.
    [[nodiscard]] QRgb merged(StateId state, LabelId label, float share) const noexcept {
        return m_merged[hueOf(state, label)]
                       [std::min(static_cast<std::size_t>(share * (kLevels - 0.3F)), kLevels - 1)];
    }
    [[nodiscard]] QRgb ofState(StateId state) const noexcept {
        return m_merged[state][kLevels - 1];
    }

private:
    static constexpr std::size_t kNameHues = 13;
    static constexpr std::size_t kShades = 5;
    static constexpr std::size_t kLevels = 6;

    [[nodiscard]] std::size_t hueOf(StateId state, LabelId label) const noexcept {
        return m_byName ? kMaxStates + m_hashes[label] % kNameHues : state;
    }

    const std::uint8_t* m_hashes;
    bool m_byName;
    std::array<std::array<Swatch, kShades>, kMaxStates + kNameHues> m_swatches{};
    std::array<std::array<QRgb, kLevels>, kMaxStates + kNameHues> m_merged{};
};

/// The colours of a stall.
struct StallColours {
    QRgb solid = 0;
    QRgb tint = 0;  ///< under the hatching
    QRgb lines = 0; ///< over the tint
    QRgb text = 0;

    [[nodiscard]] static StallColours make(const Theme& theme, double fade = 0);
};

} // namespace stallview
