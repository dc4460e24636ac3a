#pragma once

#include <QRect>
#include <QRgb>
#include <span>
#include <string_view>

namespace stallview {

/// The few marks that a timeline is made of, in device pixels from the plot's top left. The screen
/// and a figure each have a canvas, and the same code paints on both. Colours are opaque.
class Canvas {
public:
    Canvas(int width, double scale) : m_width(width), m_scale(scale) {}
    virtual ~Canvas() = default;

    [[nodiscard]] int width() const noexcept { return m_width; }
    /// Logical pixels as device pixels, at least one.
    [[nodiscard]] int pixels(double logical) const noexcept {
        return std::max(1, qRound(logical * m_scale));
    }

    virtual void fill(QRect rect, QRgb colour) = 0;
    /// One colour for each column; 0 leaves the column as it is.
    virtual void strip(int top, int height, std::span<const QRgb> colours) = 0;
    /// Diagonal lines only.
    virtual void hatch(QRect rect, QRgb colour) = 0;
    /// In each column, from `from` to `to` pixels above `baseline`. With `lines` it is hatched.
    virtual void area(int baseline, std::span<const float> from, std::span<const float> to,
                      QRgb colour, QRgb lines = 0) = 0;
    /// Left-aligned and cut short to fit, or left out if `rect` is too small to say anything.
    virtual void text(QRect rect, std::string_view text, QRgb colour) = 0;
    [[nodiscard]] virtual int leastTextHeight() const = 0;
    /// The width of `text` if it is at most `limit`; otherwise something greater.
    [[nodiscard]] virtual int textWidth(std::string_view text, int limit) = 0;

protected:
    [[nodiscard]] int hatchPeriod() const noexcept { return pixels(7); }
    [[nodiscard]] int hatchThickness() const noexcept { return pixels(2); }

private:
    int m_width;
    double m_scale;
};

/// `share` of the way from `from` to `to`.
[[nodiscard]] inline QRgb mixed(QRgb from, QRgb to, double share) noexcept {
    const auto between = [share](int a, int b) { return a + static_cast<int>((b - a) * share); };
    return qRgb(between(qRed(from), qRed(to)), between(qGreen(from), qGreen(to)),
                between(qBlue(from), qBlue(to)));
}

} // namespace stallview
