#pragma once

#include "widgets/figure/page.h"
#include "widgets/print/section_markup.h"

#include <QRectF>

class QTextDocument;

namespace stallview {

/// A drawing for a page. It owns what it needs, and paints on any thread.
struct Picture {
    QSizeF size;
    PagePainter paint; ///< empty if there is nothing to draw
};

/// Text, tables and pictures in a column, in black on white. Lengths are logical pixels. It may
/// be used on any thread.
class PrintedDocument {
public:
    /// The times in tables and facts count from `origin`.
    PrintedDocument(double width, int fontSize, Nanos origin = 0);

    /// `level` runs from 1, the document's title, to 3.
    void addHeading(std::string_view text, int level);
    void addNote(std::string_view text) { m_markup += noteMarkup(text, m_look.theme); }
    /// Adds a section that is no chart, without its title.
    void addText(const Section& section) { m_markup += sectionMarkup(section, m_look); }
    void addPicture(Picture picture);

    [[nodiscard]] double height() const;
    /// Returns what paints the document from `corner` down, as far as `height` allows.
    [[nodiscard]] PagePainter painter(QPointF corner, double height) const;
    /// Returns numbered A4 pages, none of which ends in a heading. Throws Error.
    [[nodiscard]] QByteArray asPdf(const QString& title, const Job& job) const;

    /// The part of an A4 page inside its margins.
    static constexpr QRectF kPrintedArea{60, 56, 210 / 25.4 * 96 - 120, 297 / 25.4 * 96 - 124};

private:
    [[nodiscard]] std::unique_ptr<QTextDocument> layOut(double pageHeight) const;

    MarkupLook m_look;
    QString m_markup;
    std::vector<Picture> m_pictures;
};

/// Returns the size of a figure's text: 7.5 pt in a journal's column, and more on a larger page.
[[nodiscard]] int printFontSize(double pageWidth);

} // namespace stallview
