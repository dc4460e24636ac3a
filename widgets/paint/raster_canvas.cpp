#include "widgets/paint/raster_canvas.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace stallview {
namespace {

/// Four pixels, in the vector registers that every x86-64 and arm64 machine has.
using PixelQuad = std::int32_t __attribute__((vector_size(16)));

PixelQuad loadQuad(const void* from) {
    PixelQuad quad;
    std::memcpy(&quad, from, sizeof quad);
    return quad;
}

/// Copies the pixels of `over` that are not 0, after masking them with `mask`.
void overlayLine(QRgb* line, const QRgb* over, int count, QRgb mask) {
    int x = 0;
    for (; x + 4 <= count; x += 4) {
        const PixelQuad top = loadQuad(over + x) & static_cast<std::int32_t>(mask);
        const PixelQuad result = (loadQuad(line + x) & (top == 0)) | top;
        std::memcpy(line + x, &result, sizeof result);
    }
    for (; x < count; ++x)
        line[x] = over[x] != 0 ? over[x] & mask : line[x];
}

} // namespace

RasterCanvas::RasterCanvas(QImage& image, double scale, GlyphCache& glyphs)
    : Canvas(image.width(), scale), m_image(image), m_glyphs(glyphs),
      m_pixels(reinterpret_cast<QRgb*>(image.bits())), m_height(image.height()),
      m_stripes(image.width() + hatchPeriod()) {
    const int period = hatchPeriod();
    const int thickness = hatchThickness();
    for (std::size_t x = 0; x < m_stripes.size(); ++x)
        m_stripes[x] = static_cast<int>(x) % period < thickness ? ~0U : 0;
}

void RasterCanvas::fill(QRect rect, QRgb colour) {
    if (rect.isEmpty())
        return;
    rect &= m_image.rect();
    for (int y = rect.top(); y <= rect.bottom(); ++y) {
        if (y > rect.top() && rect.width() > 16)
            std::memcpy(line(y) + rect.left(), line(rect.top()) + rect.left(),
                        rect.width() * sizeof(QRgb));
        else
            std::fill_n(line(y) + rect.left(), rect.width(), colour);
    }
}

void RasterCanvas::strip(int top, int height, std::span<const QRgb> colours) {
    const bool isOpaque = height > 2 && std::ranges::find(colours, 0U) == colours.end();
    for (int y = std::max(0, top); y < std::min(top + height, m_height); ++y) {
        if (isOpaque)
            std::copy_n(colours.data(), width(), line(y));
        else
            overlayLine(line(y), colours.data(), width(), ~0U);
    }
}

void RasterCanvas::hatch(QRect rect, QRgb colour) {
    if (rect.isEmpty())
        return;
    rect &= m_image.rect();
    const int period = hatchPeriod();
    for (int y = rect.top(); y <= rect.bottom(); ++y)
        overlayLine(line(y) + rect.left(), m_stripes.data() + rect.left() + y % period,
                    rect.width(), colour);
}

void RasterCanvas::area(int baseline, std::span<const float> from, std::span<const float> to,
                        QRgb colour, QRgb lines) {
    // A cache line's worth of columns at a time, so that each line is visited once.
    constexpr int kColumns = 16;
    const int period = hatchPeriod();
    const auto rounded = [](float height) { return static_cast<int>(height + 0.499F); };
    const PixelQuad plain = PixelQuad{} + static_cast<std::int32_t>(colour);
    const PixelQuad toStripe =
        PixelQuad{} + static_cast<std::int32_t>(lines != 0 ? lines ^ colour : 0);
    for (int left = 0; left < width(); left += kColumns) {
        const int count = std::min(kColumns, width() - left);
        std::array<int, kColumns> tops{};
        std::array<int, kColumns> bottoms{};
        int highest = m_height;
        int lowest = 0;
        for (int x = 0; x < count; ++x) {
            tops[x] = std::max(0, baseline - rounded(to[left + x]));
            bottoms[x] = std::min(m_height, baseline - rounded(from[left + x]));
            if (tops[x] < bottoms[x]) {
                highest = std::min(highest, tops[x]);
                lowest = std::max(lowest, bottoms[x]);
            }
        }
        for (int y = highest, phase = y % period; y < lowest; ++y) {
            QRgb* pixels = line(y) + left;
            const QRgb* stripes = m_stripes.data() + left + phase;
            int x = 0;
            for (; x + 4 <= count; x += 4) {
                const PixelQuad inside = (loadQuad(&tops[x]) <= y) & (loadQuad(&bottoms[x]) > y);
                const PixelQuad result = (inside & (plain ^ (loadQuad(stripes + x) & toStripe))) |
                                         (~inside & loadQuad(pixels + x));
                std::memcpy(pixels + x, &result, sizeof result);
            }
            for (; x < count; ++x) {
                if (tops[x] <= y && y < bottoms[x])
                    pixels[x] = lines != 0 && stripes[x] != 0 ? lines : colour;
            }
            phase = phase + 1 == period ? 0 : phase + 1;
        }
    }
}

void RasterCanvas::text(QRect rect, std::string_view text, QRgb colour) {
    const bool saysSomething =
        rect.width() >= m_glyphs.height() * 5 / 2 || textWidth(text, rect.width()) <= rect.width();
    if (rect.height() >= leastTextHeight() && rect.width() > 0 && saysSomething)
        m_glyphs.draw(m_image, rect, text, colour);
}

int RasterCanvas::leastTextHeight() const {
    return m_glyphs.height() - pixels(2);
}

int RasterCanvas::textWidth(std::string_view text, int limit) {
    return m_glyphs.width(text, limit);
}

} // namespace stallview
