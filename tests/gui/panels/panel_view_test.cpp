#include "core/base/error.h"
#include "tests/gui/support/events.h"
#include "tests/support/files.h"
#include "tests/support/sample_sections.h"
#include "widgets/charts/chart_view.h"
#include "widgets/charts/colour_map.h"
#include "widgets/panels/card_layout.h"
#include "widgets/panels/control_bar.h"
#include "widgets/panels/panel_browser.h"
#include "widgets/panels/panel_view.h"
#include "widgets/panels/section_text.h"
#include "widgets/print/section_figure.h"
#include "widgets/tables/table_view.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSignalSpy>
#include <QTest>
#include <QXmlStreamReader>
#include <atomic>
#include <random>

using namespace stallview;
using namespace stallview::test;

class PanelViewTest : public QObject {
    Q_OBJECT

    /// The choices of "counter" depend on "module", and the filter "(" is refused.
    static Panel recordsPanel(
        const std::shared_ptr<std::atomic<int>>& runs = std::make_shared<std::atomic<int>>()) {
        return {"records", "Records", [runs](PanelSettings settings, const Job&) {
                    ++*runs;
                    const std::string module =
                        settings.try_emplace("module", "POSIX").first->second;
                    const std::string counter =
                        settings.try_emplace("counter", module + "_READS").first->second;
                    if (!counter.starts_with(module) || settings["filter"] == "(")
                        throw UsageError("bad <b>setting</b>");
                    using Kind = Control::Kind;
                    return PanelContent{
                        {{"module", "Module", Kind::Choice, module, {"POSIX", "STDIO"}},
                         {"counter",
                          "Counter",
                          Kind::Choice,
                          counter,
                          {module + "_READS", module + "_WRITES"}},
                         {"filter", "Filter", Kind::Text, settings["filter"], {}, "pattern"},
                         {"long", "Long form", Kind::Toggle, "false"}},
                        {sampleTable(), sampleMap()}};
                }};
    }
    static Panel fixedPanel(const std::string& key, const std::vector<Section>& sections) {
        return {key, key, [sections](const PanelSettings&, const Job&) {
                    return PanelContent{{}, sections};
                }};
    }
    static bool settles(PanelView& view) { return QSignalSpy(&view, &PanelView::computed).wait(); }
    static QRgb colourAt(ChartView& view, QPointF position) {
        return view.grab().toImage().pixel((position * view.devicePixelRatioF()).toPoint());
    }

private slots:
    void aListOfLongChoicesKeepsItsPlace() {
        ControlBar bar;
        bar.resize(1000, 40);
        bar.show();
        bar.setControls(
            {{.key = "long", .kind = Control::Kind::Choice, .choices = {std::string(90, 'x')}},
             {.key = "next", .kind = Control::Kind::Choice, .choices = {"1"}}});
        QTest::qWait(100); // Qt resizes a list on a timer
        QVERIFY(bar.editors()[0]->geometry().right() < bar.editors()[1]->x());
    }

    void cleanupTestCase() { BackgroundTask::waitForAll(); }

    void axesHaveRoundTicksInOneUnit() {
        const PlotAxis time = numberAxis({"Total", ColumnKind::Duration}, {0, 4.5e8}, 5);
        QCOMPARE(time.title, "Total (ms)");
        QCOMPARE(time.ticks.back(), std::pair(4e8, QString("400")));
        QCOMPARE(numberAxis({"", ColumnKind::Share}, {0, 1}, 4).ticks.back().second, "100%");
        QCOMPARE(numberAxis({"", ColumnKind::Integer}, {0, 2}, 10).ticks.size(), 3U);
        QVERIFY(numberAxis({}, {7, 7}, 5).range.length() > 0);
    }

    void aMapHasYUpwardAndTellsAbsentFromZero() {
        ChartView view;
        view.setSection(sampleMap());
        view.resize(500, 300);
        view.show();
        QVERIFY(view.areaOf({0, 0}).top() > view.areaOf({0, 7}).top());
        const ColourMap colours("plasma");
        const QPointF inside(4, 4);
        QCOMPARE(colourAt(view, view.areaOf({0, 0}).topLeft() + inside), colours.at(0));
        QCOMPARE(colourAt(view, view.areaOf({7, 7}).topLeft() + inside), colours.at(1));
        QVERIFY(qGray(colourAt(view, view.areaOf({0, 7}).center())) > 150);
        hoverMouse(&view, view.areaOf({0, 7}).center().toPoint());
        QCOMPARE(view.currentText(), "x 0, y 7\nNo data");
        hoverMouse(&view, view.areaOf({3, 2}).center().toPoint());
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
            hot += image.pixel(at + QPoint(i % 5 - 2, i / 5 - 2)) == ColourMap("plasma").at(1);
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
            QTest::mouseClick(&view, Qt::LeftButton, {}, view.areaOf(item).center().toPoint());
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
        turnWheel(&view, before.center().toPoint(), {0, 960}, Qt::ControlModifier);
        const QRectF after = view.areaOf({200, 40});
        QVERIFY(after.width() > 6 * before.width());
        QVERIFY((after.center() - before.center()).manhattanLength() < 3 * after.width());
        QTest::keyClick(&view, Qt::Key_0);
        QCOMPARE(view.areaOf({200, 40}), before);
    }

