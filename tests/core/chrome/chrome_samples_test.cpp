#include "core/analysis/stall_set.h"
#include "tests/core/chrome/chrome_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <map>
#include <sstream>

using namespace stallview;
using namespace stallview::test;

namespace {

std::string sampleBytes(const std::string& name) {
    const std::string path = sharedPath("samples/chrome-trace/" + name);
    return name.ends_with(".gz") ? readGzipFile(path) : readFile(path);
}

std::string totalsRow(const Totals& totals) {
    const std::string extent =
        totals.extent ? fmt::format("{}\t{}", totals.extent->begin, totals.extent->end) : "-\t-";
    return fmt::format("{}\t{}\t{}\t{}\t{}", totals.slices, totals.duration, totals.instants,
                       totals.counterPoints, extent);
}

} // namespace

class ChromeSamplesTest : public QObject {
    Q_OBJECT

private slots:
    void totalsMatchTheExpectedOnes() {
        REQUIRE_SHARED();
        std::istringstream rows(sampleBytes("expected.tsv"));
        std::string row;
        std::getline(rows, row);
        int checked = 0;
        for (; std::getline(rows, row); ++checked) {
            const std::string name = row.substr(0, row.find('\t'));
            const std::string bytes = sampleBytes(name);
            const std::size_t mark = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
            QVERIFY2(chromeFormat().recognises(std::string_view(bytes).substr(mark, 1 << 20)),
                     name.c_str());
            const Trace trace = readChrome(bytes);
            Totals totals = trace.totals;
            // The table has this file's times without the time base in its viztracer_metadata.
            if (name == "viztracer-multithread.json") {
                constexpr Nanos kBase = 1'767'325'615'896'926'964;
                totals.extent = {totals.extent->begin - kBase, totals.extent->end - kBase};
            }
            COMPARE_TEXT(name + "\t" + totalsRow(totals), row);
            QVERIFY2(dump(readChrome(bytes, {.chunkBytes = bytes.size() / 23})) == dump(trace),
                     name.c_str());
        }
        QVERIFY(checked > 40);
    }

    void gpuStallsMatchTheCheckValues_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("classes");
        QTest::addColumn<QString>("topCause");
        QTest::newRow("edge") << "edge/gpu-stalls.json"
                              << "communication 1 300000, host 1 760000, "
                              << "enumerate(DataLoader)#__next__ 1 760000";
        QTest::newRow("loader")
            << "kineto-2021-resnet50-loader-bound.json.gz"
            << "host 1391 389877000, "
            << "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__ 5 296970000";
        QTest::newRow("ddp") << "kineto-ddp-rank-0.json.gz"
                             << "communication 140 334037000, host 196 288155000, "
                                "queued 25 886000, transfer 2 330000, unknown 332 384496000, "
                             << "## backward ## 45 159453000";
    }

    void gpuStallsMatchTheCheckValues() {
        REQUIRE_SHARED();
        QFETCH(QString, file);
        QFETCH(QString, classes);
        QFETCH(QString, topCause);
        const Trace trace = readChrome(sampleBytes(file.toStdString()));
        const StallSet set = findStalls(trace, trace.rule.threshold);
        std::map<std::string_view, std::pair<int, Nanos>> byClass;
        for (const Stall& stall : set.stalls) {
            ++byClass[trace.category(stall.label)].first;
            byClass[trace.category(stall.label)].second += stall.duration;
        }
        std::string found;
        for (const auto& [kind, sum] : byClass)
            found += fmt::format("{} {} {}, ", kind, sum.first, sum.second);
        COMPARE_TEXT(found, classes.toStdString());

        const auto top = std::find_if(set.groups.begin(), set.groups.end(), [&](const auto& group) {
            return trace.category(set.stalls[group.members[0]].label) == "host";
        });
        QVERIFY(top != set.groups.end());
        COMPARE_TEXT(
            fmt::format("{} {} {}", trace.strings[top->name], top->members.size(), top->total),
            topCause.toStdString());
    }
};

QTEST_GUILESS_MAIN(ChromeSamplesTest)
#include "chrome_samples_test.moc"
