#pragma once

#include "core/analysis/drawing/analysed_trace.h"
#include "core/model/roles.h"
#include "widgets/common/theme.h"

namespace stallview {

enum class ColourMode : std::uint8_t { ByState, ByName };

struct KernelShade {
    const char* name;
    QRgb colour;
};

/// Greens, like any computing, in the order of SliceRole from MatrixMultiply.
inline constexpr std::array<KernelShade, 5> kKernelShades{{{"matmul", 0xFF006B4C},
                                                           {"attention", 0xFF3CC8BE},
                                                           {"convolution", 0xFF5E9420},
                                                           {"element-wise", 0xFF9EDDB0},
                                                           {"reduction", 0xFFC3D445}}};

/// The label's place in kKernelShades, or a number past its end if it has none.
[[nodiscard]] inline std::size_t kernelShadeOf(const Label& label) noexcept {
    return static_cast<std::size_t>(label.role) -
           static_cast<std::size_t>(SliceRole::MatrixMultiply);
}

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
        return m_swatches[hueOf(state, label, true)][m_hashes[label] % kShades];
    }
    /// For a column of narrower slices that fill `share` of it. `label` is read only by name,
    /// or with `byKernel`.
    [[nodiscard]] QRgb merged(StateId state, LabelId label, float share,
                              bool byKernel = false) const noexcept {
        return m_merged[hueOf(state, label, byKernel)]
                       [std::min(static_cast<std::size_t>(share * (kLevels - 0.3F)), kLevels - 1)];
    }
    [[nodiscard]] QRgb ofState(StateId state) const noexcept {
        return m_merged[state][kLevels - 1];
    }

private:
    static constexpr std::size_t kNameHues = 13;
    static constexpr std::size_t kShades = 5;
    static constexpr std::size_t kLevels = 6;

    static constexpr std::size_t kFirstKernelHue = kMaxStates + kNameHues;
    static constexpr std::size_t kHues = kFirstKernelHue + kKernelShades.size();

    [[nodiscard]] std::size_t hueOf(StateId state, LabelId label, bool byKernel) const noexcept {
        if (m_byName)
            return kMaxStates + m_hashes[label] % kNameHues;
        const bool isKernel = byKernel && m_labels[label].state == state &&
                              kernelShadeOf(m_labels[label]) < kKernelShades.size();
        return isKernel ? kFirstKernelHue + kernelShadeOf(m_labels[label]) : state;
    }

    const Label* m_labels;
    const std::uint8_t* m_hashes;
    bool m_byName;
    std::array<std::array<Swatch, kShades>, kHues> m_swatches{};
    std::array<std::array<QRgb, kLevels>, kHues> m_merged{};
};

/// The colours of a stall.
struct StallColours {
    QRgb solid = 0;
    QRgb tint = 0;  ///< under the hatching
    QRgb lines = 0; ///< over the tint
    QRgb text = 0;

    [[nodiscard]] static StallColours make(const Theme& theme, double fade = 0,
                                           Hue hue = Hue::Vermilion);
};

} // namespace stallview
