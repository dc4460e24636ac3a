// Each of these ways to save time is compared with the plain way to the same answer.
#include "core/base/near_search.h"
#include "core/diagnosis/call_stack.h"
#include "core/import/argument_facts.h"
#include "core/import/launch_index.h"
#include "core/load/masking.h"
#include "core/model/building/merge.h"
#include "core/model/building/trace_rebuilder.h"
#include "tests/core/gpu/gpu_answers.h"
#include "tests/core/model/random_traces.h"

using namespace stallview;
using namespace stallview::test;

namespace {

/// Hides what the reader knew, as an export does.
class OnlyText final : public ArgumentSource {
public:
    explicit OnlyText(std::shared_ptr<const ArgumentSource> all) : m_all(std::move(all)) {}
    std::unique_ptr<ArgumentReader> reader() const override { return m_all->reader(); }

private:
    std::shared_ptr<const ArgumentSource> m_all;
};

/// "work<launch" by id, for each slice on a device.
std::string launchesIn(const Trace& trace) {
    const LaunchIndex index(trace, {});
    std::string text;
    for (const SliceRef work : allSlices(trace)) {
        if (trace.lanes[work.lane].role != LaneRole::Device)
            continue;
        const std::optional<SliceRef> launch = index.launchOf(work);
        text += fmt::format("{}<{} ", trace.slice(work).id, launch ? trace.slice(*launch).id : 0);
    }
    return text;
}

} // namespace

class ShortcutsTest : public QObject {
    Q_OBJECT

private slots:
    void searchesFromAnyPlace();
    void coverSearchAgreesInAnyOrder();
    void argumentsKeepEveryDigit();
    void theLastOfRepeatedNamesWins();
    void launchesSurviveMergingAndExcerpts();
    void readsOnlyAnObjectsOwnMembers();
};

void ShortcutsTest::searchesFromAnyPlace() {
    for (std::size_t size = 0; size < 40; ++size) {
        for (std::size_t wanted = 0; wanted <= size; ++wanted) {
            for (std::size_t from = 0; from < size + 3; ++from) {
                std::size_t place = from;
                bool staysInside = true;
                const auto isBefore = [&](std::size_t index) {
                    staysInside = staysInside && index < size;
                    return index < wanted;
                };
                QCOMPARE(searchNear(place, size, isBefore), wanted);
                QVERIFY(place == wanted && staysInside);
            }
        }
    }
}

void ShortcutsTest::coverSearchAgreesInAnyOrder() {
    std::mt19937_64 random(1);
    for (const Nanos longest : {40, 400, 40'000}) {
        const TracePtr trace =
            traceOf(randomSlices(random, 20'000, 100'000, longest), LaneKind::Nested, 500);
        CoverSearch search(*trace, 0);
        Nanos time = 0;
        for (int i = 0; i < 20'000; ++i) {
            time = static_cast<Nanos>(i % 100 == 0 ? random() % 110'000 : random() % 30) +
                   (i % 100 == 0 ? 0 : time - 10);
            const TimeRange range{time, time + static_cast<Nanos>(random() % 50)};
            QVERIFY(search.deepest(range) == deepestCovering(*trace, 0, range));
        }
    }
}

void ShortcutsTest::argumentsKeepEveryDigit() {
    std::mt19937_64 random(1);
    std::string text = "[";
    std::vector<std::string> expected;
    for (long i = 0; i < 30'000; ++i) {
        expected.push_back(json(i % 50 == 0 ? fmt::format("{{'own':'{:x}'}}", random())
                                : i % 7 == 0
                                    ? std::string("{'same':true}")
                                    : fmt::format("{{'n':{},'text':'f{:03}','list':[-{}.5,1e{}]}}",
                                                  random() >> random() % 64, random() % 1000,
                                                  random() % 3, random() % 10)));
        text += complete("x", 1, i, 1, "'args':" + expected.back());
    }
    for (const std::size_t chunkBytes : {5000, 1 << 20}) {
        const Trace trace = readChrome(text, {.chunkBytes = chunkBytes});
        const Row& row = trace.lanes[0].rows[0];
        QCOMPARE(row.size(), expected.size());
        SliceArguments arguments(trace);
        for (std::size_t step = 0; step < row.size(); ++step) {
            const std::size_t i = step * 7919 % row.size();
            COMPARE_TEXT(arguments.json(0, row.at(i)), expected[i]);
        }
    }
}

void ShortcutsTest::theLastOfRepeatedNamesWins() {
    const auto named = [](int tid, const std::string& name) {
        return phased('M', "thread_name", tid, 0, "'args':{'name':'" + name + "'}");
    };
    const Trace trace =
        readChrome("[" + named(1, "a") + named(1, "b") + named(1, "a") + named(1, "a") +
                   named(2, "a") + complete("x", 1, 0, 1) + complete("x", 2, 0, 1));
    QCOMPARE(trace.lanes.size(), 2U);
    for (const Lane& lane : trace.lanes)
        COMPARE_TEXT(lane.name, "a");
}

void ShortcutsTest::launchesSurviveMergingAndExcerpts() {
    const std::string rank = "[" + launchCall(20, 2) + launchCall(10, 1) +
                             onGpu("kernel", "k", 7, 100, 5, 1) +
                             onGpu("kernel", "k", 7, 110, 5, 2) + launchCall(200, 1) +
                             onGpu("kernel", "k", 7, 210, 5, 1);
    Trace merged = mergeTraces({readChrome(rank), readChrome(rank)});
    setClockOffset(merged, 1, 3 * kMicrosecond);
    maskSecrets(merged, {});
    const Trace excerpt = rebuilt(merged, {18 * kMicrosecond, 150 * kMicrosecond}, {}, {});
    for (auto [trace, expected] : {std::pair(merged, "3<2 4<1 6<5 9<8 10<7 12<11 "),
                                   std::pair(excerpt, "3<0 4<1 9<0 10<7 ")}) {
        QVERIFY(CorrelatedArguments::slicesOf(trace.sources[1]) != nullptr);
        COMPARE_TEXT(launchesIn(trace), expected);
        trace.sources[1].arguments = std::make_shared<OnlyText>(trace.sources[1].arguments);
        COMPARE_TEXT(launchesIn(trace), expected);
    }
}

void ShortcutsTest::readsOnlyAnObjectsOwnMembers() {
    for (const char* arguments :
         {"{'Total Allocated':2048,'Device Id':-1}", "{\n 'Total Allocated': 2048\n}",
          "{'Total Allocated' :2048}", "{'Total Allocated':2.048e3}", "{'Total Allocated':'2048'}",
          "{'Total Allocated':1,'Total Allocated':2048}",
          "{'Total Allocated':2048,'inner':{'Device Id':1}}",
          "{'\\'Device Id':1,'Total Allocated':2048}"}) {
        const std::optional<MemoryInUse> memory = memoryIn(json(arguments));
        QVERIFY2(memory && memory->bytes == 2048 && memory->device == -1, arguments);
    }
    QVERIFY(!memoryIn(json("{'inner':{'Total Allocated':2048}}")));
}

QTEST_GUILESS_MAIN(ShortcutsTest)
#include "shortcuts_test.moc"
