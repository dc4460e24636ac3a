#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/sample_sections.h"
#include "widgets/print/printed_document.h"

#include <QPainter>
#include <QTest>

using namespace stallview;
using namespace stallview::test;

class PrintedDocumentTest : public QObject {
    Q_OBJECT

private slots:
    void nothingIsLostAndNoPageEndsInAHeading() {
        constexpr int kParts = 40;
        PrintedDocument document(PrintedDocument::kPrintedArea.width(), 11);
        for (int i = 0; i < kParts; ++i) {
            document.addHeading("Heading " + std::to_string(i) + ".", 2);
            document.addHeading("Heading within.", 3);
            document.addPicture({{600, 100.0 + i * 37 % 300}, [i](QPainter& painter) {
                                     painter.drawText(10, 50, QString("Picture %1.").arg(i));
                                 }});
            document.addText(sampleTable(static_cast<std::size_t>(2 + i * 7 % 23)));
        }
        const Scratch scratch;
        const std::string pdf = scratch.write("d.pdf", document.asPdf("Title", {}).toStdString());
        const QString text = QString::fromStdString(run("pdftotext", {"-layout", pdf, "-"}).out);
        for (int i = 0; i < kParts; ++i) {
            QCOMPARE(text.count(QString("Heading %1.").arg(i)), 1);
            QCOMPARE(text.count(QString("Picture %1.").arg(i)), 1);
        }
        QCOMPARE(text.count("module 1 "), kParts);
        for (const QString& page : text.split('\f', Qt::SkipEmptyParts)) {
            const QString body = page.left(page.lastIndexOf("Title")).trimmed();
            QVERIFY2(!body.section('\n', -1).contains("Heading"), qPrintable(page));
        }
    }
};

QTEST_MAIN(PrintedDocumentTest)
#include "printed_document_test.moc"
