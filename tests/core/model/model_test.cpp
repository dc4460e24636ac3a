#include "core/analysis/stall_set.h"
#include "core/base/shared_list.h"
#include "core/io/argument_store.h"
#include "core/model/building/merge.h"
#include "core/model/building/slice_merger.h"
#include "core/model/slice_arguments.h"
#include "core/model/slice_directory.h"
#include "tests/core/model/random_traces.h"
#include "tests/support/traces.h"

#include <set>

using namespace stallview;
using namespace stallview::test;

class ModelTest : public QObject {
    Q_OBJECT
private slots:
    void rangeQueriesEqualBruteForce();
    void rangeQueriesCrossBlocks();
    void parentsEqualBruteForce();
    void layoutIgnoresArrivalAndSnapshots();
    void snapshotsShareBlocks();
    void aCopyOfAListKeepsItsItems();
    void blocksKeepExtremeValues();
    void addingManySlicesEqualsAddingEach();
    void thousandsOfOpenSlicesEachGetARow();
    void unfinishedSlicesRunToTheEnd();
    void counterExtremesEqualBruteForce();
    void argumentsSurvivePagesAndMerge();
    void mergingKeepsSlicesAndMovesClocks();
    void thresholdIsRoundAndKeepsTheLongWaits();
};

namespace {

std::set<SliceId> idsTouching(const Trace& trace, TimeRange range) {
    std::set<SliceId> ids;
    for (const Row& row : trace.lanes[0].rows)
        row.forEach(row.touching(range),
                    [&](const Slice& slice, std::size_t) { ids.insert(slice.id); });
    return ids;
}

std::set<SliceId> idsTouching(const std::vector<Slice>& slices, TimeRange range) {
    std::set<SliceId> ids;
    for (const Slice& slice : slices) {
        if (slice.end() >= range.begin && slice.start <= range.end)
            ids.insert(slice.id);
    }
    return ids;
}

} // namespace

void ModelTest::rangeQueriesEqualBruteForce() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        constexpr Nanos kEpoch = 1'712'195'495'519'689'047;
        const std::vector<Slice> slices = randomSlices(random, size, 300, 80);
        const TracePtr trace = traceOf(slices, kind, kEpoch);
        RC_ASSERT(trace->totals.slices == size);
        for (const Row& row : trace->lanes[0].rows) {
            for (std::size_t i = 1; i < row.size(); ++i)
                RC_ASSERT(row.end(i - 1) <= row.start(i));
        }
        for (int query = 0; query < 20; ++query) {
            const Nanos begin = static_cast<Nanos>(random() % 400) - 20;
            const Nanos end = begin + static_cast<Nanos>(random() % 40);
            RC_ASSERT(idsTouching(*trace, {begin + kEpoch, end + kEpoch}) ==
                      idsTouching(slices, {begin, end}));
        }
    }));
}

void ModelTest::rangeQueriesCrossBlocks() {
    std::mt19937_64 random(7);
    const std::vector<Slice> slices = randomSlices(random, 60'000, 1LL << 40, 1LL << 26);
    const TracePtr trace = traceOf(slices, LaneKind::Nested);
    QVERIFY(trace->lanes[0].rows[0].blocks().size() > 3);
    const SliceDirectory directory(*trace, {});
    for (int query = 0; query < 100; ++query) {
        const Slice& chosen = slices[random() % slices.size()];
        const TimeRange range{chosen.end(),
                              chosen.end() + static_cast<Nanos>(random() % (1ULL << 34))};
        QVERIFY(idsTouching(*trace, range) == idsTouching(slices, range));
        QVERIFY(trace->slice(*trace->findSlice(chosen.id)) == chosen);
        QVERIFY(directory.find(chosen.id) == trace->findSlice(chosen.id));
    }
    QVERIFY(!trace->findSlice(60'001));
}

void ModelTest::parentsEqualBruteForce() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        const std::vector<Slice> slices = randomSlices(random, size, 200, 120);
        const TracePtr trace = traceOf(slices, kind);
        for (const SliceRef ref : allSlices(*trace)) {
            const Slice slice = trace->slice(ref);
            const Slice* innermost = nullptr;
            for (const Slice& other : slices) {
                const bool mayEnclose =
                    kind == LaneKind::Nested || trace->labels[other.label].state == Marking;
                if (mayEnclose && comesBefore(other, slice) && other.end() >= slice.end() &&
                    other.end() > slice.start &&
                    (innermost == nullptr || comesBefore(*innermost, other)))
                    innermost = &other;
            }
            const std::optional<SliceRef> parent = trace->parent(ref);
            RC_ASSERT((parent ? trace->slice(*parent).id : 0) ==
                      (innermost != nullptr ? innermost->id : 0));
            RC_ASSERT(trace->row(ref).nesting(ref.index).depth ==
                      (parent ? trace->row(*parent).nesting(parent->index).depth + 1 : 0));
        }
    }));
}