    void oddChartsAreDrawnAtAnySize() {
        const double odd[] = {std::nan(""), HUGE_VAL, -1e300, 0, 1e-300};
        for (const double value : odd) {
            const Series series{"s", Hue::Blue, {value}};
            for (const Section& section :
                 {Section{"b", "", BarChart{{"a", "b"}, {series, series}}},
                  Section{"l", "", LineChart{{value}, {series}}}, Section{"e", "", BarChart{}},
                  Section{"m", "", HeatMap{3, 2, {value}}}}) {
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

    void cardsNeverOverlapOrLeaveTheWidth() {
        std::mt19937 random(5);
        const auto upTo = [&](unsigned most) { return static_cast<int>(random() % most); };
        for (int trial = 0; trial < 500; ++trial) {
            std::vector<CardSize> cards(static_cast<std::size_t>(upTo(9)));
            for (CardSize& card : cards) {
                card = {static_cast<CardSize::Kind>(upTo(3)), 150 + upTo(900),
                        [height = 20 + upTo(400)](int) { return height; }, upTo(200)};
            }
            const QSize room(200 + upTo(2000), 50 + upTo(1000));
            const std::vector<QRect> places = arrangeCards(cards, room, 16, 6);
            for (std::size_t i = 0; i < places.size(); ++i) {
                QVERIFY(places[i].left() >= 0 && places[i].right() < room.width());
                for (std::size_t k = 0; k < i; ++k)
                    QVERIFY(!places[i].intersects(places[k]));
            }
        }
    }

    void aLowSpaceGetsOneRowAndATallOneSeveral() {
        const std::vector<CardSize> cards(
            3, {CardSize::Kind::Fills, 420, [](int) { return 120; }, 60});
        QCOMPARE(arrangeCards(cards, {1212, 280}, 16, 6).back(), QRect(812, 0, 400, 280));
        QVERIFY(arrangeCards(cards, {1212, 900}, 16, 6).back().top() > 300);
    }

    void computesOnlyWhileVisible() {
        const auto runs = std::make_shared<std::atomic<int>>();
        PanelView view;
        view.setPanel(recordsPanel(runs), 0);
        view.applySettings({{"module", "STDIO"}});
        QTest::qWait(30);
        BackgroundTask::waitForAll();
        QCOMPARE(runs->load(), 0);
        view.show();
        QVERIFY(settles(view));
        QCOMPARE(runs->load(), 1);
        QCOMPARE(view.findChild<QComboBox*>("module")->currentText(), "STDIO");
    }

    void aChoiceResetsTheChoicesThatItRulesOut() {
        PanelView view;
        view.setPanel(recordsPanel(), 0);
        view.applySettings({{"counter", "POSIX_WRITES"}});
        view.show();
        QVERIFY(settles(view));
        QTest::keyClick(view.findChild<QComboBox*>("module"), Qt::Key_Down);
        QVERIFY(settles(view));
        QCOMPARE(view.findChild<QComboBox*>("counter")->currentText(), "STDIO_READS");
    }

    void anErrorShowsInPlaceAndKeepsTheControls() {
        PanelView view;
        view.setPanel(recordsPanel(), 0);
        view.show();
        QVERIFY(settles(view));
        auto* filter = view.findChild<QLineEdit*>("filter");
        QTest::keyClicks(filter, "(");
        QVERIFY(settles(view));
        QVERIFY(!view.content());
        QCOMPARE(view.message(), "bad <b>setting</b>");
        QTest::keyClicks(filter, ")");
        QVERIFY(settles(view));
        QCOMPARE(view.content()->controls[2].value, std::string("()"));
    }

    void theBrowserKeepsItsPlaceAndFollowsLinks() {
        Section findings = sampleFindings();
        std::get<Findings>(findings.content).entries[0].link =
            Link{"records", {{"module", "STDIO"}}};
        const std::vector<Panel> panels{fixedPanel("findings", {findings}), recordsPanel()};
        PanelBrowser browser;
        std::vector<std::string> passedOn;
        connect(&browser, &PanelBrowser::linkActivated,
                [&](const Link& link) { passedOn.push_back(link.name); });
        browser.setPanels(panels, 0);
        browser.show();
        QVERIFY(settles(browser.view()));
        auto* text = browser.findChild<SectionText*>();
        QVERIFY(text->toPlainText().contains("<b>x</b>"));
        QTest::keyClick(text, Qt::Key_Tab);
        QTest::keyClick(text, Qt::Key_Return);
        QCOMPARE(browser.currentKey(), std::string("records"));
        QVERIFY(settles(browser.view()));

        auto* table = browser.findChild<TableView*>();
        browser.setPanels({panels[1], panels[0]}, 0);
        QVERIFY(settles(browser.view()));
        QCOMPARE(browser.view().content()->controls[0].value, std::string("STDIO"));
        QCOMPARE(browser.findChild<TableView*>(), table);
        table->selectRow(3);
        QTest::keyClick(table, Qt::Key_Return);
        QCOMPARE(passedOn, std::vector<std::string>{"row 3"});
        QVERIFY(!browser.showPanel("missing"));
    }
};

QTEST_MAIN(PanelViewTest)
#include "panel_view_test.moc"
