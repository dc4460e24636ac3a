#include "core/io/byte_source.h"
#include "tests/core/threads/thread_answers.h"

#include <random>

using namespace stallview;
using namespace stallview::test;

namespace {

std::string sentenceOf(const TracePtr& trace, std::size_t stall) {
    return explainerOf(trace, {})
        ->explain(findStalls(*trace, 1).stalls.at(stall), Explainer::Detail::Full)
        .sentence;
}

/// A call of `save`, which runs `store` under a lock from `acquired` on, as VizTracer writes it.
std::string lockedCall(int tid, long start, long acquired, long released) {
    return inCategory("fee", "store (a.py:9)", tid, acquired, released - acquired) +
           inCategory("fee", "_thread.lock.__exit__", tid, released, 1) +
           inCategory("fee", "save (a.py:3)", tid, start, released + 2 - start);
}

/// The main thread stays in `caller` while a helper thread runs a collective.
std::string helpedCollective(const std::string& category, const std::string& caller, long at) {
    return inCategory(category, caller, 1, at, 1020) +
           inCategory("user_annotation", "gloo:all_reduce", 2, at + 10, 1000);
}

} // namespace

class ThreadWaitsTest : public QObject {
    Q_OBJECT

private slots:
    void findsGapsAndWaitingSlices();
    void untracedTimeIsNoStall();
    void theThresholdKeepsALargeCauseWhole();
    void knowsEachProducersWaits_data();
    void knowsEachProducersWaits();
    void helperThreadsHaveNoStalls();
    void blamesTheLastRankToNegotiate();
    void derivesTheWaitForALock();
    void derivesTheWaitForAHelpersCollective();
    void derivedWaitsAreTheSameInAGrowingFile();
    void blamesWorkThatEndsWithAGapButNotChance();
};

void ThreadWaitsTest::findsGapsAndWaitingSlices() {
    const std::string text = complete("a", 1, 0, 10) + complete("overlap", 1, 5, 10) +
                             complete("b", 1, 12, 1) + complete("c", 1, 30, 20) +
                             complete("WAIT_FOR_DATA", 1, 32, 10) +
                             complete("WAIT_FOR_DATA", 1, 33, 5) + complete("d", 1, 70, 1) +
                             complete("make", 2, 40, 25) + phased('s', "f", 2, 60, "'id':1") +
                             phased('f', "f", 1, 66, "'id':1") + complete("x", 3, 0, 1) +
                             complete("x", 3, 50, 1) + threadName(3, "Critical Path");
    COMPARE_TEXT(waitsOf(readChrome(text)), "idle:c 15+15; wait:WAIT_FOR_DATA 32+10; flow:d 50+20");
    COMPARE_TEXT(waitsOf(readChrome(text, {.waitNames = {{"m*k*"}}})),
                 "idle:c 15+15; flow:d 50+20; wait:make 40+25");
    QVERIFY(
        sentenceOf(traceOfFiles({text}), 2)
            .ends_with("needed “make” on Process 1 / Thread 2, which ended 15 µs into that time."));
}

void ThreadWaitsTest::untracedTimeIsNoStall() {
    const std::string alone = complete("a", 1, 0, 10) + complete("b", 1, 500, 10);
    COMPARE_TEXT(waitsOf(readChrome(alone)), "");
    const std::string other = complete("c", 2, 0, 510);
    COMPARE_TEXT(waitsOf(readChrome(alone + other)), "idle:b 10+490");
    // Between two calls of MPI a rank computes, and between two tasks an event loop has no events.
    COMPARE_TEXT(waitsOf(readChrome(alone + other + complete("MPI_Recv", 1, 600, 5))),
                 "wait:MPI_Recv 600+5");
    COMPARE_TEXT(waitsOf(readChrome(alone + other + complete("RunTask", 1, 600, 5))), "");
}

void ThreadWaitsTest::theThresholdKeepsALargeCauseWhole() {
    // The waits from 200 µs on have 83% of the time, and those just under have the rest.
    std::string text;
    for (long i = 0; i < 400; ++i)
        text += complete("MPI_Recv", 1, 100'000 * i, i < 10 ? 25'000 : i < 50 ? 210 : 150);
    QCOMPARE(readChrome(text).rule.threshold, 100 * kMicrosecond);
}

void ThreadWaitsTest::knowsEachProducersWaits_data() {
    QTest::addColumn<QString>("category");
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("kind");
    const char* rows[][3] = {
        {"FEE", "_thread.RLock.acquire", "lock"},
        {"fee", "Queue.get (/usr/lib/python3.11/queue.py:154)", "starved"},
        {"fee", "Queue.put (/usr/lib/python3.11/queue.py:122)", "queue full"},
        {"fee", "Thread.join (/usr/lib/python3.11/threading.py:1087)", "join"},
        {"fee", "time.sleep", "sleep"},
        {"fee", "Cache.get (/home/a/my_queue.py:7)", ""},
        {"fee", "str.join", ""},
        {"python_function", "queue.py(154): get", "starved"},
        {"python_function", "<built-in method acquire of _thread.lock object at 0x7f00>", "lock"},
        {"user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", "input"},
        {"", "$time sleep", "sleep"},
        {"worker_idle", "worker_idle", "starved"},
        {"ray.get", "ray.get", "join"},
        {"POSIX", "pread64", "file access"},
        {"POSIX", "fork", ""},
        {"MPI", "MPI_Allreduce", "communication"},
        {"", "MPI_Waitall", "communication"},
        {"", "MPI_Isend", ""},
    };
    for (const auto& row : rows)
        QTest::newRow(row[1]) << row[0] << row[1] << row[2];
}

