#pragma once

#include "widgets/print/printed_document.h"

namespace stallview {

/// The width of two columns of a journal, 175 mm.
inline constexpr double kTwoColumnWidth = 175 / 25.4 * 96;

/// Records a section's chart, at the height that suits `width` but within `heights`. Call it on
/// the GUI thread.
[[nodiscard]] Picture chartPicture(const Section& section, double width,
                                   std::pair<double, double> heights, int fontSize, double dpi);

/// A page `width` logical pixels wide and as high as suits the section, with its title.
[[nodiscard]] Page sectionPage(const Section& section, double width = kTwoColumnWidth);

/// Lays the section out for `page`, under its title. A chart fills the page; of text or a table,
/// what fits is drawn. Call it on the GUI thread. The result owns what it needs and runs on any.
[[nodiscard]] PagePainter sectionFigure(const Section& section, const Page& page);

} // namespace stallview