void ModelTest::layoutIgnoresArrivalAndSnapshots() {
    const auto inPieces = [](std::vector<Slice> slices, LaneKind kind, std::mt19937_64& random,
                             std::size_t pieces) {
        // By their ends, as writers emit them, or in no order at all.
        std::shuffle(slices.begin(), slices.end(), random);
        if (random() % 2 == 0)
            std::stable_sort(slices.begin(), slices.end(),
                             [](const Slice& a, const Slice& b) { return a.end() < b.end(); });
        TraceBuilder builder = randomBuilder(kind);
        for (const Slice& slice : slices) {
            builder.addSlice(0, slice);
            if (random() % (slices.size() / pieces + 1) == 0)
                builder.layOut({});
        }
        return dump(std::move(builder).build({}));
    };
    QVERIFY(holdsForRandom([&](std::mt19937_64& random, std::size_t size, LaneKind kind) {
        const std::vector<Slice> slices = randomSlices(random, size, 300, 100);
        RC_ASSERT(inPieces(slices, kind, random, 20) == dump(*traceOf(slices, kind)));
    }));
    std::mt19937_64 random(3);
    const std::vector<Slice> many = randomSlices(random, 50'000, 5'000'000, 400);
    for (int round = 0; round < 3; ++round)
        QVERIFY(inPieces(many, LaneKind::Nested, random, 5) ==
                dump(*traceOf(many, LaneKind::Nested)));
}

void ModelTest::snapshotsShareBlocks() {
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    const auto append = [&builder](Nanos from, Nanos to) {
        for (Nanos time = from; time < to; ++time)
            builder.addSlice(0, {time, 1, 0, builder.newSliceIds()});
        builder.layOut({});
        return TraceBuilder(builder).build({});
    };
    const Trace first = append(0, 20'000);
    const Trace second = append(20'000, 21'000);
    QCOMPARE(first.lanes[0].sliceCount(), 20'000U);
    QCOMPARE(second.lanes[0].sliceCount(), 21'000U);
    QVERIFY(first.lanes[0].rows[0].blocks()[1] == second.lanes[0].rows[0].blocks()[1]);
}

void ModelTest::aCopyOfAListKeepsItsItems() {
    SharedList<int, 4> list;
    for (int item = 0; item < 10; ++item)
        list.append(item);
    const SharedList<int, 4> copy = list;
    QCOMPARE(&copy[5], &list[5]);
    list.replace(5, -5);
    list.replace(9, -9);
    list.append(10);
    QCOMPARE(copy.size(), 10U);
    QCOMPARE(list.size(), 11U);
    for (int item = 0; item < 10; ++item) {
        QCOMPARE(copy[item], item);
        QCOMPARE(list[item], item == 5 || item == 9 ? -item : item);
    }
}

void ModelTest::blocksKeepExtremeValues() {
    const std::vector<Slice> slices = {{-kTimeLimit, 1, UINT32_MAX, 0x80000000, 7, 0},
                                       {0, kTimeLimit, 0, 0x7FFFFFFF, 7, 0},
                                       {kTimeLimit, 0, 0x80000000, 0x80000001, 7, UINT32_MAX}};
    const std::vector<StateId> states = {3, 3, 0};
    const std::vector<Nesting> nestings = {{0, 70'000}, {300, 1}, {1, 0}};
    const Row row({std::make_shared<const Block>(slices, states, nestings)});
    row.forEach([&](const Slice& slice, std::size_t index) {
        QVERIFY(slice == slices[index] && row.at(index) == slice);
        QVERIFY(row.state(index) == states[index] && row.nesting(index) == nestings[index]);
    });
    QVERIFY(row.blocks()[0]->mayHold(0x7FFFFFFF) && !row.blocks()[0]->mayHold(0x80000002));
}

void ModelTest::addingManySlicesEqualsAddingEach() {
    std::vector<Slice> slices;
    for (SliceId id = 1; id <= 3 * Block::kCapacity; ++id)
        slices.push_back({Nanos{id} * 10 - id % 7 * 30, id % 50, 0, id});
    const auto built = [&](const auto& add) {
        TraceBuilder builder("test", {{"running"}});
        builder.label("a", "", 0);
        builder.newSliceIds(slices.size());
        add(builder, builder.addLane({.group = builder.addGroup({"group"})}));
        return dump(std::move(builder).build({}));
    };
    QVERIFY(built([&](TraceBuilder& builder, LaneId lane) {
                builder.addSlices(lane, std::span(slices).first(5));
                builder.addSlices(lane, std::span(slices).subspan(5));
            }) == built([&](TraceBuilder& builder, LaneId lane) {
                for (const Slice& slice : slices)
                    builder.addSlice(lane, slice);
            }));
}

void ModelTest::thousandsOfOpenSlicesEachGetARow() {
    std::vector<Slice> slices;
    for (SliceId id = 1; id <= 6000; ++id)
        slices.push_back({id, 3000, 0, id});
    const TracePtr trace = traceOf(slices, LaneKind::Nested);
    QCOMPARE(trace->lanes[0].rows.size(), 3000U);
    QCOMPARE(trace->findSlice(3700)->row, 699U);
}

void ModelTest::unfinishedSlicesRunToTheEnd() {
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    builder.addUnfinished(0, {10, 0, 0, builder.newSliceIds()});
    builder.addSlice(0, {20, 30, 1, builder.newSliceIds()});
    const Trace trace = std::move(builder).build({});
    QVERIFY(trace.totals ==
            (Totals{.slices = 1, .unfinished = 1, .duration = 30, .extent = TimeRange{10, 50}}));
    const Slice open = trace.slice(*trace.findSlice(1));
    QCOMPARE(open.end(), 50);
    QVERIFY(trace.isUnfinished(open.label));
    QVERIFY(trace.parent(*trace.findSlice(2)) == trace.findSlice(1));
}

void ModelTest::counterExtremesEqualBruteForce() {
    QVERIFY(holdsForRandom([](std::mt19937_64& random, std::size_t size, LaneKind) {
        std::vector<CounterPoint> points;
        for (std::size_t i = 0; i < size * 5; ++i)
            points.push_back(
                {static_cast<Nanos>(i), static_cast<double>(random() % 100'000) - 500});
        const CounterSeries series(points);
        const std::size_t first = random() % points.size();
        const std::size_t last = first + 1 + random() % (points.size() - first);
        const auto [low, high] =
            std::minmax_element(&points[first], points.data() + last,
                                [](CounterPoint a, CounterPoint b) { return a.value < b.value; });
        const ValueRange found = series.extremes({first, last});
        RC_ASSERT(found.low == low->value && found.high == high->value);
    }));
}

void ModelTest::argumentsSurvivePagesAndMerge() {
    const auto object = [](int number) { return "{\"n\":" + std::to_string(number) + "}"; };
    auto store = std::make_shared<ArgumentStore>();
    ArgumentStore chunk;
    const ArgumentRef begin = store->add("{\"a\":1,\"b\":{\"a\":\"},\\\"\"},\"c\":[1,2]}");
    for (int number = 1; number <= 30'000; ++number) {
        chunk.add(object(number));
        if (number % 40 == 0 && number < 24'000)
            chunk.seal();
    }
    const ArgumentRef base = store->append(chunk);
    const ArgumentRef end = store->add("{ \"a\" : 2 }");
    const auto reader = store->reader();
    for (const int number : {30'000, 1, 7'000, 29'999})
        QCOMPARE(reader->json(base + number), object(number));

    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    builder.source().arguments = store;
    const Trace trace = std::move(builder).build({});
    QCOMPARE(SliceArguments(trace).json(0, {.arguments = begin, .endArguments = end}),
             "{\"b\":{\"a\":\"},\\\"\"},\"c\":[1,2],\"a\":2}");
}

void ModelTest::mergingKeepsSlicesAndMovesClocks() {
    std::vector<Trace> traces;
    for (const char* node : {"rank 0", "rank 1"}) {
        TraceBuilder builder = randomBuilder(LaneKind::Nested);
        builder.source().node = node;
        const LabelId label = builder.label(node, "kind", Working);
        builder.addSlice(0, {100, 50, label, builder.newSliceIds()});
        builder.addWait(0, {40, 60, label, 1, 1});
        traces.push_back(std::move(builder).build({}));
    }
    Trace merged = mergeTraces(std::move(traces));
    setClockOffset(merged, 1, 5000);
    setClockOffset(merged, 1, 1000);
    QCOMPARE(merged.lanePath(1), "rank 1 · group / lane");
    QVERIFY(merged.extent() == (TimeRange{100, 1150}));
    const Slice second = merged.slice(*merged.findSlice(2));
    QCOMPARE(merged.name(second.label), "rank 1");
    QVERIFY(merged.lanes[1].waits.at(0) == (Wait{1040, 60, second.label, 2, 2}));
}

void ModelTest::thresholdIsRoundAndKeepsTheLongWaits() {
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    for (Nanos i = 0; i < 5000; ++i)
        builder.addWait(0, {i * kSecond, i % 100 == 0 ? 7 * kMillisecond + i : 900 + i % 300, 0});
    Trace trace = std::move(builder).build({});
    QCOMPARE(trace.rule.threshold, 5 * kMillisecond);
    QCOMPARE(findStalls(trace, trace.rule.threshold).stalls.size(), 50U);
    QCOMPARE(findStalls(trace, 7 * kMillisecond).stalls.size(), 50U);
    trace.rule.inclusive = false;
    QCOMPARE(findStalls(trace, 7 * kMillisecond).stalls.size(), 49U);
}

QTEST_GUILESS_MAIN(ModelTest)
#include "model_test.moc"
