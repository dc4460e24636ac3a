#include "widgets/print/section_figure.h"

#include "widgets/common/qt_text.h"
#include "widgets/print/print_strips.h"

#include <algorithm>
#include <cmath>

namespace stallview {
namespace {

constexpr double kFigureMargin = 6;

StripColumn titledColumn(const Section& section, const Page& page) {
    // A low page cannot afford the text that its width suggests.
    const double reach = std::min(page.size.width(), page.size.height() * 2.5);
    StripColumn column(page.size.width() - 2 * kFigureMargin, printFontSize(reach), page.dpi);
    if (!section.title.empty())
        column.addHeading(displayName(section.title), 1.15);
    return column;
}

} // namespace

Page sectionPage(const Section& section, double width) {
    Page page{.size = {width, width}, .title = displayName(section.title)};
    StripColumn column = titledColumn(section, page);
    const double chartHeight = column.chartHeightOf(section);
    if (chartHeight == 0)
        column.addContent(section);
    page.size.setHeight(std::ceil(column.height() + chartHeight + 2 * kFigureMargin));
    return page;
}

PagePainter sectionFigure(const Section& section, const Page& page) {
    StripColumn column = titledColumn(section, page);
    const double room = page.size.height() - 2 * kFigureMargin;
    column.addContent(section, std::max(1.0, room - column.height()));
    return column.painter({kFigureMargin, kFigureMargin}, room);
}

} // namespace stallview
