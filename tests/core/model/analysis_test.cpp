#include "core/analysis/dependencies.h"
#include "core/analysis/drawing/analysed_trace.h"
#include "core/analysis/range_statistics.h"
#include "core/analysis/search.h"
#include "core/analysis/slice_relations.h"
#include "core/diagnosis/causes.h"
#include "core/model/building/slice_merger.h"
#include "tests/core/model/random_traces.h"
#include "tests/support/traces.h"

#include <map>
#include <numeric>

using namespace stallview;
using namespace stallview::test;

class AnalysisTest : public QObject {
    Q_OBJECT
private slots:
    void summariesEqualBruteForce();
    void aLoneShortSliceShowsAtAnyZoom();
    void activityEqualsBruteForce();
    void stackSumsEqualBruteForce();
    void statisticsEqualBruteForce();
    void searchStepsThroughEveryHitInOrder();
    void overlappingStallsCountOnce();
    void criticalPathFollowsWhatCameLast();
};

namespace {

/// The share of each column that the rows spend in `state`, from every slice.
std::vector<double> exactShares(std::span<const Row> rows, StateId state, const PixelGrid& grid) {
    std::vector<double> shares(grid.width());
    for (const Row& row : rows) {
        row.forEach([&](const Slice& slice, std::size_t index) {
            const double from = grid.clampedX(slice.start);
            const double to = grid.clampedX(slice.end());
            for (auto x = static_cast<int>(from); row.state(index) == state && x < to; ++x)
                shares[x] += std::min(to, x + 1.0) - std::max<double>(from, x);
        });
    }
    return shares;
}

/// Whether all the time is there, and none of it more than a column from its place.
bool withinAColumn(std::span<const float> got, const std::vector<double>& exact, double rows) {
    double gotSoFar = 0;
    double exactSoFar = 0;
    for (std::size_t x = 0; x + 1 < exact.size(); ++x) {
        gotSoFar += got[x];
        exactSoFar += exact[x];
        // A cell that straddles the view's left edge brings in or takes out up to a column.
        const double slack = rows * (1e-4 * static_cast<double>(x + 1) + 1);
        if (gotSoFar < exactSoFar - exact[x] - slack ||
            gotSoFar > exactSoFar + exact[x + 1] + slack || got[x] > rows * 1.001)
            return false;
    }
    return true;
}

std::optional<StateId> stateAt(const std::vector<Row>& bands, std::size_t band, Nanos time) {
    if (band >= bands.size())
        return {};
    const std::size_t index = bands[band].firstEndingAfter(time);
    return index < bands[band].size() && bands[band].start(index) <= time
               ? std::optional(bands[band].state(index))
               : std::nullopt;
}

class HalfExplainer final : public Explainer {
public:
    Explanation explain(const Stall& stall, Detail /*detail*/) const override {
        return {
            {{{stall.start, stall.start + stall.duration / 2}, "lock", "owner", Evidence::Proven}}};
    }
};

} // namespace