void ThreadWaitsTest::knowsEachProducersWaits() {
    QFETCH(QString, category);
    QFETCH(QString, name);
    QFETCH(QString, kind);
    COMPARE_TEXT(
        topCause(traceOfFiles({inCategory(category.toStdString(), name.toStdString(), 1, 5, 100)})),
        kind.isEmpty() ? "none" : (kind + ":" + name).toStdString());
}

void ThreadWaitsTest::helperThreadsHaveNoStalls() {
    const std::string busy = complete("a", 1, 0, 600) + complete("b", 2, 0, 600);
    for (const char* category :
         {"gc notification", "node,node.threadpoolwork,node.threadpoolwork.sync"})
        COMPARE_TEXT(waitsOf(readChrome(busy + inCategory(category, "x", 3, 0, 5) +
                                        inCategory(category, "x", 3, 500, 5))),
                     "");
    const std::string gaps = busy + complete("x", 3, 0, 5) + complete("x", 3, 500, 5);
    COMPARE_TEXT(waitsOf(readChrome(gaps + threadName(3, "ThreadPoolForegroundWorker"))), "");
    COMPARE_TEXT(waitsOf(readChrome(gaps + threadName(3, "worker"))), "idle:x 5+495");
}

void ThreadWaitsTest::blamesTheLastRankToNegotiate() {
    const TracePtr trace = traceOfFiles(
        {phased('B', "NEGOTIATE_ALLREDUCE", 0, 0) + complete("0", 0, 1, 0) +
         complete("3", 0, 90, 0) + complete("1", 0, 5, 0) + phased('E', "", 0, 100) +
         complete("ALLREDUCE", 0, 900, 5) + complete("0", 1, 1, 0) + complete("3", 1, 90, 0)});
    COMPARE_TEXT(waitsOf(*trace), "wait:NEGOTIATE_ALLREDUCE 0+100");
    COMPARE_TEXT(topCause(trace), "straggler:rank 3");
}

void ThreadWaitsTest::derivesTheWaitForALock() {
    const std::string holder = lockedCall(1, 0, 1, 1000);
    const TracePtr trace = traceOfFiles({holder + lockedCall(2, 200, 1010, 2000)});
    COMPARE_TEXT(waitsOf(*trace), "lock:save (a.py:3) 200+810");
    COMPARE_TEXT(topCause(trace), "lock:store (a.py:9)");
    // The first goes on long after the release, and the second is inside beside another thread.
    COMPARE_TEXT(waitsOf(readChrome(holder + lockedCall(2, 900, 1900, 2900))), "");
    COMPARE_TEXT(waitsOf(readChrome(holder + lockedCall(2, 200, 1010, 2000) +
                                    lockedCall(3, 499, 500, 1500))),
                 "");
}

void ThreadWaitsTest::derivesTheWaitForAHelpersCollective() {
    const std::string helper = threadName(2, "thread 2 (pt_gloo_runloop)");
    COMPARE_TEXT(waitsOf(readChrome(
                     helper + helpedCollective("python_function", "<built-in method wait>", 0))),
                 "collective:gloo:all_reduce 10+1000");
    COMPARE_TEXT(waitsOf(readChrome(helper + helpedCollective("cpu_op", "aten::mm", 0))), "");
}

void ThreadWaitsTest::derivedWaitsAreTheSameInAGrowingFile() {
    std::mt19937 random(7);
    std::string locks;
    std::string collectives = threadName(2, "pt_gloo_runloop");
    for (long turn = 0; turn < 40; ++turn) {
        const long at = 10'000 * turn;
        locks += lockedCall(1 + static_cast<int>(turn % 3), at - 9000, at + 10, at + 10'000);
        collectives += helpedCollective("user_annotation", "backward", at);
    }
    for (const std::string& events : {locks, collectives}) {
        const std::string text = "[\n" + events;
        const auto reader = chromeFormat().open({"growing.json", false, {}});
        for (std::size_t read = 0; read < text.size();) {
            const std::size_t end =
                std::min(text.find('\n', read + random() % 400), text.size() - 1) + 1;
            MemorySource piece(text.substr(read, end - read));
            reader->read(piece, {}, [] {});
            read = end;
            if (const std::optional<Trace> snapshot = reader->snapshot({}))
                COMPARE_TEXT(waitsOf(*snapshot), waitsOf(readChrome(text.substr(0, end))));
        }
        QVERIFY(findStalls(readChrome(text), 1).stalls.size() >= 39);
    }
}

void ThreadWaitsTest::blamesWorkThatEndsWithAGapButNotChance() {
    const std::string idler = complete("task", 1, 0, 100) + complete("task", 1, 5000, 100);
    COMPARE_TEXT(topCause(traceOfFiles({idler + complete("link", 2, 100, 4890)})), "idle:link");
    COMPARE_TEXT(topCause(traceOfFiles({idler + complete("link", 2, 100, 3000)})), "unexplained:");
    COMPARE_TEXT(topCause(traceOfFiles({idler + complete("tick", 2, 4995, 5)})), "unexplained:");
}

QTEST_GUILESS_MAIN(ThreadWaitsTest)
#include "thread_waits_test.moc"
