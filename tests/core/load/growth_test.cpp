// A snapshot, and what is derived from it, is made from the one before. Here each is compared with
// one made from nothing.
#include "core/analysis/drawing/analysed_trace.h"
#include "core/formats/chrome/simulation.h"
#include "core/load/file_reading.h"
#include "core/model/building/merge.h"
#include "tests/core/load/load_fixtures.h"
#include "tests/support/cmssw_simulation.h"
#include "tests/support/sanitizers.h"
#include "tests/support/traces.h"

#include <QTest>
#include <fmt/ranges.h>

using namespace stallview;
using namespace stallview::test;

class GrowthTest : public QObject {
    Q_OBJECT

private slots:
    void eachSnapshotEqualsAFreshOne_data();
    void eachSnapshotEqualsAFreshOne();
    void filesOfOneTimelineGrowInTurn();
    void anUpdateReachesBackOnlyAsFarAsItsRecords_data();
    void anUpdateReachesBackOnlyAsFarAsItsRecords();
};

namespace {

/// Events of every kind in no sensible pattern, each up to `disorder` µs from its place.
std::string eventSoup(unsigned seed, int count, unsigned disorder, bool withGpu) {
    std::mt19937 random(seed);
    const auto below = [&](unsigned limit) { return static_cast<long>(random() % limit); };
    const std::array names = {"work", "more", "MPI_Wait", "MPI_Barrier", ""};
    std::string text = "[\n";
    for (int i = 0; i < count; ++i) {
        const long correlation = i / 12 + below(3);
        const long duration = below(8) == 0 ? below(40) : below(5);
        std::string name = below(1500) == 0 ? "NEGOTIATE_ALLREDUCE" : names[below(names.size())];
        std::string rest = R"("ph":"X","dur":)" + std::to_string(duration);
        long tid = below(3) + (i > count / 2 ? 1 : 0);
        const long kind = below(withGpu && i > 20 ? 24 : 16);
        if (kind < 5) {
            rest = fmt::format(R"("ph":"{}")", kind < 2 ? 'B' : 'E');
        } else if (kind < 7) {
            rest = fmt::format(R"("ph":"{}","cat":"c","id":{})", "be"[below(2)], below(3));
        } else if (kind < 11) {
            name = "flow";
            tid = withGpu && below(2) == 0 ? 7 + below(2) : tid;
            rest = fmt::format(R"("ph":"{}","cat":"c","id":{}{})", "sstff"[below(5)], below(4),
                               below(2) == 0 ? R"(,"bp":"e")" : "");
        } else if (kind == 11) {
            rest = fmt::format(R"("ph":"{}","args":{{"v":{}}})", "Ci"[below(2)], below(9));
        } else if (kind == 12 && below(20) == 0) {
            name = "thread_name";
            rest = fmt::format(R"("ph":"M","args":{{"name":"{}"}})",
                               below(2) == 0 ? "Critical Path" : "worker");
        } else if (kind >= 16) {
            const bool isLaunch = kind < 19;
            name = kind == 23 ? "ncclKernel_AllReduce" : name;
            tid = isLaunch ? tid : 7 + below(2);
            rest += fmt::format(R"(,"cat":"{}","args":{{"correlation":{}}})",
                                isLaunch     ? "cuda_runtime"
                                : kind == 22 ? "gpu_memcpy"
                                             : "kernel",
                                correlation);
        }
        text += fmt::format(R"({{"name":"{}","pid":1,"tid":{},"ts":{},{}}},)"
                            "\n",
                            name, tid, 1000 + i + below(disorder + 1), rest);
    }
    return text;
}

/// Threads that stay in one outer slice, hand work to each other, and count it.
std::string steadyWorkers(int rounds) {
    std::string text = "[\n";
    const auto add = [&](char phase, const char* name, int tid, long time,
                         const std::string& rest) {
        text += fmt::format(R"({{"ph":"{}","name":"{}","pid":1,"tid":{},"ts":{}{}}},)"
                            "\n",
                            phase, name, tid, time, rest);
    };
    add('B', "main", 1, 0, "");
    for (long round = 0; round < rounds; ++round) {
        const long at = 100 * round + 10;
        const std::string id = fmt::format(R"(,"cat":"c","id":{})", round);
        add('B', round % 3 == 0 ? "MPI_Wait" : "produce", 1, at, "");
        add('s', "hand", 1, at + 1, id);
        add('E', "", 1, at + 20 + round % 7, "");
        add('f', "hand", 2, at + 30, id);
        add('X', "consume", 2, at + 40, fmt::format(R"(,"dur":{})", 10 + round % 40));
        add('C', "done", 2, at + 50, fmt::format(R"(,"args":{{"value":{}}})", round));
    }
    return text;
}

std::string simulatedJobLog(unsigned events) {
    cmssw::SimulatedJob job = cmssw::demoJob();
    job.events = events;
    return cmssw::simulateLog(job);
}

/// A reader that is given a text piece by piece.
class GrowingText {
public:
    GrowingText(std::string text, const std::string& path)
        : m_text(std::move(text)), m_reader(detectFormat(m_text)->open({path, false, {}})) {}

