#include "tests/gui/support/events.h"
#include "tests/support/files.h"
#include "tests/support/sample_sections.h"
#include "widgets/charts/chart_view.h"
#include "widgets/charts/colour_map.h"
#include "widgets/charts/unit_ticker.h"
#include "widgets/print/section_figure.h"

#include <QTest>
#include <QXmlStreamReader>

using namespace stallview;
using namespace stallview::test;

class ChartViewTest : public QObject {
    Q_OBJECT

    static QWidget* plotOf(ChartView& view) { return view.childAt(view.rect().center()); }
    static QRgb plasma(double position) { return colourMap("plasma").color(position, {0, 1}); }
    static QRgb colourAt(ChartView& view, QPointF position) {
        return view.grab().toImage().pixel((position * view.devicePixelRatioF()).toPoint());
    }

private slots:
    void cleanupTestCase() { BackgroundTask::waitForAll(); }

    void axesHaveRoundTicksInOneUnit() {
        const auto labels = [](ColumnKind kind, const QCPRange& range) {
            UnitTicker ticker({"Total", kind});
            QVector<double> ticks;
            QVector<QString> texts;
            ticker.generate(range, {}, 'g', 6, ticks, nullptr, &texts);
            return ticker.titleFor(range) + ": " + texts.join(' ');
        };
        QCOMPARE(labels(ColumnKind::Duration, {0, 4.5e8}), "Total (ms): 0 100 200 300 400");
        QCOMPARE(labels(ColumnKind::Share, {0, 1}), "Total: 0% 20% 40% 60% 80% 100%");
        QCOMPARE(labels(ColumnKind::Integer, {0, 2}), "Total: 0 1 2");
        QCOMPARE(drawableRange({7, 7}), QCPRange(0, 7));
    }

    void aMapHasYUpwardAndTellsAbsentFromZero() {
        ChartView view;
        view.setSection(sampleMap());
        view.resize(500, 300);
        view.show();
        QVERIFY(view.areaOf({0, 0}).top() > view.areaOf({0, 7}).top());
        const QPointF inside(4, 4);
        QCOMPARE(colourAt(view, view.areaOf({0, 0}).topLeft() + inside), plasma(0));
        QCOMPARE(colourAt(view, view.areaOf({7, 7}).topLeft() + inside), plasma(1));
        QVERIFY(qGray(colourAt(view, view.areaOf({0, 7}).center())) > 150);
        hoverMouse(plotOf(view), view.areaOf({0, 7}).center().toPoint());
        QCOMPARE(view.currentText(), "x 0, y 7\nNo data");
        hoverMouse(plotOf(view), view.areaOf({3, 2}).center().toPoint());
        QCOMPARE(view.currentText(), "x 3, y 2\nDropped packets: 6");
    }

