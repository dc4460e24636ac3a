#include "core/base/units.h"
#include "core/report/section_table.h"
#include "widgets/charts/chart.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallview {
namespace {

bool hasShare(const ShareBar::Part& part) {
    return part.value > 0 && std::isfinite(part.value);
}

/// One bar from 0 to 1, under a legend that gives each part's share.
class SharePlot final : public Chart {
public:
    SharePlot(const ShareBar& content, const ChartLook& chartLook)
        : Chart(chartLook), m_valueKind(content.value.kind) {
        double whole = 0;
        for (const ShareBar::Part& part : content.parts)
            whole += hasShare(part) ? part.value : 0;
        QCPBars* before = nullptr;
        for (const ShareBar::Part& part : content.parts) {
            if (!hasShare(part))
                continue;
            const double start = m_pieces.empty() ? 0 : m_pieces.back().span.upper;
            m_pieces.push_back({&part, {start, start + part.value / whole}});
            auto* bar = new QCPBars(yAxis, xAxis);
            bar->addData(0, part.value / whole);
            bar->setWidth(1);
            bar->setStackingGap(0);
            bar->setAntialiased(false);
            bar->setPen(hairline(look().theme.background));
            bar->setBrush(look().theme.colour(part.hue));
            bar->setName(labelOf(m_pieces.back()));
            bar->moveAbove(std::exchange(before, bar));
        }
        xAxis->setRange(0, 1);
        yAxis->setRange(-0.5, 0.5);
        xAxis->setVisible(false);
        yAxis->setVisible(false);
        axisRect()->setMinimumMargins({3, 4, 4, 3});
        axisRect()->setMaximumSize(QWIDGETSIZE_MAX, lines(2.4));
        auto* spare = new QCPLayoutElement(this);
        plotLayout()->addElement(1, 0, spare);
        plotLayout()->setRowStretchFactor(1, 0.01);
        plotLayout()->setRowSpacing(0);
        showLegend();
        addDrawing("main", [this](QPainter& painter) { paintLabels(painter); });
    }

    [[nodiscard]] QSize grid() const override { return {static_cast<int>(m_pieces.size()), 1}; }
    [[nodiscard]] int heightFor(int width) const override {
        return legendHeight(width) + lines(2.6);
    }
    [[nodiscard]] QSize leastSize() const override { return {lines(40), heightFor(lines(40))}; }

    [[nodiscard]] Item item(QPoint place) const override {
        const Piece& piece = m_pieces[static_cast<std::size_t>(place.x())];
        return {areaOf(piece.span, yAxis->range()),
                labelOf(piece) + '\n' + toQt(chartText(piece.part->value, m_valueKind)),
                piece.part->link};
    }

    [[nodiscard]] std::optional<QPoint> itemAt(QPointF pixel) const override {
        const double share = xAxis->pixelToCoord(pixel.x());
        const auto found =
            std::find_if(m_pieces.begin(), m_pieces.end() - 1,
                         [share](const Piece& piece) { return share < piece.span.upper; });
        return QPoint(static_cast<int>(found - m_pieces.begin()), 0);
    }

private:
    struct Piece {
        const ShareBar::Part* part;
        QCPRange span;
    };

    [[nodiscard]] static QString labelOf(const Piece& piece) {
        return displayName(piece.part->name).replace('_', ' ') + ' ' +
               toQt(formatShare(piece.span.size()));
    }

    void paintLabels(QPainter& painter) const {
        painter.setFont(look().font);
        for (const Piece& piece : m_pieces) {
            const QRectF area = areaOf(piece.span, yAxis->range());
            const QColor fill = look().theme.colour(piece.part->hue);
            if (piece.part->hatched)
                paintHatching(painter, area, fill.lighter(150));
            QRectF label(0, 0, metrics().horizontalAdvance(labelOf(piece)) + 8, lines(1));
            if (label.width() + 4 > area.width())
                continue;
            label.moveCenter(area.center());
            painter.fillRect(label, fill);
            painter.setPen(Theme::textOn(fill));
            painter.drawText(label, Qt::AlignCenter | Qt::TextDontClip, labelOf(piece));
        }
    }

    ColumnKind m_valueKind;
    std::vector<Piece> m_pieces;
};

} // namespace

std::unique_ptr<Chart> makeChart(const ShareBar& content, const ChartLook& look) {
    return std::any_of(content.parts.begin(), content.parts.end(), hasShare)
               ? std::make_unique<SharePlot>(content, look)
               : nullptr;
}

} // namespace stallview
