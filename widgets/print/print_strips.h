#pragma once

#include "core/model/panel.h"
#include "widgets/common/theme.h"
#include "widgets/figure/page.h"

#include <memory>

namespace stallview {

/// A piece of a printed document that a page break never cuts: a line, a row or a chart.
struct Strip {
    double height = 0;
    PagePainter paint; ///< from its own top left; empty for a gap
    bool keepWithNext = false;
    std::shared_ptr<const Strip> header; ///< comes first again if this one starts a page

    void paintAt(QPainter& painter, QPointF corner) const;
};

/// Sets sections in a column, in black on white. The strips own what they need and paint on any
/// thread; charts must be added on the GUI thread.
class StripColumn {
public:
    /// Lengths are logical pixels. A table's times count from `origin`.
    StripColumn(double width, int fontSize, double dpi, Nanos origin = 0);

    void addGap(double lines);
    /// `scale` is its size beside ordinary text.
    void addHeading(const QString& text, double scale, bool ruled = false);
    void addText(const QString& text, bool muted = false, double indent = 0);
    /// Without its title. A chart is `chartHeight` high, or by default as suits it.
    void addContent(const Section& section, double chartHeight = 0);

    [[nodiscard]] const std::vector<Strip>& strips() const noexcept { return m_strips; }
    [[nodiscard]] double height() const noexcept;
    /// The height that suits a chart, or 0 for what is none.
    [[nodiscard]] double chartHeightOf(const Section& section) const;
    /// Paints the strips that end within `height`.
    [[nodiscard]] PagePainter painter(QPointF corner, double height) const;

private:
    void addLines(const QString& text, const QFont& font, const QColor& colour, double indent,
                  bool keepWithNext);
    void addFacts(const Facts& facts);
    void addFindings(const Findings& findings);
    void addTable(const Table& table);

    double m_width;
    double m_dpi;
    Nanos m_origin;
    QFont m_font;
    double m_lineHeight;
    Theme m_theme = Theme::make(false);
    std::vector<Strip> m_strips;
};

/// The size of a figure's text: 7.5 pt in a journal's column, and more on a larger page.
[[nodiscard]] int printFontSize(double pageWidth);
[[nodiscard]] Hue hueOf(Finding::Severity severity) noexcept;

} // namespace stallview
