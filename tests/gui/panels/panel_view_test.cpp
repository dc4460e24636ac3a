#include "core/base/error.h"
#include "tests/support/files.h"
#include "tests/support/sample_sections.h"
#include "widgets/panels/control_bar.h"
#include "widgets/panels/panel_browser.h"
#include "widgets/panels/panel_exports.h"
#include "widgets/panels/panel_view.h"
#include "widgets/panels/section_board.h"
#include "widgets/panels/section_text.h"
#include "widgets/tables/table_view.h"

#include <QComboBox>
#include <QFile>
#include <QLineEdit>
#include <QSignalSpy>
#include <QTest>
#include <atomic>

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
    static std::vector<QRect> cardsAt(SectionBoard& board, QSize size) {
        board.resize(size);
        QTest::qWait(20);
        std::vector<QRect> places;
        for (const QWidget* view : board.views())
            places.push_back(view->parentWidget()->geometry());
        return places;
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

    void cardsNeverOverlapOrLeaveTheWidth() {
        SectionBoard board;
        board.setContent(std::make_shared<PanelContent>(PanelContent{{}, sampleSections()}), 0);
        board.show();
        for (const QSize size : {QSize(300, 150), QSize(1150, 150), QSize(1900, 900)}) {
            const std::vector<QRect> places = cardsAt(board, size);
            for (std::size_t i = 0; i < places.size(); ++i) {
                QVERIFY(!places[i].isEmpty() && places[i].right() < board.viewport()->width());
                for (std::size_t k = 0; k < i; ++k)
                    QVERIFY(!places[i].intersects(places[k]));
            }
        }
    }

    void chartsShareARowWhileTheyFit() {
        SectionBoard board;
        board.setContent(
            std::make_shared<PanelContent>(PanelContent{{}, {sampleBars(), sampleLines()}}), 0);
        board.show();
        const std::vector<QRect> wide = cardsAt(board, {1200, 300});
        QCOMPARE(wide[0].top(), wide[1].top());
        const std::vector<QRect> narrow = cardsAt(board, {500, 300});
        QVERIFY(narrow[1].top() > narrow[0].bottom());
    }

    void theReportAndAllMapsAreExported() {
        const Scratch scratch;
        QWidget window;
        const auto pathOf = [&](const char* name) {
            return QString::fromStdString(scratch.path(name));
        };
        exportReport(&window, pathOf("r.html"), std::make_shared<Trace>(), 0,
                     {fixedPanel("all", sampleSections())});
        exportAllMaps(&window, pathOf(""), recordsPanel(), {{"module", "STDIO"}});
        QTRY_VERIFY_WITH_TIMEOUT(
            QFile::exists(pathOf("r.html")) && QFile::exists(pathOf("STDIO_WRITES.png")), 60'000);
        QVERIFY(QFile::exists(pathOf("STDIO_READS.png")));
        QVERIFY(readFile(scratch.path("r.html")).find("Offset (KiB)") != std::string::npos);
        BackgroundTask::waitForAll();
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
