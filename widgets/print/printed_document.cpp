#include "widgets/print/printed_document.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "widgets/common/qt_text.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <algorithm>
#include <cassert>

namespace stallview {

/// Paints a document's images, each of which is named by its index in a list of pictures.
class PictureHandler : public QObject, public QTextObjectInterface {
    Q_OBJECT
    Q_INTERFACES(QTextObjectInterface)
public:
    PictureHandler(std::vector<Picture> pictures, QObject* parent)
        : QObject(parent), m_pictures(std::move(pictures)) {}

    QSizeF intrinsicSize(QTextDocument*, int, const QTextFormat& format) override {
        return pictureOf(format).size;
    }
    void drawObject(QPainter* painter, const QRectF& area, QTextDocument*, int,
                    const QTextFormat& format) override {
        painter->save();
        painter->translate(area.topLeft());
        pictureOf(format).paint(*painter);
        painter->restore();
    }

private:
    [[nodiscard]] const Picture& pictureOf(const QTextFormat& format) const {
        return m_pictures[format.toImageFormat().name().toULong()];
    }

    std::vector<Picture> m_pictures;
};

namespace {

QRectF firstLineOf(const QTextBlock& block) {
    const QPointF corner = block.document()->documentLayout()->blockBoundingRect(block).topLeft();
    return block.layout()->lineCount() > 0 ? block.layout()->lineAt(0).rect().translated(corner)
                                           : QRectF(corner, corner);
}

/// A heading is stranded if its page ends within a few lines, and before its section does.
bool isStranded(const QTextBlock& heading) {
    constexpr int kLinesKept = 7;
    const QTextDocument& document = *heading.document();
    const double pageHeight = document.pageSize().height();
    const double top = firstLineOf(heading).top();
    const double pageEnd = (std::floor(top / pageHeight) + 1) * pageHeight;
    const double enough = top + kLinesKept * QFontMetricsF(document.defaultFont()).height();
    for (QTextBlock block = heading.next(); block.isValid(); block = block.next()) {
        const int level = block.blockFormat().headingLevel();
        if (level > 0 && level <= heading.blockFormat().headingLevel())
            return false;
        if (block.text().isEmpty())
            continue;
        if (firstLineOf(block).top() >= pageEnd)
            return pageEnd - top < pageHeight * 0.9;
        if (level == 0 && firstLineOf(block).bottom() >= enough)
            return false;
    }
    return false;
}

void paintPart(QTextDocument& document, QPainter& painter, QPointF corner, const QRectF& part) {
    QAbstractTextDocumentLayout::PaintContext context;
    // A line that only touches the part would be drawn unseen, and then be found by a search.
    context.clip = part.adjusted(0, 1, 0, -1);
    context.palette.setColor(QPalette::Text, Theme::make(false).text);
    painter.save();
    painter.translate(corner - part.topLeft());
    painter.setClipRect(part, Qt::IntersectClip);
    document.documentLayout()->draw(&painter, context);
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        const double y =
            block.blockFormat().headingLevel() == 2 ? firstLineOf(block).bottom() + 2 : -1;
        if (y > part.top() && y < part.bottom())
            painter.fillRect(QRectF(0, y, part.width(), 1), Theme::make(false).border);
    }
    painter.restore();
}

void paintFooter(QPainter& painter, const QString& title, int page, int pages) {
    const QRectF area = PrintedDocument::kPrintedArea;
    const QRectF line(area.left(), area.bottom() + 20, area.width(), 16);
    painter.setFont(figureFont(10));
    painter.setPen(Theme::make(false).mutedText);
    painter.drawText(
        line, Qt::AlignLeft,
        QFontMetricsF(figureFont(10)).elidedText(title, Qt::ElideMiddle, line.width() * 0.7));
    painter.drawText(line, Qt::AlignRight, QObject::tr("Page %1 of %2").arg(page).arg(pages));
}

} // namespace

int printFontSize(double pageWidth) {
    return std::max(10, qRound(pageWidth / 80));
}

PrintedDocument::PrintedDocument(double width, int fontSize, Nanos origin)
    : m_look{Theme::make(false), figureFont(fontSize), width, origin} {}

void PrintedDocument::addHeading(std::string_view text, int level) {
    assert(level >= 1 && level <= 3);
    static constexpr double kSizes[] = {1.9, 1.45, 1.12};
    static constexpr double kGapsAbove[] = {0, 2.2, 1.2};
    if (text.empty())
        return;
    const int size = m_look.font.pixelSize();
    // Qt gives a heading its own size, which only an element inside it can override.
    m_markup +=
        QString("<h%1 style='margin:%2px 0 %5px 0'><span style='font-size:%3px; "
                "font-weight:600'>%4</span></h%1>")
            .arg(QString::number(level), QString::number(qRound(size * kGapsAbove[level - 1])),
                 QString::number(qRound(size * kSizes[level - 1])), textMarkup(text),
                 level == 2 ? "9" : "4");
}

void PrintedDocument::addPicture(Picture picture) {
    assert(picture.paint);
    m_markup += QString("<div><img src='%1'></div>").arg(m_pictures.size());
    m_pictures.push_back(std::move(picture));
}

std::unique_ptr<QTextDocument> PrintedDocument::layOut(double pageHeight) const {
    auto document = std::make_unique<QTextDocument>();
    document->setDefaultFont(m_look.font);
    document->setDocumentMargin(0);
    document->setUseDesignMetrics(true);
    document->setDefaultStyleSheet("p {margin:5px 0}");
    document->documentLayout()->registerHandler(QTextFormat::ImageObject,
                                                new PictureHandler(m_pictures, document.get()));
    document->setHtml(m_markup);
    document->setPageSize({m_look.width, pageHeight});
    (void)document->pageCount(); // This finishes the layout, which Qt does lazily.
    return document;
}

double PrintedDocument::height() const {
    return m_markup.isEmpty() ? 0 : layOut(-1)->size().height();
}

PagePainter PrintedDocument::painter(QPointF corner, double height) const {
    return [self = *this, corner, height](QPainter& target) {
        paintPart(*self.layOut(-1), target, corner, {0, 0, self.m_look.width, height});
    };
}

QByteArray PrintedDocument::asPdf(const QString& title, const Job& job) const {
    const double pageHeight = std::floor(kPrintedArea.height());
    const auto document = layOut(pageHeight);
    for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0 || !isStranded(block))
            continue;
        job.checkpoint();
        QTextBlockFormat format;
        format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
        format.setTopMargin(0);
        QTextCursor(block).mergeBlockFormat(format);
        // Qt's partial layout after an edit leaves later tables where they were.
        document->setPageSize(document->pageSize());
        (void)document->pageCount();
    }

    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    writer.setTitle(title);
    writer.setCreator("Stallview " + toQt(version()));
    writer.setResolution(96);
    writer.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
    QPainter target;
    if (!target.begin(&writer))
        throw Error("Cannot start a PDF.");
    target.setRenderHint(QPainter::LosslessImageRendering);
    for (int page = 0; page < document->pageCount(); ++page) {
        job.checkpoint();
        if (page > 0)
            writer.newPage();
        paintPart(*document, target, kPrintedArea.topLeft(),
                  {0, page * pageHeight, m_look.width, pageHeight});
        paintFooter(target, title, page + 1, document->pageCount());
    }
    target.end();
    return buffer.data();
}

} // namespace stallview

#include "printed_document.moc"
