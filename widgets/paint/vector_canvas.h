#pragma once

#include "widgets/paint/canvas.h"

#include <QFontMetricsF>

class QPainter;
class QPainterPath;

namespace stallview {

/// Paints with paths and real text, for figures. Uses no clipping, patterns or transparency, so
/// that PDF and SVG look the same in every viewer. Changes the painter's transform while it lives.
class VectorCanvas final : public Canvas {
public:
    /// `origin` is in the painter's logical pixels, each of which is `scale` device pixels.
    VectorCanvas(QPainter& painter, QPointF origin, int width, double scale, const QFont& font);
    VectorCanvas(const VectorCanvas&) = delete;
    VectorCanvas& operator=(const VectorCanvas&) = delete;
    ~VectorCanvas() override;

    void fill(QRect rect, QRgb colour) override;
    void strip(int top, int height, std::span<const QRgb> colours) override;
    void hatch(QRect rect, QRgb colour) override;
    void area(int baseline, std::span<const float> from, std::span<const float> to, QRgb colour,
              QRgb lines) override;
    void text(QRect rect, std::string_view text, QRgb colour) override;
    [[nodiscard]] int leastTextHeight() const override;
    int textWidth(std::string_view text, int limit) override;

private:
    void addHatch(QPainterPath& path, QRectF rect) const;
    void fillPath(QPainterPath& path, QRgb colour);

    QPainter& m_painter;
    QFontMetricsF m_metrics;
};

} // namespace stallview