    void aHotCellSmallerThanAPixelStillShows() {
        HeatMap map{.width = 900, .height = 900, .cells = std::vector<double>(810'000)};
        map.cells[451 * 900 + 337] = 1;
        ChartView view;
        view.setSection({"map", "", map});
        view.resize(400, 250);
        const QImage image = view.grab().toImage();
        const QPoint at = (view.areaOf({337, 451}).center() * image.devicePixelRatio()).toPoint();
        int hot = 0;
        for (int i = 0; i < 25; ++i)
            hot += image.pixel(at + QPoint(i % 5 - 2, i / 5 - 2)) == plasma(1);
        QVERIFY(hot > 0);
    }

    void clicksAndKeysFollowLinks() {
        ChartView view;
        view.resize(500, 300);
        view.show();
        std::vector<std::string> followed;
        connect(&view, &ChartView::linkActivated,
                [&](const Link& link) { followed.push_back(link.name); });
        const auto click = [&](QPoint item) {
            QTest::mouseClick(plotOf(view), Qt::LeftButton, {},
                              view.areaOf(item).center().toPoint());
        };
        view.setSection(sampleBars());
        click({2, 0});
        view.setSection(sampleBars(true));
        click({0, 5});
        QTest::keyClick(&view, Qt::Key_Down);
        QTest::keyClick(&view, Qt::Key_Return);
        view.setSection(sampleMap());
        click({0, 7}); // absent
        click({5, 1});
        QCOMPARE(followed, (std::vector<std::string>{"bar 2", "bar 0", "bar 1", "5,1"}));
    }

    void zoomingKeepsTheCellUnderThePointer() {
        ChartView view;
        view.setSection(sampleMap(240));
        view.resize(600, 400);
        view.show();
        const QRectF before = view.areaOf({200, 40});
        turnWheel(plotOf(view), before.center().toPoint(), {0, 960}, Qt::ControlModifier);
        const QRectF after = view.areaOf({200, 40});
        QVERIFY(after.width() > 6 * before.width());
        QVERIFY((after.center() - before.center()).manhattanLength() < 3 * after.width());
        QTest::keyClick(&view, Qt::Key_0);
        QCOMPARE(view.areaOf({200, 40}), before);
    }

    void aLogarithmicMapSpreadsPowersEvenlyAndSetsZeroApart() {
        ChartView view;
        view.setSection(sampleLogMap());
        view.resize(700, 400);
        view.show();
        const auto colourOf = [&](QPoint cell) {
            return colourAt(view, view.areaOf(cell).topLeft() + QPointF(4, 4));
        };
        QVERIFY(std::abs(qRed(colourOf({1, 1})) - qRed(plasma(0.5))) < 4);
        QVERIFY(std::abs(qRed(colourOf({0, 1})) - qRed(plasma(0))) < 8);
        QCOMPARE(colourOf({0, 0}), CurrentTheme::get().border.rgb());
        const QRectF hottest = view.areaOf({2, 1});
        QCOMPARE(colourAt(view, {hottest.center().x(), hottest.top() - 20}),
                 CurrentTheme::get().grid.rgb());
    }

    void marksAndSharesFollowLinks() {
        ChartView view;
        view.resize(600, 300);
        view.show();
        std::vector<std::string> followed;
        connect(&view, &ChartView::linkActivated,
                [&](const Link& link) { followed.push_back(link.name); });
        const auto click = [&](QPointF at) {
            QTest::mouseClick(plotOf(view), Qt::LeftButton, {}, at.toPoint());
        };
        view.setSection(sampleScatter());
        click(view.areaOf({2, 0}).topLeft()); // beside the segment
        click(view.areaOf({1, 0}).center());
        click(view.areaOf({2, 0}).center());
        QCOMPARE(view.currentText(), "Write\nTime: 2 s to 4 s\nOffset: 8 KiB to 16 KiB");
        view.setSection(sampleShares());
        click(view.areaOf({1, 0}).center());
        QCOMPARE(view.currentText(), "host 75.0%\n3 s");
        QCOMPARE(followed, (std::vector<std::string>{"0/1", "1/0", "host"}));
    }

    void aClickZoomsToAFrameAndEnterGoesToItsSlices() {
        ChartView view;
        view.setSection(sampleFlames());
        view.resize(600, 300);
        view.show();
        std::vector<std::string> followed;
        connect(&view, &ChartView::linkActivated,
                [&](const Link& link) { followed.push_back(link.name); });
        const double whole = view.areaOf({0, 0}).width();
        QCOMPARE(qRound(view.areaOf({4, 0}).width()), qRound(whole * 0.3));
        QTest::mouseClick(plotOf(view), Qt::LeftButton, {}, view.areaOf({4, 0}).center().toPoint());
        QCOMPARE(qRound(view.areaOf({4, 0}).width()), qRound(whole));
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Down, Qt::Key_Return})
            QTest::keyClick(&view, key);
        QCOMPARE(followed, std::vector<std::string>{"frame 2"});
    }

    void oddChartsAreDrawnAtAnySize() {
        const double odd[] = {std::nan(""), HUGE_VAL, -1e300, 0, 1e-300};
        for (const double value : odd) {
            const Series series{"s", Hue::Blue, {value}};
            for (const Section& section :
                 {Section{"b", "", BarChart{{"a", "b"}, {series, series}}},
                  Section{"l", "", LineChart{{value}, {series}}}, Section{"e", "", BarChart{}},
                  Section{"m", "", HeatMap{3, 2, {value}}},
                  Section{"g", "",
                          HeatMap{.width = 1,
                          .height = 1,
                          .cells = {value},
                          .logarithmic = true,
                          .edgeTotals = true}},
                  Section{"s", "", ScatterChart{{{"s", Hue::Blue, {{value, 0, 0, value}}}}}},
                  Section{"p", "", ShareBar{{{"p", Hue::Blue, value}}}}}) {
                ChartView view;
                view.setSection(section);
                for (const QSize size : {QSize(1, 1), QSize(30, 500), QSize(400, 200)}) {
                    view.resize(size);
                    QCOMPARE(view.grab().deviceIndependentSize().toSize(), size);
                    QTest::keyClick(&view, Qt::Key_Right);
                    QTest::keyClick(&view, Qt::Key_Plus);
                }
            }
        }
    }

    void figuresHoldRealText() {
        for (const Section& section : sampleSections()) {
            const Page page = sectionPage(section);
            QXmlStreamReader svg(renderPage(page, PageFormat::Svg, sectionFigure(section, page)));
            QString text;
            while (!svg.atEnd()) {
                if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
                    text += svg.readElementText() + '\n';
            }
            QVERIFY2(!svg.hasError(), section.key.c_str());
            QVERIFY(text.contains(QString::fromStdString(section.title)));
            if (section.key == "stacked")
                QVERIFY(text.contains("<b>x</b>") && text.contains("Operations") &&
                        text.contains("1,280"));
        }
    }

    void aChartSavesItsFigureAndNumbers() {
        const Scratch scratch;
        ChartView view;
        view.setSection(sampleMap(2));
        view.exportFigure(QString::fromStdString(scratch.path("m.pdf")));
        view.saveCsv(QString::fromStdString(scratch.path("m.csv")));
        BackgroundTask::waitForAll();
        QVERIFY(readFile(scratch.path("m.pdf")).starts_with("%PDF"));
        QCOMPARE(readFile(scratch.path("m.csv")),
                 std::string("x,y,value\n0,0,0\n1,0,0\n0,1,0\n1,1,1\n"));
    }
};

QTEST_MAIN(ChartViewTest)
#include "chart_view_test.moc"