    [[nodiscard]] bool isWhole() const { return m_read == m_text.size(); }
    [[nodiscard]] std::size_t size() const { return m_read; }

    /// Reads on to the end of the line that `size` is in.
    std::optional<Trace> growTo(std::size_t size) {
        const std::size_t end = std::min(m_text.find('\n', size), m_text.size() - 1) + 1;
        MemorySource source(m_text.substr(m_read, end - m_read));
        m_read = end;
        m_reader->read(source, {}, [] {});
        return m_reader->snapshot({});
    }

private:
    std::string m_text;
    std::unique_ptr<Reader> m_reader;
    std::size_t m_read = 0;
};

/// The stretches in each state, however the row cuts them into slices.
std::string stretchesOf(const Row& row) {
    std::string text;
    std::pair<Nanos, StateId> last{INT64_MIN, 0};
    row.forEach([&](const Slice& slice, std::size_t index) {
        if (slice.duration == 0)
            return;
        if (last != std::pair(slice.start, row.state(index)))
            text += fmt::format("{}, {} from {} to ", last.first, row.state(index), slice.start);
        last = {slice.end(), row.state(index)};
    });
    return text + std::to_string(last.first) + "\n";
}

std::string dumpDerived(const AnalysedTrace& data) {
    std::string text = fmt::format("total {}\n", data.stalls->total);
    for (const Stall& stall : data.stalls->stalls)
        text += fmt::format("stall {} {} {} {} {} {} {}\n", stall.start, stall.duration,
                            stall.label, stall.slice, stall.cause, stall.lane, stall.waitIndex);
    for (const StallGroup& group : data.stalls->groups)
        text += fmt::format("{} {}: {}\n", group.name, group.total, fmt::join(group.members, " "));
    const auto addUnion = [&](const Row& row) {
        text += fmt::format("{} parts {}", row.size(), stretchesOf(row));
    };
    for (LaneId lane = 0; lane < data.trace->lanes.size(); ++lane) {
        const StallMarks::OfLane& marks = data.marks.lanes[lane];
        text +=
            fmt::format("lane {} busy {} stalled {}: {}\n", lane, data.activity->lanes[lane].busy,
                        marks.time, fmt::join(marks.stalls, " "));
        addUnion(marks.covered);
        for (const Row& band : data.activity->lanes[lane].bands) {
            if (data.activity->lanes[lane].busy > 0)
                text += "band " + stretchesOf(band);
        }
        if (data.trace->lanes[lane].kind == LaneKind::Concurrent &&
            !data.activity->lanes[lane].bands.empty())
            data.activity->lanes[lane].bands[0].forEach(
                [&](const Slice& slice, std::size_t) { text += fmt::format("{} ", slice.label); });
    }
    std::for_each(data.marks.groups.begin(), data.marks.groups.end(), addUnion);
    addUnion(data.marks.anywhere);
    return text;
}

/// How far the sums made in advance are from the rows' exact time, as a share of the run. It takes
/// the running total, so that time in the wrong place counts and a blurred edge hardly does.
double errorOfSum(const RowSum& sum, const std::vector<Row>& rows, TimeRange extent) {
    constexpr int kColumns = 6;
    const PixelGrid grid(extent, kColumns);
    Coverage coverage(grid);
    sum.addTo(coverage);
    std::array<double, kMaxStates> drawn{};
    double worst = 0;
    for (int column = 0; column < kColumns; ++column) {
        std::array<double, kMaxStates> exact{};
        for (const Row& row : rows) {
            const auto times = timeInStates(row, {extent.begin, grid.timeAt(column + 1)});
            for (StateId state = 0; state < kMaxStates; ++state)
                exact[state] += static_cast<double>(times[state]) * grid.pixelsPerNano();
        }
        for (StateId state = 0; state < kMaxStates; ++state) {
            drawn[state] += coverage.shares(state)[column];
            worst = std::max(worst, std::abs(drawn[state] - exact[state]));
        }
    }
    return worst / kColumns / static_cast<double>(std::max<std::size_t>(rows.size(), 1));
}

double errorOfSums(const AnalysedTrace& data, const AnalysedTrace& fresh) {
    const Trace& trace = *data.trace;
    std::vector<Row> stacked;
    std::vector<std::vector<Row>> grouped(trace.groups.size());
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const std::vector<Row>& bands = data.activity->lanes[lane].bands;
        if (trace.lanes[lane].kind == LaneKind::Outline || bands.empty())
            continue;
        stacked.insert(stacked.end(), bands.begin(), bands.end());
        grouped[trace.lanes[lane].group].push_back(bands[0]);
    }
    double worst = errorOfSum(data.activity->stack, stacked, trace.extent());
    for (std::size_t group = 0; group < grouped.size(); ++group)
        worst = std::max(worst,
                         errorOfSum(data.activity->groups[group], grouped[group], trace.extent()));
    // Which lanes count as stalled is not public, so that sum is held against the fresh one.
    Coverage stalled(PixelGrid(trace.extent(), 2));
    Coverage expected = stalled;
    data.stalledLanes.addTo(stalled);
    fresh.stalledLanes.addTo(expected);
    for (const std::size_t column : {0, 1})
        worst = std::max<double>(worst,
                                 std::abs(stalled.shares(0)[column] - expected.shares(0)[column]));
    return worst;
}

