#include "core/base/error.h"
#include "tests/core/load/load_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <condition_variable>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

using namespace stallview;
using namespace stallview::test;
using namespace std::chrono_literals;

class FollowTest : public QObject {
    Q_OBJECT

private slots:
    void aFileInRandomPiecesEndsAsAPlainLoad_data();
    void aFileInRandomPiecesEndsAsAPlainLoad();
    void aPipeInRandomPiecesEndsAsAPlainLoad_data() { aFileInRandomPiecesEndsAsAPlainLoad_data(); }
    void aPipeInRandomPiecesEndsAsAPlainLoad();
    void readsOnlyNewBytes();
    void startsAgainWhenTheFileDoes();
    void aFolderGainsAndRenamesFiles();
    void aCopyThatIsBeingMadeCountsOnce();
    void failsWhenWaitingCannotHelp();
};

namespace {

/// Runs followTrace() on a thread of its own for as long as it lives.
class Following {
public:
    explicit Following(const std::string& path, std::size_t chunkBytes = 1 << 20)
        : m_thread([this, path, chunkBytes](const std::stop_token& stop) {
              follow({.paths = {path}, .options = {.chunkBytes = chunkBytes}}, {.stop = stop});
          }) {}

    /// Whether the newest state comes to pass `test`.
    bool reaches(const std::function<bool(const Trace&)>& test) {
        std::unique_lock lock(m_mutex);
        return m_changed.wait_for(lock, 10s, [&] { return m_newest && test(*m_newest); });
    }
    bool reachesSlices(std::uint64_t count) {
        return reaches([&](const Trace& trace) { return trace.totals.slices == count; });
    }
    bool hears(const std::string& words) {
        std::unique_lock lock(m_mutex);
        return m_changed.wait_for(lock, 10s,
                                  [&] { return m_said.find(words) != std::string::npos; });
    }

private:
    void follow(LoadRequest request, const Job& job) {
        const auto say = [this](const std::string& words) {
            const std::scoped_lock lock(m_mutex);
            m_said += words + "\n";
            m_changed.notify_all();
        };
        request.onSnapshot = [this](TracePtr trace) {
            const std::scoped_lock lock(m_mutex);
            m_newest = std::move(trace);
            m_changed.notify_all();
        };
        try {
            request.onSnapshot(followTrace(request, job, say));
            say("ended");
        } catch (const std::exception& error) {
            say(std::string("failed: ") + error.what());
        }
    }

    std::mutex m_mutex;
    std::condition_variable m_changed;
    TracePtr m_newest;
    std::string m_said;
    std::jthread m_thread;
};

void appendTo(const std::string& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary | std::ios::app) << bytes;
}

void writeInRandomPieces(std::string_view bytes, unsigned seed,
                         const std::function<void(std::string_view)>& write) {
    std::mt19937 random(seed);
    const std::size_t longPiece = bytes.size() / 6;
    while (!bytes.empty()) {
        const std::string_view piece =
            bytes.substr(0, 1 + random() % (random() % 2 != 0 ? 9 : longPiece));
        write(piece);
        bytes.remove_prefix(piece.size());
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 25));
    }
}

} // namespace

void FollowTest::aFileInRandomPiecesEndsAsAPlainLoad_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<unsigned>("seed");
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const auto stored = [&](const std::string& text) {
            return QByteArray::fromStdString(seed == 4 ? gzipped(text) : text);
        };
        QTest::addRow("chrome %u", seed) << stored(chromeText(400, seed)) << seed;
        // This header leaves the unit open, and a log that may grow needs 500 waits to settle it.
        QTest::addRow("cmssw %u", seed) << stored(cmsswText(510, seed)) << seed;
    }
}

void FollowTest::aFileInRandomPiecesEndsAsAPlainLoad() {
    QFETCH(QByteArray, bytes);
    QFETCH(unsigned, seed);
    const Scratch scratch;
    const std::string path = scratch.write("trace", bytes.toStdString());
    const std::string expected = dump(*loadPaths({path}));
    scratch.write("trace", "");
    Following following(path, std::size_t{1} << (4 * seed + 2));
    writeInRandomPieces(bytes.toStdString(), seed, [&](auto piece) { appendTo(path, piece); });
    std::string found;
    following.reaches([&](const Trace& trace) { return (found = dump(trace)) == expected; });
    QCOMPARE(QByteArray::fromStdString(found).split('\n'),
             QByteArray::fromStdString(expected).split('\n'));
}

