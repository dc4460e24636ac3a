#include "core/load/loader.h"
#include "core/model/building/trace_builder.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "widgets/charts/chart_view.h"
#include "widgets/compare/compare_view.h"
#include "widgets/tables/table_view.h"
#include "widgets/timeline/lane_area.h"
#include "widgets/timeline/legend_bar.h"
#include "widgets/timeline/overview_strip.h"

#include <QLabel>
#include <QRegularExpression>
#include <QTest>

using namespace stallview;
using namespace stallview::test;

class CompareViewTest : public QObject {
    Q_OBJECT

    static constexpr Nanos kStartOfB = 1'700'000'000 * kSecond;

    /// Ten times "load" for 1 ms, then "solve".
    static TracePtr runOf(const char* path, Nanos start, Nanos solve) {
        TraceBuilder builder("chrome", {{"Running"}});
        builder.source().path = path;
        const LaneId lane = builder.addLane({.group = builder.addGroup({"job"}), .name = "main"});
        for (int step = 0; step < 10; ++step, start += kMillisecond + solve) {
            builder.addSlice(
                lane, {start, kMillisecond, builder.label("load", "", 0), builder.newSliceIds()});
            builder.addSlice(lane, {start + kMillisecond, solve, builder.label("solve", "", 0),
                                    builder.newSliceIds()});
        }
        return std::make_shared<const Trace>(std::move(builder).build({}));
    }

    std::unique_ptr<CompareView> m_view;
    ViewState* m_a = nullptr;
    ViewState* m_b = nullptr;

private slots:
    void init() {
        m_view = std::make_unique<CompareView>(runOf("old/run.json", 0, 2 * kMillisecond),
                                               runOf("new/run.json", kStartOfB, 3 * kMillisecond));
        m_a = &m_view->views().state(0);
        m_b = &m_view->views().state(1);
        m_view->resize(1200, 800);
        m_view->show();
        QTRY_VERIFY(m_view->comparison() && m_view->views().isReady());
    }
    void cleanup() {
        m_view.reset();
        BackgroundTask::waitForAll();
    }

    void bothRunsShareOneScale() {
        QCOMPARE(m_a->range(), (TimeRange{0, 40 * kMillisecond}));
        QCOMPARE(m_b->range(), (TimeRange{kStartOfB, kStartOfB + 40 * kMillisecond}));
        m_b->setRange({kStartOfB + 35 * kMillisecond, kStartOfB + 36 * kMillisecond});
        QCOMPARE(m_a->range(), (TimeRange{35 * kMillisecond, 36 * kMillisecond}));
        m_a->setHoverTime(7);
        QCOMPARE(m_b->hoverTime(), kStartOfB + 7);
    }

    void alignsAtTheSameOccurrenceOfAName() {
        m_a->setRange({10 * kMillisecond, 16 * kMillisecond});
        m_a->select(SliceRef{0, 0, 9}); // the fifth "solve": at 13 ms in A and 17 ms in B
        m_view->views().alignAtSelection();
        QTRY_COMPARE(m_b->range().begin, kStartOfB + 14 * kMillisecond);
        QCOMPARE(m_a->range().begin, 10 * kMillisecond);
        QVERIFY(m_b->selection() == Selection(SliceRef{0, 0, 9}));
        m_view->views().alignAtStart();
        QCOMPARE(m_b->range().begin - m_a->range().begin, kStartOfB);
    }

    void aShortViewGivesItsRoomToTheLanes() {
        const auto overviews = [](const CompareView& view) {
            return std::ranges::count_if(view.findChildren<OverviewStrip*>(), &QWidget::isVisible);
        };
        CompareView view(m_view->views().trace(0), m_view->views().trace(1));
        view.resize(1200, 500);
        view.show();
        QTRY_VERIFY(view.views().isReady());
        QCOMPARE(overviews(view), 0);
        QVERIFY(view.views().state(1).arrangement().allLanesExpanded == false);

        // What the user then chooses outlasts a change of size.
        view.views().state(1).setArrangement({.allLanesExpanded = true});
        view.resize(1200, 520);
        view.resize(1200, 1400);
        QCOMPARE(overviews(view), 1);
        QVERIFY(view.views().state(1).arrangement().allLanesExpanded == true);
    }

