#include "widgets/paint/glyph_cache.h"

#include <QFontInfo>
#include <QFontMetricsF>
#include <QPainter>
#include <QtMath>
#include <bit>

namespace stallview {
namespace {

constexpr char32_t kEllipsis = U'…';

/// Takes one character off valid UTF-8.
char32_t takeCharacter(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const auto length = std::clamp<std::size_t>(std::countl_one(lead), 1, text.size());
    char32_t code = length == 1 ? lead : lead & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i)
        code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3FU);
    text.remove_prefix(length);
    return code;
}

QRgb blendedPixel(QRgb under, QRgb colour, std::uint32_t alpha) {
    alpha += alpha >> 7;
    const auto channels = [alpha](std::uint32_t a, std::uint32_t b, std::uint32_t mask) {
        return ((a & mask) * (256 - alpha) + (b & mask) * alpha) >> 8 & mask;
    };
    return 0xFF000000U | channels(under, colour, 0xFF00FF) | channels(under, colour, 0x00FF00);
}

} // namespace

GlyphCache::GlyphCache(const QFont& font, double scale) : m_font(font) {
    m_font.setPixelSize(std::max(1, qRound(QFontInfo(font).pixelSize() * scale)));
    m_font.setHintingPreference(QFont::PreferVerticalHinting);
    m_font.setStyleStrategy(QFont::NoSubpixelAntialias);
    const QFontMetrics metrics(m_font);
    m_ascent = metrics.ascent();
    m_height = metrics.height();
}

GlyphCache::Glyph GlyphCache::render(char32_t code) const {
    const char32_t shown = QChar::isPrint(code) ? code : U'\uFFFD';
    const QString text = QString::fromUcs4(&shown, 1);
    Glyph result{QFontMetricsF(m_font).horizontalAdvance(text)};
    const int margin = m_height / 2;
    QImage sheet(qCeil(result.advance) + 2 * margin, m_height, QImage::Format_RGB32);
    for (int number = 0; number < 2 * kPhases; ++number) {
        // Qt corrects for gamma, so dark and light text do not cover the same.
        const bool light = number >= kPhases;
        const int phase = number % kPhases;
        sheet.fill(light ? Qt::black : Qt::white);
        QPainter painter(&sheet);
        painter.setFont(m_font);
        painter.setPen(light ? Qt::white : Qt::black);
        painter.drawText(QPointF(margin + static_cast<double>(phase) / kPhases, m_ascent), text);
        painter.end();
        if (!light)
            sheet.invertPixels();
        QRect ink;
        for (int y = 0; y < sheet.height(); ++y) {
            for (int x = 0; x < sheet.width(); ++x)
                ink |= qGreen(sheet.pixel(x, y)) > 0 ? QRect(x, y, 1, 1) : QRect();
        }
        Mask& mask = result.masks[number];
        mask.bounds = ink.translated(-margin, 0);
        for (int y = ink.top(); y <= ink.bottom(); ++y) {
            for (int x = ink.left(); x <= ink.right(); ++x)
                mask.alpha.push_back(static_cast<std::uint8_t>(qGreen(sheet.pixel(x, y))));
        }
    }
    return result;
}

const GlyphCache::Glyph& GlyphCache::glyph(char32_t code) {
    if (code < m_ascii.size() && m_ascii[code] != nullptr)
        return *m_ascii[code];
    auto found = m_glyphs.find(code);
    if (found == m_glyphs.end())
        found = m_glyphs.emplace(code, render(code)).first;
    if (code < m_ascii.size())
        m_ascii[code] = &found->second;
    return found->second;
}

int GlyphCache::width(std::string_view text, int limit) {
    double total = 0;
    // Characters of no width count a little, so that a name of millions of them ends the loop.
    while (!text.empty() && total <= limit)
        total += std::max(0.25, glyph(takeCharacter(text)).advance);
    return qCeil(total);
}

void GlyphCache::draw(QImage& image, QRect rect, std::string_view text, QRgb colour) {
    const QRect clip = rect.adjusted(-1, 0, 1, 0) & image.rect();
    const int top = rect.top() + (rect.height() - m_height + 1) / 2;
    uchar* const bits = image.bits();
    const qsizetype stride = image.bytesPerLine();
    double pen = rect.left();
    const auto put = [&](const Glyph& next) {
        const int steps = qRound(pen * kPhases);
        const Mask& mask = next.masks[steps % kPhases + (qGray(colour) > 127 ? kPhases : 0)];
        const QRect whole = mask.bounds.translated(steps / kPhases, top);
        const int left = std::max(whole.left(), clip.left());
        const int right = std::min(whole.right(), clip.right());
        for (int y = std::max(whole.top(), clip.top());
             y <= std::min(whole.bottom(), clip.bottom()); ++y) {
            auto* line = reinterpret_cast<QRgb*>(bits + y * stride);
            const std::uint8_t* alpha =
                mask.alpha.data() + static_cast<std::ptrdiff_t>(y - whole.top()) * whole.width();
            for (int x = left; x <= right; ++x)
                line[x] = blendedPixel(line[x], colour, alpha[x - whole.left()]);
        }
        pen += std::max(0.25, next.advance);
    };

    const bool cut = width(text, rect.width()) > rect.width();
    const double end = rect.left() + rect.width() - (cut ? glyph(kEllipsis).advance : -1);
    while (!text.empty()) {
        const Glyph& next = glyph(takeCharacter(text));
        if (pen + next.advance > end)
            break;
        put(next);
    }
    if (cut)
        put(glyph(kEllipsis));
}

} // namespace stallview