void FollowTest::aPipeInRandomPiecesEndsAsAPlainLoad() {
    QFETCH(QByteArray, bytes);
    QFETCH(unsigned, seed);
    TestPipe whole;
    whole.write(bytes.toStdString());
    whole.end();
    const std::string expected = dump(*loadPaths({whole.path()}));

    TestPipe pipe;
    Following following(pipe.path());
    writeInRandomPieces(bytes.toStdString(), seed + 100, [&](auto piece) { pipe.write(piece); });
    QVERIFY(following.reaches([](const Trace& trace) { return trace.totals.slices > 0; }));
    pipe.end();
    QVERIFY(following.hears("ended"));
    QVERIFY(following.reaches([&](const Trace& trace) { return dump(trace) == expected; }));
}

void FollowTest::readsOnlyNewBytes() {
    const Scratch scratch;
    const std::string text = chromeText(200);
    const std::size_t half = text.find(",\n", text.size() / 2) + 2;
    const std::string path = scratch.write("trace", text.substr(0, half));
    Following following(path);
    QVERIFY(following.reaches([](const Trace& trace) { return trace.totals.slices > 90; }));
    // Reading these bytes a second time would lose their events.
    std::fstream(path, std::ios::in | std::ios::out).seekp(1000) << std::string(1000, ' ');
    appendTo(path, text.substr(half));
    QVERIFY(following.reachesSlices(200));
}

void FollowTest::startsAgainWhenTheFileDoes() {
    const Scratch scratch;
    const std::string path = scratch.write("trace", chromeText(100));
    Following following(path);
    QVERIFY(following.reachesSlices(100));

    scratch.write("trace", chromeText(10, 2));
    QVERIFY(following.hears(path + " was truncated"));
    QVERIFY(following.reachesSlices(10));

    std::fstream(path, std::ios::in | std::ios::out) << chromeText(50, 3);
    QVERIFY(following.hears(path + " was rewritten"));
    QVERIFY(following.reachesSlices(50));

    std::filesystem::rename(scratch.write("next", chromeText(70, 3)), path);
    QVERIFY(following.hears(path + " was replaced"));
    QVERIFY(following.reachesSlices(70));
}

void FollowTest::aFolderGainsAndRenamesFiles() {
    const Scratch scratch;
    Following following(scratch.path());
    QVERIFY(following.hears("waiting for a trace"));
    const std::string first = scratch.write("deep/rank0.json.tmp", chromeText(10));
    QVERIFY(following.reachesSlices(10));
    std::filesystem::rename(first, scratch.path("deep/rank0.json"));

    // Enough old files that they are not all kept open.
    const Scratch elsewhere;
    for (int rank = 1; rank <= 40; ++rank) {
        const std::string path =
            elsewhere.write(fmt::format("old/{}.json", rank), chromeText(2, 100 + rank));
        std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - 1h);
    }
    std::filesystem::rename(elsewhere.path("old"), scratch.path("old"));
    QVERIFY(following.reachesSlices(90));
    scratch.write("old/7.json", chromeText(12, 2));
    const std::string expected = dump(*loadPaths({scratch.path()}));
    QVERIFY(following.reaches([&](const Trace& trace) { return dump(trace) == expected; }));
}

void FollowTest::aCopyThatIsBeingMadeCountsOnce() {
    const Scratch scratch;
    const std::string packed = gzipped(chromeText(2000));
    scratch.write("run.json", chromeText(2000));
    Following following(scratch.path());
    QVERIFY(following.reachesSlices(2000));
    scratch.write("run.json.gz", packed.substr(0, packed.size() / 2));
    QVERIFY(following.reaches([](const Trace& trace) {
        return trace.totals.slices == 2000 &&
               diagnosticsText(trace).find("run.json.gz repeats") != std::string::npos;
    }));
}

void FollowTest::failsWhenWaitingCannotHelp() {
    const Scratch scratch;
    QVERIFY(Following(scratch.path("none")).hears("failed: " + scratch.path("none: No such file")));
    const std::string page =
        scratch.write("page", "<html><body>Please sign in first</body></html>");
    QVERIFY(Following(page).hears("failed: " + page + ": this is an HTML page"));
    TestPipe pipe;
    Following following(pipe.path());
    pipe.write("just words");
    pipe.end();
    QVERIFY(following.hears("unknown format"));
}

QTEST_GUILESS_MAIN(FollowTest)
#include "follow_test.moc"