QByteArrayList linesOf(const std::string& text) {
    return QByteArray::fromStdString(text).split('\n');
}

void checkAnalysis(Trace trace, Nanos threshold, AnalysedPtr& data) {
    const auto shared = std::make_shared<const Trace>(std::move(trace));
    data = analyse(shared, threshold, true, {}, data);
    const AnalysedPtr fresh = analyse(shared, threshold);
    QCOMPARE(linesOf(dumpDerived(*data)), linesOf(dumpDerived(*fresh)));
    const double error = errorOfSums(*data, *fresh);
    QVERIFY2(error < 0.04, qPrintable(QString::number(error)));
}

} // namespace

void GrowthTest::eachSnapshotEqualsAFreshOne_data() {
    QTest::addColumn<std::string>("text");
    QTest::addColumn<Nanos>("threshold");
    QTest::addColumn<int>("pieces");
    const unsigned seeds = qEnvironmentVariableIsSet("STALLVIEW_MANY_SEEDS") ? 2000
                           : kSanitized                                      ? 6
                                                                             : 60;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        const unsigned disorder = std::array{0U, 4U, 40U}[seed % 3];
        QTest::addRow("soup %u", seed)
            << eventSoup(seed, 300, disorder, seed % 2 == 0) << 2 * kMicrosecond << 40;
    }
    const int scale = kSanitized ? 1 : 20;
    QTest::newRow("long soup") << eventSoup(1, 3000 * scale, 4, true) << 2 * kMicrosecond << 4;
    QTest::newRow("workers") << steadyWorkers(1000 * scale) << 60 * kMicrosecond << 5;
    QTest::newRow("training") << chrome::simulateTraining({.ranks = 1, .slowLoader = true})[0]
                              << 30 * kMicrosecond << 20;
    QTest::newRow("cmssw") << simulatedJobLog(200) << 20 * kMillisecond << 30;
}