    void aLaptopShowsEveryStreamOfBothRuns() {
        REQUIRE_SHARED();
        const std::string run = sharedPath("samples/recorded/cmssw/two-serial-modules");
        CompareView view(loadTrace({{run + ".log.gz"}}), loadTrace({{run + ".fixed.log.gz"}}));
        view.resize(1280, 620);
        view.show();
        QTRY_VERIFY(view.comparison() && view.views().isReady());
        const QList<LaneArea*> areas = view.findChildren<LaneArea*>();
        QCOMPARE(areas.size(), 2);
        for (const LaneArea* lanes : areas) {
            QCOMPARE(lanes->viewport().lanesBetween(0, lanes->height()).size(), 12U);
            QVERIFY(lanes->viewport().scrolling().tracks().back().height >= 6);
        }
    }

    void alignsTwoChosenSlices() {
        m_a->select(SliceRef{0, 0, 0});
        m_b->select(SliceRef{0, 0, 2});
        m_view->views().alignAtSelection();
        QCOMPARE(m_b->range().begin - m_a->range().begin, kStartOfB + 4 * kMillisecond);
    }

    void aRowFindsItsNameInBothRuns() {
        auto* table = m_view->findChild<TableView*>();
        QCOMPARE(table->model()->index(0, 5).data().toString(), "+50.0%");
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {20, 5});
        QVERIFY(m_a->search() && m_b->search() && m_b->search()->text == "solve");
        table->clearSelection();
        QVERIFY(!m_a->search() && !m_b->search());
    }

    void theLegendCoversBothRuns() {
        const Scratch scratch;
        const std::string kernel =
            R"([{"ph":"X","cat":"kernel","name":"add","pid":0,"tid":7,"ts":0,"dur":9,"args":{"stream":7,"device":0,"correlation":1}})";
        const std::string copy =
            R"(,{"ph":"X","cat":"gpu_memcpy","name":"Memcpy HtoD","pid":0,"tid":7,"ts":10,"dur":9,"args":{"stream":7,"device":0,"correlation":2}})";
        CompareView view(loadTrace({{scratch.write("a.json", kernel + copy + ']')}}),
                         loadTrace({{scratch.write("b.json", kernel + ']')}}));
        view.show();
        QTRY_VERIFY(view.views().isReady());
        const QList<LegendBar*> legends = view.findChildren<LegendBar*>();
        const auto shown = std::ranges::find_if(legends, &QWidget::isVisible);
        QVERIFY(shown != legends.end());
        QVERIFY((*shown)->texts().join(' ').contains("transfer", Qt::CaseInsensitive));
    }

    void theFirstScreenShowsTheLongerStepAndTheAddedCopies() {
        REQUIRE_SHARED();
        const std::string folder = sharedPath("samples/chrome-trace/diagnosis/");
        CompareView view(loadTrace({{folder + "hta-control.json.gz"}}),
                         loadTrace({{folder + "hta-test.json.gz"}}));
        view.resize(1280, 760);
        view.show();
        QTRY_VERIFY_WITH_TIMEOUT(view.comparison() && view.views().isReady(), 120'000);
        if (const QString picture = qEnvironmentVariable("STALLVIEW_SCREENSHOT");
            !picture.isEmpty()) {
            QTest::qWait(2000);
            QVERIFY(view.grab().save(picture));
        }
        const QString headline = view.findChild<QLabel*>("headline")->text();
        const QString causes = view.findChild<QLabel*>("causes")->text();
        QVERIFY2(headline.contains(QRegularExpression(R"(step is slower.*\+60\.)")),
                 qPrintable(headline));
        QVERIFY2(causes.contains(QRegularExpression("Memcpy DtoD.* to 4,6\\d\\d calls")),
                 qPrintable(causes));
        QVERIFY(view.findChild<ChartView*>()->isVisible());
    }

    void exportsBothTimelinesAndTheChanges() {
        const Scratch scratch;
        m_view->exportFigure(QString::fromStdString(scratch.path("c.svg")));
        BackgroundTask::waitForAll();
        const QString svg = QString::fromStdString(readFile(scratch.path("c.svg")));
        QVERIFY(svg.contains("A: old/run.json") && svg.contains("B: new/run.json"));
        QVERIFY(svg.contains("+10 ms"));
    }
};

QTEST_MAIN(CompareViewTest)
#include "compare_view_test.moc"
