#pragma once

#include "widgets/paint/canvas.h"
#include "widgets/paint/glyph_cache.h"

namespace stallview {

/// Writes straight into an RGB32 image that is as wide as the plot.
class RasterCanvas final : public Canvas {
public:
    RasterCanvas(QImage& image, double scale, GlyphCache& glyphs);

    void fill(QRect rect, QRgb colour) override;
    void strip(int top, int height, std::span<const QRgb> colours) override;
    void hatch(QRect rect, QRgb colour) override;
    void area(int baseline, std::span<const float> from, std::span<const float> to, QRgb colour,
              QRgb lines) override;
    void text(QRect rect, std::string_view text, QRgb colour) override;
    [[nodiscard]] int leastTextHeight() const override;
    int textWidth(std::string_view text, int limit) override;

private:
    [[nodiscard]] QRgb* line(int y) const noexcept {
        return m_pixels + static_cast<std::ptrdiff_t>(y) * width();
    }

    QImage& m_image;
    GlyphCache& m_glyphs;
    QRgb* m_pixels;
    int m_height;
    std::vector<QRgb> m_stripes; // all ones on a hatch line; read from an offset for each y
};

} // namespace stallview