void AnalysisTest::summariesEqualBruteForce() {
    std::mt19937_64 random(11);
    std::vector<Slice> slices = randomSlices(random, 40'000, 1LL << 32, 1LL << 16);
    for (Slice& slice : slices)
        slice.duration = slice.id % 4000 == 0 ? 1LL << 25 : slice.duration;
    const TracePtr trace = traceOf(slices, LaneKind::Concurrent);
    const std::span<const Row> row(trace->lanes[0].rows.data(), 1);
    QVERIFY(row[0].blocks().size() > 2);

    // Where columns are whole cells, the summary is exact up to its 16 bits.
    const Nanos first = row[0].start(0);
    const PixelGrid aligned({first, first + (1LL << 29)}, 128);
    QVERIFY(row[0].blocks()[0]->extent().end > aligned.range().end);
    Coverage coverage(aligned);
    coverage.add(row[0]);
    for (const StateId state : {Working, Reading, Marking}) {
        const std::vector<double> exact = exactShares(row, state, aligned);
        for (std::size_t x = 0; x < exact.size(); ++x)
            QVERIFY(std::abs(coverage.shares(state)[x] - exact[x]) < 1e-4);
    }

    for (int view = 0; view < 60; ++view) {
        const auto length = static_cast<Nanos>(
            std::ldexp(1 + static_cast<double>(random() % 100) / 100, 20 + view % 14));
        const Nanos begin = static_cast<Nanos>(random() % (1ULL << 32)) - length / 2;
        const PixelGrid grid({begin, begin + length}, 700);
        Coverage any(grid);
        any.add(row[0]);
        QVERIFY(withinAColumn(any.shares(Working), exactShares(row, Working, grid), 1));
        any.clear();
        any.add(row[0], Coverage::WideSlices);
        std::size_t wide = 0;
        row[0].forEach([&](const Slice& slice, std::size_t) {
            wide +=
                grid.range().overlap(slice.range()) > 0 &&
                static_cast<double>(slice.duration) * grid.pixelsPerNano() >= Coverage::kWidePixels;
        });
        QCOMPARE(any.wideSlices().size(), wide);
    }
}

void AnalysisTest::aLoneShortSliceShowsAtAnyZoom() {
    std::vector<Slice> slices;
    for (SliceId id = 1; id <= 30'000; ++id)
        slices.push_back(
            {id * kSecond, id == 12'345 ? 1 : kSecond / 2, id == 12'345 ? 3U : 0U, id});
    const TracePtr trace = traceOf(slices, LaneKind::Nested);
    for (const int width : {3, 100, 1920, 50'000}) {
        Coverage coverage(PixelGrid(trace->extent(), width));
        coverage.add(trace->lanes[0].rows[0]);
        const std::span<const float> shares = coverage.shares(Reading);
        const auto column =
            std::find_if(shares.begin(), shares.end(), [](float share) { return share > 0; }) -
            shares.begin();
        QVERIFY(column < width);
        QVERIFY(std::abs(static_cast<double>(column) - coverage.grid().x(12'345 * kSecond)) <= 2);
    }
}

void AnalysisTest::activityEqualsBruteForce() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        std::vector<Slice> slices = randomSlices(random, size / 3 + 1, 150, 60);
        const TracePtr trace = traceOf(slices, kind);
        const Activity activity = deriveActivity(*trace, {{*trace->strings.find("2")}});
        const std::vector<Row>& bands = activity.lanes[0].bands;
        std::sort(slices.begin(), slices.end(), comesBefore);
        for (Nanos time = 0; time < 220; ++time) {
            std::vector<StateId> open;
            for (const Slice& slice : slices) {
                const StateId state =
                    slice.label == 2 ? StateId{StalledName} : trace->labels[slice.label].state;
                if (slice.range().contains(time) && state != Marking &&
                    (kind == LaneKind::Nested || state != Blocked))
                    open.push_back(state);
            }
            std::vector<StateId> expected;
            if (kind == LaneKind::Nested && !open.empty() && open.back() != Blocked)
                expected = {open.back()};
            for (const StateId state : {Reading, StalledName, Working, Away}) {
                for (auto n = std::count(open.begin(), open.end(), state);
                     kind == LaneKind::Concurrent && n > 0; --n)
                    expected.push_back(expected.empty() || state == Away ? state : StateId{Beside});
            }
            for (std::size_t band = 0; band <= expected.size(); ++band)
                RC_ASSERT(stateAt(bands, band, time).value_or(99) ==
                          (band < expected.size() ? expected[band] : 99));
        }
    }));
}

void AnalysisTest::stackSumsEqualBruteForce() {
    std::mt19937_64 random(5);
    const TracePtr trace =
        traceOf(randomSlices(random, 30'000, 1'000'000, 150'000), LaneKind::Concurrent);
    const std::vector<Row>& rows = trace->lanes[0].rows;
    const RowSum sum(rows, trace->extent(), 4096, {});
    QVERIFY(rows.size() > 256);
    for (const Nanos length : {trace->extent().length(), Nanos{300'000}, Nanos{5'000}}) {
        const PixelGrid grid({100'000, 100'000 + length}, 500);
        QCOMPARE(sum.isQuick(grid), length > 5'000);
        Coverage coverage(grid);
        sum.addTo(coverage);
        const std::vector<double> exact = exactShares(rows, Working, grid);
        for (std::size_t x = 0; x < exact.size(); ++x)
            QVERIFY2(std::abs(coverage.shares(Working)[x] - exact[x]) < (length > 5'000 ? 2 : 0.01),
                     qPrintable(QString("%1 at %2").arg(length).arg(x)));
    }
}

void AnalysisTest::statisticsEqualBruteForce() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        const TracePtr trace = traceOf(randomSlices(random, size, 200, 100), kind);
        const auto begin = static_cast<Nanos>(random() % 150);
        const TimeRange range{begin, begin + static_cast<Nanos>(random() % 200)};
        const std::vector<SliceRef> refs = allSlices(*trace);
        std::map<StringId, std::vector<Nanos>> durations;
        std::map<StringId, Nanos> self;
        for (const SliceRef ref : refs) {
            const Slice slice = trace->slice(ref);
            std::vector<TimeRange> children;
            for (const SliceRef other : refs) {
                if (trace->parent(other) == ref)
                    children.push_back(trace->slice(other).range());
            }
            Nanos alone = 0;
            for (Nanos time = slice.start; time < slice.end(); ++time) {
                const bool covered =
                    std::any_of(children.begin(), children.end(),
                                [time](TimeRange child) { return child.contains(time); });
                alone += covered ? 0 : 1;
                self[trace->labels[slice.label].name] += !covered && range.contains(time) ? 1 : 0;
            }
            RC_ASSERT(selfTime(*trace, ref) == alone);
            if (countsIn(range, slice.range()))
                durations[trace->labels[slice.label].name].push_back(range.overlap(slice.range()));
        }
        const RangeStatistics statistics = rangeStatistics(*trace, range);
        RC_ASSERT(statistics.names.size() == durations.size());
        for (const NameStatistics& entry : statistics.names) {
            std::vector<Nanos>& values = durations[entry.name];
            std::sort(values.begin(), values.end());
            RC_ASSERT(entry.count == values.size() && entry.longest == values.back() &&
                      entry.self == self[entry.name]);
            RC_ASSERT(entry.total == std::accumulate(values.begin(), values.end(), Nanos{0}));
            RC_ASSERT(entry.median ==
                      (values[(values.size() - 1) / 2] + values[values.size() / 2] + 1) / 2);
            RC_ASSERT(entry.p99 >= values[(values.size() - 1) * 99 / 100] &&
                      entry.p99 <= values.back());
        }
        for (const DurationBin& bin : statistics.histogram) {
            const SearchHits hits(trace, {.within = range, .durations = bin.durations}, {});
            RC_ASSERT(hits.count() == bin.count);
        }
    }));
}

