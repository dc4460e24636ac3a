#pragma once

#include <QFont>
#include <QImage>
#include <array>
#include <memory>
#include <string_view>
#include <unordered_map>

namespace stallview {

/// Draws short labels straight into an image, a character at a time. QStaticText cannot replace it:
/// 720 labels take 2 ms here, 17 ms as prepared and clipped QStaticText, and 66 ms if Qt elides
/// them, and a whole frame has 16 ms. Characters are not joined or kerned.
class GlyphCache {
public:
    GlyphCache(const QFont& font, double scale);

    [[nodiscard]] int height() const noexcept { return m_height; }
    [[nodiscard]] int width(std::string_view text, int limit);
    /// Centred vertically in `rect`, and ended with an ellipsis if it is wider.
    void draw(QImage& image, QRect rect, std::string_view text, QRgb colour);

private:
    /// Glyphs are drawn at this many offsets within a pixel, so that spacing is even.
    static constexpr int kPhases = 3;

    struct Mask {
        QRect bounds; // from the pen, and from the top of the line
        std::vector<std::uint8_t> alpha;
    };
    struct Glyph {
        double advance = 0;
        std::array<Mask, 2 * kPhases> masks; // for dark ink, then for light
    };

    const Glyph& glyph(char32_t code);
    [[nodiscard]] Glyph render(char32_t code) const;

    QFont m_font;
    int m_ascent = 0;
    int m_height = 0;
    std::array<const Glyph*, 128> m_ascii{};
    std::unordered_map<char32_t, Glyph> m_glyphs;
};

} // namespace stallview
