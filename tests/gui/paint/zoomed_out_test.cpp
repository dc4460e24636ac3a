// A wide view is drawn from summaries. Here it is held against a picture made from every slice.
#include "core/analysis/peaks.h"
#include "core/model/block_summary.h"
#include "tests/core/model/random_traces.h"
#include "widgets/paint/raster_canvas.h"
#include "widgets/paint/row_painter.h"
#include "widgets/paint/stack_painter.h"
#include "widgets/paint/stall_painter.h"

#include <QTest>

using namespace stallview;
using namespace stallview::test;

class ZoomedOutTest : public QObject {
    Q_OBJECT

private slots:
    void aFrameEqualsOneDrawnSliceBySlice();
    void aStallsInkFollowsItsShare();
    void peaksKeepWhatMeansHide();
    void aThreadThatWaitsInsideACallIsStackedOnce();
    void eachSortOfWaitOnAThreadIsStackedOnce();
};

namespace {

constexpr int kFrameWidth = 1200;
constexpr int kRowHeight = 4;
constexpr Nanos kRunLength = 1'200'000'000;

/// Stretches of short slices, each of one state and one density, between gaps and lone slices.
TracePtr burstyTrace(std::mt19937_64& random) {
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    for (LaneId lane = 1; lane < 6; ++lane)
        builder.addLane({.name = std::to_string(lane)});
    for (LaneId lane = 0; lane < builder.laneCount(); ++lane) {
        for (Nanos now = 0; now < kRunLength;) {
            const Nanos end = now + static_cast<Nanos>(10'000'000 + random() % 50'000'000);
            const auto label = static_cast<LabelId>(random() % 7);
            const Nanos period =
                std::array<Nanos, 4>{9'000, 10'000, 11'000, kRunLength}[random() % 4];
            const Nanos busy = std::array<Nanos, 4>{1, 2'600, 4'400, 8'000}[random() % 4];
            for (; now < end; now += period)
                builder.addSlice(lane, {now, busy * std::min<Nanos>(period, 11'000) / 10'000, label,
                                        builder.newSliceIds()});
            now = end + 11'000;
        }
    }
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

/// Each column takes the state that has most of it, as strong as all of them fill it.
std::vector<QRgb> bruteForceColumns(const Row& row, const PixelGrid& grid,
                                    const SliceColours& colours, QRgb background) {
    std::vector<std::array<double, kMaxStates>> shares(kFrameWidth);
    row.forEach([&](const Slice& slice, std::size_t index) {
        const double from = grid.x(slice.start);
        const double to = grid.x(slice.end());
        for (double x = std::max(0.0, std::floor(from)); x <= to && x < kFrameWidth; ++x)
            shares[static_cast<std::size_t>(x)][row.state(index)] +=
                std::min(to, x + 1) - std::max(from, x) + 1e-12;
    });
    std::vector<QRgb> columns;
    for (const auto& ofStates : shares) {
        const auto* most = std::max_element(ofStates.begin(), ofStates.end());
        const double total = std::accumulate(ofStates.begin(), ofStates.end(), 0.0);
        columns.push_back(total > 0 ? colours.merged(static_cast<StateId>(most - ofStates.begin()),
                                                     0, static_cast<float>(total))
                                    : background);
    }
    return columns;
}

} // namespace

void ZoomedOutTest::aFrameEqualsOneDrawnSliceBySlice() {
    std::mt19937_64 random(7);
    const AnalysedPtr analysed = analyse(burstyTrace(random), kSecond);
    const std::vector<Lane>& lanes = analysed->trace->lanes;
    const Theme theme = Theme::make(false);
    const QRgb background = theme.background.rgb();
    GlyphCache glyphs(QFont(), 1);
    for (const TimeRange range : {analysed->trace->extent(), TimeRange{123'456'789, 987'654'321}}) {
        const Scene scene{*analysed, theme, PixelGrid(range, kFrameWidth)};
        QVERIFY(lanes[0].rows[0].blocks()[0]->summary()->finestCellWidth() <
                scene.grid.nanosPerPixel());
        QImage frame(kFrameWidth, kRowHeight * static_cast<int>(lanes.size()),
                     QImage::Format_RGB32);
        frame.fill(background);
        RasterCanvas canvas(frame, 1, glyphs);
        RowPainter painter(canvas, scene);
        int different = 0;
        for (int lane = 0; lane < std::ssize(lanes); ++lane) {
            const Row& row = lanes[lane].rows[0];
            painter.paintSlices(row, {lane * kRowHeight, kRowHeight}, nullptr, false);
            const std::vector<QRgb> exact =
                bruteForceColumns(row, scene.grid, painter.colours(), background);
            for (int x = 0; x < kFrameWidth; ++x) {
                const QRgb drawn = frame.pixel(x, lane * kRowHeight);
                if (drawn == exact[x])
                    continue;
                ++different;
                const QByteArray where = QString("lane %1, column %2").arg(lane).arg(x).toUtf8();
                QVERIFY2(drawn != background, where);
                // A summary blurs an edge by up to a pixel.
                QVERIFY2(exact[std::max(x - 1, 0)] != exact[x] ||
                             exact[std::min(x + 1, kFrameWidth - 1)] != exact[x],
                         where);
            }
        }
        qInfo("%d of %d columns differ", different, kFrameWidth * static_cast<int>(lanes.size()));
        QVERIFY(different < kFrameWidth * std::ssize(lanes) / 50);
    }
}

void ZoomedOutTest::aStallsInkFollowsItsShare() {
    // A column is a millisecond. The first 400 are a quarter stalled, and column 900 has one stall.
    TraceBuilder builder = randomBuilder(LaneKind::Nested);
    builder.addSlice(0, {0, kRunLength, 0, builder.newSliceIds()});
    for (Nanos start = 0; start < 400 * kMillisecond; start += 100 * kMicrosecond)
        builder.addWait(0, {start, 25 * kMicrosecond});
    builder.addWait(0, {900'500 * kMicrosecond, kMicrosecond});
    const AnalysedPtr analysed =
        analyse(std::make_shared<const Trace>(std::move(builder).build({})), 1);
    const Theme theme = Theme::make(false);
    const Scene scene{*analysed, theme, PixelGrid({0, kRunLength}, kFrameWidth)};
    QImage frame(kFrameWidth, 2, QImage::Format_RGB32);
    frame.fill(theme.background);
    GlyphCache glyphs(QFont(), 1);
    RasterCanvas canvas(frame, 1, glyphs);
    StallPainter painter(canvas, scene);
    painter.paintRail([](const StallMarks& marks) -> const Row& { return marks.anywhere; }, {0, 1});
    painter.paintOverBand(0, {1, 1});

    const QRgb solid = StallColours::make(theme).solid;
    const double ink = (255.0 - qBlue(frame.pixel(200, 0))) / (255 - qBlue(solid));
    QVERIFY2(ink > 0.2 && ink < 0.45, qPrintable(QString::number(ink)));
    int covered = 0;
    for (int x = 0; x < 400; ++x)
        covered += frame.pixel(x, 1) == solid ? 1 : 0;
    QVERIFY2(std::abs(covered - 100) <= 2, qPrintable(QString::number(covered)));
    QCOMPARE(frame.pixel(900, 0), solid);
    QCOMPARE(frame.pixel(900, 1), solid);
    QCOMPARE(frame.pixel(700, 0), theme.background.rgb());
}

void ZoomedOutTest::peaksKeepWhatMeansHide() {
    TraceBuilder builder("chrome", {{"running"}});
    const GroupId group = builder.addGroup({});
    for (const TimeRange busy : {TimeRange{0, 3000}, {1500, 1502}, {1501, 1503}, {3000, 4000}})
        builder.addSlice(
            builder.addLane({.group = group}),
            {busy.begin, busy.length(), builder.label("a", "", 0), builder.newSliceIds()});
    const Trace trace = std::move(builder).build({});
    QCOMPARE(peakActivity(trace, deriveActivity(trace), PixelGrid({0, 5000}, 5)),
             (std::vector<float>{1, 3, 1, 1, 0}));
}

void ZoomedOutTest::aThreadThatWaitsInsideACallIsStackedOnce() {
    TraceBuilder builder("chrome", {{"running"}});
    const GroupId group = builder.addGroup({});
    const LabelId call = builder.label("call", "", 0);
    for (int thread = 0; thread < 3; ++thread) {
        const LaneId lane = builder.addLane({.group = group});
        builder.addSlice(lane, {0, 4096, call, builder.newSliceIds()});
        if (thread > 0)
            builder.addWait(lane, {1024, 2048, call});
    }
    const AnalysedPtr data =
        analyse(std::make_shared<const Trace>(std::move(builder).build({})), 1);
    const PixelGrid grid({0, 4096}, 8);
    for (const StackSample& sample :
         {StackSample::of(*data, grid), StackSample::quickly(*data, grid)}) {
        QCOMPARE(qRound(sample.work.shares(0)[0]), 3);
        QCOMPARE(qRound(sample.work.shares(0)[4]), 1);
        QCOMPARE(qRound(sample.stalled.shares(0)[4]), 2);
    }
}

void ZoomedOutTest::eachSortOfWaitOnAThreadIsStackedOnce() {
    for (const auto& [lockAt, sleepAt] : {std::pair<Nanos, Nanos>(0, 2048), {2048, 0}}) {
        TraceBuilder builder("chrome",
                             {{"running"}, {.name = "waiting", .role = StateRole::Waiting}});
        const GroupId group = builder.addGroup({});
        const LabelId call = builder.label("call", "", 0);
        builder.addSlice(builder.addLane({.group = group}), {0, 4096, call, builder.newSliceIds()});
        const LaneId lane = builder.addLane({.group = group});
        for (const Nanos start : {0, 2048}) {
            const SliceId id = builder.newSliceIds();
            const bool sleeps = start == sleepAt;
            builder.addSlice(lane,
                             {start, 2048, sleeps ? builder.label("sleep", "", 1) : call, id});
            builder.addWait(lane, {start, sleeps ? 2048 : 1024,
                                   builder.label("call", sleeps ? "wait" : "lock", 1), id});
        }
        const StackSample sample = StackSample::of(
            *analyse(std::make_shared<const Trace>(std::move(builder).build({})), 1),
            PixelGrid({0, 4096}, 8));
        for (const auto& [time, running] :
             {std::pair(lockAt, 1), std::pair(lockAt + 1024, 2), std::pair(sleepAt, 1)}) {
            QCOMPARE(qRound(sample.work.shares(0)[time / 512]), running);
            QCOMPARE(qRound(sample.stalled.shares(0)[time / 512]), 2 - running);
        }
    }
}

QTEST_MAIN(ZoomedOutTest)
#include "zoomed_out_test.moc"
