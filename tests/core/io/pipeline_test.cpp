#include "core/base/error.h"
#include "core/io/line_chunker.h"
#include "core/io/pipeline.h"
#include "tests/support/traces.h"

#include <QTest>
#include <atomic>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

using namespace stallview;

class PipelineTest : public QObject {
    Q_OBJECT

private slots:
    void consumesInOrderOnTheJobsThreads();
    void runsItsStagesSideBySide();
    void consumesWhatCameBeforeAFailure();
    void stopsWhenCancelled();
    void chunksHoldWholeLines();
    void aHalfWrittenLineWaits();
    void refusesAnEndlessLine();
};

namespace {

/// Passes the numbers below `count` through the stages; `hook` sees each on its way.
struct NumberPipeline {
    int count = 0;
    std::function<void(char stage, int number)> hook;
    std::vector<int> consumed;

    void run(const Job& job) {
        std::vector<int> held(pipelineSlots(job));
        int next = 0;
        runPipeline(job, {.fill =
                              [&](std::size_t slot) {
                                  hook('f', next);
                                  held.at(slot) = next;
                                  return next++ < count;
                              },
                          .parse = [&](std::size_t slot) { hook('p', held.at(slot)); },
                          .consume =
                              [&](std::size_t slot) {
                                  hook('c', held.at(slot));
                                  consumed.push_back(held.at(slot));
                              }});
    }
};

std::vector<int> numbersBelow(int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

} // namespace

void PipelineTest::consumesInOrderOnTheJobsThreads() {
    for (const unsigned threads : {1U, 2U, 3U, 8U}) {
        for (const int count : {0, 1, 2, 500}) {
            std::mutex mutex;
            std::set<std::thread::id> seen;
            NumberPipeline pipeline{count, [&](char stage, int number) {
                                        if (stage == 'p' && number % 7 == 0)
                                            std::this_thread::sleep_for(
                                                std::chrono::microseconds(100));
                                        const std::scoped_lock lock(mutex);
                                        seen.insert(std::this_thread::get_id());
                                    }};
            pipeline.run({.threads = threads});
            QCOMPARE(pipeline.consumed, numbersBelow(count));
            QVERIFY(seen.size() <= threads);
        }
    }
}

void PipelineTest::runsItsStagesSideBySide() {
    // These four calls each wait for the other three.
    const std::set<std::pair<char, int>> meeting = {{'c', 0}, {'p', 1}, {'p', 2}, {'f', 3}};
    std::atomic<std::size_t> arrived = 0;
    std::atomic<bool> gaveUp = false;
    const auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    NumberPipeline pipeline{10, [&](char stage, int number) {
                                if (!meeting.contains({stage, number}))
                                    return;
                                for (++arrived; arrived < meeting.size() && !gaveUp;) {
                                    std::this_thread::sleep_for(std::chrono::milliseconds(1));
                                    gaveUp = std::chrono::steady_clock::now() > patience;
                                }
                            }};
    pipeline.run({.threads = 4});
    QVERIFY(!gaveUp);
}

void PipelineTest::consumesWhatCameBeforeAFailure() {
    for (const unsigned threads : {1U, 4U}) {
        for (const char failing : {'f', 'p', 'c'}) {
            NumberPipeline pipeline{100, [&](char stage, int number) {
                                        if (stage == failing && number >= 40)
                                            throw Error("at " + std::to_string(number));
                                    }};
            QCOMPARE(test::errorOf([&] { pipeline.run({.threads = threads}); }), "at 40");
            QCOMPARE(pipeline.consumed, numbersBelow(40));
        }
    }
}

void PipelineTest::stopsWhenCancelled() {
    std::stop_source stop;
    NumberPipeline pipeline{1'000'000, [&](char stage, int number) {
                                if (stage == 'c' && number == 20)
                                    stop.request_stop();
                            }};
    QVERIFY_THROWS_EXCEPTION(Cancelled, pipeline.run({.stop = stop.get_token(), .threads = 3}));
    QCOMPARE(pipeline.consumed, numbersBelow(21));
}

void PipelineTest::chunksHoldWholeLines() {
    const std::string lines = "one\r\n\n" + std::string(300, 'x') + "\ntwo\n";
    for (const std::size_t size : {1, 2, 5, 64, 4096}) {
        MemorySource source(lines + "rest");
        LineChunker chunker(size);
        std::string all;
        for (std::string chunk; chunker.next(source, chunk); all += chunk)
            QVERIFY(chunk.ends_with('\n'));
        QCOMPARE(all, lines);
        QCOMPARE(chunker.unterminated(), "rest");
    }
}

void PipelineTest::aHalfWrittenLineWaits() {
    MemorySource source("fir");
    LineChunker chunker(100);
    std::string chunk;
    QVERIFY(!chunker.next(source, chunk));
    source.append("st\nsec");
    QVERIFY(chunker.next(source, chunk));
    QCOMPARE(chunk, "first\n");
    QCOMPARE(chunker.unterminated(), "sec");
}

void PipelineTest::refusesAnEndlessLine() {
    MemorySource source("ok\n" + std::string(kMaxRecordBytes + 1, 'x') + "\n");
    LineChunker chunker(1 << 20);
    std::string chunk;
    QVERIFY(chunker.next(source, chunk));
    QCOMPARE(test::errorOf([&] { chunker.next(source, chunk); }),
             "the line at byte 3 is longer than the limit of 64 MiB");
}

QTEST_GUILESS_MAIN(PipelineTest)
#include "pipeline_test.moc"
