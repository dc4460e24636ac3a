#pragma once

#include "core/model/panel.h"
#include "widgets/common/theme.h"

// Sections as the rich text of a QTextDocument, for the window and for pages. Any thread.
namespace stallview {

struct MarkupLook {
    Theme theme;
    QFont font;
    double width = 0;
    Nanos origin = 0;    ///< of the times in tables and facts
    bool onPaper = true; ///< otherwise finding i gets a link to "finding:i"
};

/// Returns a trace's text as markup that shows it as it is, with its line breaks.
[[nodiscard]] QString textMarkup(std::string_view text);
/// Returns a paragraph in the muted colour, or nothing for no text.
[[nodiscard]] QString noteMarkup(std::string_view text, const Theme& theme);
/// Returns the content without its title. A chart gives the note that there is nothing to plot.
[[nodiscard]] QString sectionMarkup(const Section& section, const MarkupLook& look);
/// Returns the width of one column of facts.
[[nodiscard]] int factWidth(const Facts& facts, const MarkupLook& look);

} // namespace stallview