void AnalysisTest::searchStepsThroughEveryHitInOrder() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        const TracePtr trace = traceOf(randomSlices(random, size * 2, 150, 10), kind);
        std::vector<SliceRef> expected = allSlices(*trace);
        std::erase_if(expected, [&](SliceRef ref) { return trace->slice(ref).label > 1; });
        std::stable_sort(expected.begin(), expected.end(), [&](SliceRef a, SliceRef b) {
            return trace->slice(a).start < trace->slice(b).start;
        });
        const SearchHits hits(trace, {"^[01]$", SearchQuery::Match::Regex}, {});
        RC_ASSERT(hits.count() == expected.size());
        RC_ASSERT(hits.firstFrom(-1) ==
                  (expected.empty() ? std::nullopt : std::optional(expected[0])));
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const SliceRef next = expected[(i + 1) % expected.size()];
            RC_ASSERT(hits.numberOf(expected[i]).value_or(0) == i + 1);
            RC_ASSERT(hits.step(expected[i], true) == next &&
                      hits.step(next, false) == expected[i]);
        }
    }));
    const TracePtr trace = traceOf({}, LaneKind::Nested);
    QVERIFY(errorOf([&] {
                SearchHits(trace, {"(", SearchQuery::Match::Regex}, {});
            }).starts_with("bad regular expression"));
}

void AnalysisTest::overlappingStallsCountOnce() {
    TraceBuilder builder = randomBuilder(LaneKind::Concurrent);
    builder.addWait(0, {0, 100, 0});
    builder.addWait(0, {60, 100, 1});
    builder.addWait(0, {70, 10, 1});
    const AnalysedPtr analysed =
        analyse(std::make_shared<const Trace>(std::move(builder).build({})), 1);
    QCOMPARE(analysed->stalls->total, 210);
    QCOMPARE(analysed->marks.lanes[0].time, 160);
    QCOMPARE(longestStallIn(*analysed->stalls, analysed->marks.lanes[0], {120, 130}).value_or(9),
             1U);

    const HalfExplainer explainer;
    const CauseTotals totals = totalCauses(*analysed->stalls, &explainer);
    QCOMPARE(totals.stalled, 160);
    QCOMPARE(totals.causes.size(), 2U);
    QCOMPARE(totals.causes[0].kind, kUnexplained);
    QCOMPARE(totals.causes[0].total, 100);
    QCOMPARE(totals.causes[1].proven, 60);
    QCOMPARE(totalCauses(*analysed->stalls, &explainer, {40, 105}).stalled, 65);
}

void AnalysisTest::criticalPathFollowsWhatCameLast() {
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    const LaneId device = builder.addLane({.name = "device"});
    builder.newSliceIds(6);
    builder.addSlice(0, {0, 10, 0, 1});
    builder.addSlice(0, {10, 80, 0, 2});
    builder.addSlice(0, {90, 5, 0, 3});
    builder.addSlice(device, {12, 8, 0, 4});
    builder.addSlice(device, {100, 50, 0, 5});
    builder.addSlice(device, {150, 10, 0, 6});
    builder.source().flows = [] { return std::vector<Flow>{{1, 4}, {3, 5}, {3, 6}, {6, 5}}; };
    const auto trace = std::make_shared<const Trace>(std::move(builder).build({}));
    std::vector<SliceId> ids;
    for (const Dependencies::Step& step :
         Dependencies(trace, {}).criticalPath(*trace->findSlice(6), 100))
        ids.push_back(trace->slice(step.slice).id);
    QVERIFY(ids == (std::vector<SliceId>{1, 2, 3, 5, 6}));
}

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