void GrowthTest::eachSnapshotEqualsAFreshOne() {
    QFETCH(std::string, text);
    QFETCH(Nanos, threshold);
    QFETCH(int, pieces);
    std::mt19937 random(text.size());
    GrowingText growing(text, "input");
    AnalysedPtr data;
    while (!growing.isWhole() && !QTest::currentTestFailed()) {
        const std::size_t piece = random() % 3 == 0 ? 0 : random() % (3 * text.size() / pieces);
        std::optional<Trace> trace = growing.growTo(growing.size() + piece);
        const std::optional<Trace> fresh = GrowingText(text, "input").growTo(growing.size() - 1);
        QCOMPARE(trace.has_value(), fresh.has_value());
        if (!trace)
            continue;
        QCOMPARE(linesOf(dump(*trace)), linesOf(dump(*fresh)));
        QVERIFY(trace->totals == fresh->totals);
        checkAnalysis(std::move(*trace), threshold, data);
    }
    QVERIFY(data);
}

void GrowthTest::filesOfOneTimelineGrowInTurn() {
    for (unsigned seed = 1; seed <= 10; ++seed) {
        std::mt19937 random(seed);
        std::vector<GrowingText> files;
        for (unsigned file = 0; file < 3; ++file)
            files.emplace_back(eventSoup(3 * seed + file, 200, 4, false), std::to_string(file));
        std::vector<std::optional<Trace>> parts(files.size());
        AnalysedPtr data;
        for (int turn = 0; turn < 50 && !QTest::currentTestFailed(); ++turn) {
            const std::size_t file = random() % files.size();
            parts[file] = files[file].growTo(files[file].size() + 300 + random() % 900);
            if (random() % 20 == 0)
                parts[random() % files.size()].reset();
            std::vector<Trace> traces;
            for (const std::optional<Trace>& part : parts) {
                if (part)
                    traces.push_back(*part);
            }
            if (!traces.empty())
                checkAnalysis(mergeTraces(std::move(traces)), 2 * kMicrosecond, data);
        }
        QVERIFY(!data->stalls->stalls.empty());
    }
}

void GrowthTest::anUpdateReachesBackOnlyAsFarAsItsRecords_data() {
    QTest::addColumn<std::string>("text");
    QTest::newRow("workers in an open slice") << steadyWorkers(30'000);
    QTest::newRow("cmssw") << simulatedJobLog(20'000);
}

void GrowthTest::anUpdateReachesBackOnlyAsFarAsItsRecords() {
    QFETCH(std::string, text);
    GrowingText growing(text, "input");
    const auto first = std::make_shared<const Trace>(*growing.growTo(text.size() * 98 / 100));
    const auto next = std::make_shared<const Trace>(*growing.growTo(text.size() * 99 / 100));
    const AnalysedPtr before = analyse(first, first->rule.threshold);
    const AnalysedPtr after = analyse(next, first->rule.threshold, true, {}, before);

    const Nanos recently = first->extent().end - first->extent().length() / 50;
    const TraceChanges changes = changesBetween(*first, *next);
    QVERIFY(changes.waitsFrom() > recently);
    std::size_t shared = 0;
    const auto checkShared = [&](const Row& was, const Row& is) {
        if (was.blocks().size() < 3)
            return;
        QVERIFY(was.blocks()[0] == is.blocks()[0]);
        ++shared;
    };
    for (LaneId lane = 0; lane < first->lanes.size(); ++lane) {
        QVERIFY(changes.lanes[lane].slicesFrom > recently);
        checkShared(first->lanes[lane].waits.stored(), next->lanes[lane].waits.stored());
        for (std::size_t row = 0; row < first->lanes[lane].rows.size(); ++row)
            checkShared(first->lanes[lane].rows[row], next->lanes[lane].rows[row]);
        if (!before->activity->lanes[lane].bands.empty())
            checkShared(before->activity->lanes[lane].bands[0],
                        after->activity->lanes[lane].bands[0]);
    }
    QVERIFY(shared >= 4);
}

QTEST_GUILESS_MAIN(GrowthTest)
#include "growth_test.moc"
