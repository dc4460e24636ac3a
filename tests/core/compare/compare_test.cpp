#include "core/compare/compare.h"
#include "core/compare/compare_table.h"
#include "core/model/trace_builder.h"

#include <QTest>
#include <random>

using namespace stallview;

class CompareTest : public QObject {
    Q_OBJECT

    using Steps = std::vector<std::pair<std::string, Nanos>>;

    /// One slice after another. A name that starts with '~' is a wait for the rest of the name.
    static RunProfile profileOf(const Steps& steps) {
        TraceBuilder builder("test", {{"Running"}});
        const LaneId lane = builder.addLane({.group = builder.addGroup({"job"}), .name = "main"});
        Nanos now = 0;
        for (const auto& [name, duration] : steps) {
            if (name.starts_with('~'))
                builder.addWait(lane, {now, duration, builder.label(name.substr(1), "", 0)});
            else
                builder.addSlice(
                    lane, {now, duration, builder.label(name, "", 0), builder.newSliceIds()});
            now += duration;
        }
        builder.addUnfinished(lane, {now, 0, builder.label("open", "", 0), builder.newSliceIds()});
        return profileRun(std::move(builder).build({}), 50);
    }
    static Steps repeated(const Steps& steps, int times, Steps start = {}) {
        for (int i = 0; i < times; ++i)
            start.insert(start.end(), steps.begin(), steps.end());
        return start;
    }

private slots:
    void totalsByName() {
        const RunProfile run = profileOf(
            {{"a", 10}, {"~a", 70}, {"a", 400}, {"~a", 20}, {"b", 5}, {"a", 30}, {"a", 20}});
        const NameTotals& a = run.names.at("a");
        QCOMPARE(std::tuple(a.count, a.total, a.median, a.stalled), std::tuple(4U, 460, 25, 70));
        QCOMPARE(run.names.at("b").median, 5);
        QVERIFY(!run.names.contains("open"));
        QCOMPARE(run.time, 465);
        QCOMPARE(run.length, 555);
    }

    void aStreamsEventSpansGetNoRow() {
        TraceBuilder builder("test", {{"Running"}, {"Event", Hue::Grey, StateRole::Span}});
        const LaneId lane =
            builder.addLane({.group = builder.addGroup({"job"}), .kind = LaneKind::Concurrent});
        builder.addSlice(lane, {0, 100, builder.label("event", "", 1), builder.newSliceIds()});
        builder.addSlice(lane, {10, 60, builder.label("jets", "", 0), builder.newSliceIds()});
        builder.addSlice(lane, {20, 30, builder.label("muons", "", 0), builder.newSliceIds()});
        const RunProfile run = profileRun(std::move(builder).build({}), 50);
        QCOMPARE(run.names.size(), 2U);
        QCOMPARE(run.time, 90);
    }

    void biggestRegressionFirstWithNewAndVanished() {
        const Comparison result = compareRuns(
            profileOf({{"gone", 300}, {"slow", 100}, {"fast", 90}, {"~io", 60}, {"same", 7}}),
            profileOf({{"slow", 900}, {"fast", 10}, {"~io", 99}, {"same", 7}, {"added", 200}}));
        std::string rows;
        for (const ComparedName& row : result.rows)
            rows += row.name + ':' + std::string(verdictName(row.verdict)) + ' ';
        QCOMPARE(rows.c_str(),
                 "slow:slower added:new io:slower same:same fast:faster gone:vanished ");
        const Table table = withSignedChanges(comparisonTable(result));
        QCOMPARE(std::get<std::string>(table.rows[0][4]).c_str(), "+800 ns");
        QCOMPARE(std::get<std::string>(table.rows[1][5]).c_str(), "");
    }

    void theGateIsStrictAndIgnoresSmallNames() {
        const RunProfile base = profileOf({{"big", 10'000}, {"mid", 1000}, {"tiny", 20}});
        const auto failures = [&](const Steps& steps) {
            return regressionsOver(compareRuns(base, profileOf(steps)), 10);
        };
        QVERIFY(failures({{"big", 10'000}, {"mid", 1100}, {"tiny", 90}}).empty());
        const auto mid = failures({{"big", 10'000}, {"mid", 1101}, {"tiny", 20}});
        QVERIFY(mid.size() == 1 && mid[0].starts_with("mid:"));
        const auto length = failures({{"big", 10'000}, {"~x", 2000}, {"mid", 1000}, {"tiny", 20}});
        QVERIFY(length.size() == 1 && length[0].starts_with("the run's length"));
        QCOMPARE(failures({{"big", 10'000}, {"mid", 1000}, {"added", 500}}).size(), 1U);
    }

    void scalingMakesALongerRunComparable() {
        const Steps event{{"track", 1000}, {"write", 200}};
        const RunProfile a = profileOf(repeated(event, 100, {{"start", 3000}}));
        const RunProfile b = profileOf(repeated(event, 300, {{"start", 3000}}));
        QCOMPARE(regressionsOver(compareRuns(a, b), 10).size(), 3U);
        const Comparison scaled =
            compareRuns(a, b, WorkDone::ifDifferent({{100, "event"}}, {{300, "event"}}));
        QVERIFY(regressionsOver(scaled, 10).empty());
        for (const ComparedName& row : scaled.rows)
            QCOMPARE(row.verdict, Verdict::Same);
        QVERIFY(!WorkDone::ifDifferent({{5, "event"}}, {{0, "event"}}));
        QVERIFY(!WorkDone::ifDifferent({{5, "event"}}, {{6, "step"}}));
    }

    void noiseIsWithinTheSpreadAndARealChangeIsNot() {
        std::mt19937 random(11);
        const auto noisy = [&](Nanos mean) {
            Steps steps;
            for (int i = 0; i < 40; ++i)
                steps.emplace_back("work", mean - 300 + static_cast<Nanos>(random() % 601));
            return profileOf(steps);
        };
        int falseAlarms = 0;
        int found = 0;
        for (int trial = 0; trial < 200; ++trial) {
            falseAlarms +=
                compareRuns(noisy(1000), noisy(1000)).rows[0].verdict != Verdict::WithinSpread;
            found += compareRuns(noisy(1000), noisy(1200)).rows[0].verdict == Verdict::Slower;
        }
        QVERIFY(falseAlarms <= 20);
        QVERIFY(found >= 195);
    }
};

QTEST_GUILESS_MAIN(CompareTest)
#include "compare_test.moc"
