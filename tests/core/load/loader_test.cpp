#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/io/whole_input.h"
#include "core/load/file_reading.h"
#include "tests/core/io/packing.h"
#include "tests/core/load/load_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/sanitizers.h"
#include "tests/support/traces.h"

#include <QTest>
#include <filesystem>
#include <future>
#include <thread>

using namespace stallview;
using namespace stallview::test;
using namespace std::chrono_literals;

class LoaderTest : public QObject {
    Q_OBJECT

private slots:
    void everyContainerGivesTheSameTrace();
    void aCutFileKeepsItsStart();
    void namesTheFileAndTheCause();
    void searchesFoldersInNaturalOrder();
    void anArchiveIsAFolder();
    void mergesTheSameOnAnyThreadCount();
    void keepsUnrelatedFormatsApart();
    void appliesClockOffsets();
    void reportsProgress();
    void showsASlowLoadOnItsWay();
    void cancelsWhileAPipeIsSilent();
    void theMemoryLimitEndsTheWholeLoad();
    void aWholeFileStaysWithinTheMemoryLimit();
    void freedMemoryDoesNotCount();
    void refusesABombThatTakesNoMemory();
    void explainsExhaustion();
};

namespace {

std::vector<std::string> sourcePaths(const Trace& trace, const std::string& folder) {
    std::vector<std::string> paths;
    paths.reserve(trace.sources.size());
    for (const Source& source : trace.sources)
        paths.push_back(source.path.substr(folder.size() + 1));
    return paths;
}

} // namespace

void LoaderTest::everyContainerGivesTheSameTrace() {
    const Scratch scratch;
    for (const std::string& text : {chromeText(300), cmsswText(100)}) {
        const std::string path = scratch.write("é trace", text);
        const TracePtr plain = loadPaths({path});
        QVERIFY(plain->totals.slices >= 100);
        for (const char* command :
             {"gzip", "zstd -q", "xz -1", "bzip2", "zip -q - é*", "zip -q - -", "tar -cz é*",
              "printf '\\357\\273\\277'; cat", "iconv -f UTF-8 -t UTF-16"}) {
            scratch.write("é trace", text);
            scratch.write("é trace", filtered(command, text, scratch.path()));
            const TracePtr packed = loadPaths({path});
            QVERIFY2(dump(*packed) == dump(*plain), command);
            QCOMPARE(packed->sources.at(0).path, path);
        }
    }
}

void LoaderTest::aCutFileKeepsItsStart() {
    const Scratch scratch;
    for (const char* command : {"gzip", "zip -q - -"}) {
        const std::string packed = filtered(command, chromeText(10'000));
        const TracePtr trace =
            loadPaths({scratch.write("cut", packed.substr(0, packed.size() / 2))});
        QVERIFY(trace->totals.slices > 4000 && trace->totals.slices < 6000);
        QVERIFY(trace->diagnostics.hasWarnings());
        VERIFY_HOLDS(diagnosticsText(*trace), scratch.path("cut"));
    }
}

void LoaderTest::namesTheFileAndTheCause() {
    const Scratch scratch;
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"", "the file is empty"},
        {gzipped(""), "the file is empty"},
        {gzipped(chromeText(5)).substr(0, 10), "the gzip data is cut off"},
        {"Dear \x1b[31mreader,\n",
         "unknown format: text that starts with \"Dear \\x1b[31mreader,\""},
        {std::string(100, '\0'), "unknown format: binary data"},
        {"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"},
        {"\n<!DOCTYPE html><title>404</title>", "an HTML page"},
        {filtered("iconv -f UTF-8 -t UTF-16LE", chromeText(5)), "without a byte order mark"},
        {filtered("iconv -f UTF-8 -t UTF-16BE", cmsswText(5)), "iconv -f UTF-16BE"},
        {"# ninja log v5\n1\t2\t3\ta.o\tff\n", "a Ninja build log"},
        {"NVIDIA Tegra Profiler Report 2023", "an Nsight Systems report"},
        {gzipped("\n\x02\x08\x01\n\x02\x08\x02"), "unknown format: binary data"},
        {filtered("zip -q - -", "no trace"), "unknown format"},
    };
    for (const auto& [bytes, cause] : cases) {
        const std::string path = scratch.write("input", bytes);
        const std::string error = errorOf([&] { loadPaths({path}); });
        QVERIFY2(error.starts_with(path), error.c_str());
        VERIFY_HOLDS(error, cause);
    }
    QCOMPARE(errorOf([&] { loadPaths({scratch.path("none")}); }),
             scratch.path("none") + ": No such file or directory");
    std::filesystem::create_directory(scratch.path("empty"));
    QCOMPARE(errorOf([&] { loadPaths({scratch.path("empty")}); }),
             scratch.path("empty") + ": the folder holds no files");
}

void LoaderTest::searchesFoldersInNaturalOrder() {
    const Scratch scratch;
    unsigned seed = 0;
    for (const char* name : {"rank10.json", "rank2.json", "sub/rank1.json", ".git/hidden.json"})
        scratch.write(name, chromeText(10, ++seed));
    scratch.write("notes.txt", "not a trace");
    scratch.write("finished", "");
    std::filesystem::create_directory_symlink("..", scratch.path("sub/loop"));
    TracePtr trace = loadPaths({scratch.path()});
    const std::vector<std::string> expected = {"rank2.json", "rank10.json", "sub/rank1.json"};
    QCOMPARE(sourcePaths(*trace, scratch.path()), expected);
    QCOMPARE(trace->totals.slices, 30U);
    QVERIFY(!trace->diagnostics.hasWarnings());
    VERIFY_HOLDS(diagnosticsText(*trace), "not traces");

    scratch.write("rank3.json.gz", gzipped(chromeText(10)).substr(0, 12));
    std::filesystem::create_symlink("nowhere", scratch.path("rank4.json"));
    trace = loadPaths({scratch.path(), scratch.path("rank2.json")});
    QCOMPARE(trace->totals.slices, 30U);
    QVERIFY(trace->diagnostics.hasWarnings());
    VERIFY_HOLDS(diagnosticsText(*trace), "rank3.json.gz: at byte 12, the gzip data is cut off");
    VERIFY_HOLDS(diagnosticsText(*trace), "rank4.json: No such file or directory");
}

void LoaderTest::anArchiveIsAFolder() {
    const Scratch scratch;
    scratch.write("run/rank10.json", chromeText(10));
    scratch.write("run/rank2-é.json.gz", gzipped(chromeText(20)));
    scratch.write("run/README", "not a trace");
    scratch.write("run/._rank10.json", "resource fork");
    for (const char* command : {"zip -qr - run", "tar -cJ run"}) {
        const std::string path = scratch.write("packed", filtered(command, {}, scratch.path()));
        const TracePtr trace = loadPaths({path});
        const std::vector<std::string> expected = {"run/rank2-é.json.gz", "run/rank10.json"};
        QCOMPARE(sourcePaths(*trace, path), expected);
        QCOMPARE(trace->totals.slices, 30U);
        QVERIFY(!trace->diagnostics.hasWarnings());
    }
}

void LoaderTest::mergesTheSameOnAnyThreadCount() {
    const Scratch scratch;
    for (int rank = 0; rank < 9; ++rank)
        scratch.write(fmt::format("{}.gz", rank), gzipped(chromeText(rank == 4 ? 3000 : 50, rank)));
    const TracePtr serial = loadPaths({scratch.path()}, {.threads = 1});
    QCOMPARE(serial->totals.slices, 3400U);
    for (const unsigned threads : {2U, 5U, 32U})
        QVERIFY(dump(*loadPaths({scratch.path()}, {.threads = threads})) == dump(*serial));
}

void LoaderTest::keepsUnrelatedFormatsApart() {
    const Scratch scratch;
    const std::string first = scratch.write("mixed/a", chromeText(5));
    const std::string log = scratch.write("mixed/b", gzipped(cmsswText(50)));
    const std::string zipped = scratch.write("c", filtered("zip -q - -", cmsswText(50)));
    scratch.write("plain/d", chromeText(5));
    const std::string error = errorOf([&] { loadPaths({scratch.path("mixed")}); });
    QVERIFY2(error.starts_with(first), error.c_str());
    VERIFY_HOLDS(error, log);
    VERIFY_HOLDS(error, "unrelated formats");

    const std::vector<std::vector<std::string>> expected = {
        {first, scratch.path("plain"), "missing"}, {log, zipped}};
    QVERIFY(groupByFormat({"missing", scratch.path("mixed"), zipped, scratch.path("plain")}) ==
            expected);
}

void LoaderTest::appliesClockOffsets() {
    const Scratch scratch;
    scratch.write("a.json", chromeText(5));
    scratch.write("b.json", chromeText(5, 2));
    const Nanos begin = loadPaths({scratch.path("a.json")})->extent().begin;
    const Nanos end = loadPaths({scratch.path("b.json")})->extent().end;
    const TracePtr trace =
        loadTrace({.paths = {scratch.path()},
                   .clockOffsets = {
                       {"a.json", -kSecond}, {scratch.path("./b.json"), kSecond}, {"c.json", 1}}});
    QCOMPARE(trace->extent().begin, begin - kSecond);
    QCOMPARE(trace->extent().end, end + kSecond);
    VERIFY_HOLDS(diagnosticsText(*trace), "c.json");
}

void LoaderTest::reportsProgress() {
    const Scratch scratch;
    const std::string packed = gzipped(chromeText(1000));
    std::vector<LoadProgress> reports;
    static_cast<void>(
        loadTrace({.paths = {scratch.write("run.gz", packed)},
                   .onProgress = [&](const LoadProgress& report) { reports.push_back(report); }}));
    QCOMPARE(reports.front().phase, "Reading run.gz");
    QCOMPARE(reports.front().bytesTotal, packed.size());
    QCOMPARE(reports.back().phase, "Indexing");
    QCOMPARE(reports.back().bytesDone, packed.size());
}

void LoaderTest::showsASlowLoadOnItsWay() {
    const std::string text = chromeText(60'000);
    TestPipe pipe;
    const std::jthread writer([&] {
        pipe.write(std::string_view(text).substr(0, text.size() / 2));
        std::this_thread::sleep_for(400ms);
        pipe.write(std::string_view(text).substr(text.size() / 2));
        pipe.end();
    });
    std::vector<TracePtr> snapshots;
    const TracePtr trace =
        loadTrace({.paths = {pipe.path()},
                   .onSnapshot = [&](const TracePtr& snapshot) { snapshots.push_back(snapshot); }});
    QVERIFY(!snapshots.empty());
    QVERIFY(snapshots.front()->partial && !trace->partial);
    QVERIFY(snapshots.front()->totals.slices < 60'000);
    QCOMPARE(trace->totals.slices, 60'000U);
}

void LoaderTest::cancelsWhileAPipeIsSilent() {
    const TestPipe pipe;
    std::stop_source stop;
    auto load = std::async(std::launch::async,
                           [&] { return loadPaths({pipe.path()}, {.stop = stop.get_token()}); });
    QVERIFY(load.wait_for(50ms) == std::future_status::timeout);
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, load.get());
}

void LoaderTest::theMemoryLimitEndsTheWholeLoad() {
    const Scratch scratch;
    scratch.write("a-small.json", chromeText(5));
    std::string events;
    for (int i = 0; i < 10'000; ++i)
        events += fmt::format(R"({{"ph":"X","name":"a","ts":{},"dur":1}},)", i);
    const std::string member = gzipped(events);
    std::string bomb = gzipped("[");
    for (int i = 0; i < 1000; ++i)
        bomb += member;
    scratch.write("bomb.json.gz", bomb);
    const std::string error =
        errorOf([&] { loadPaths({scratch.path()}, {.memoryLimit = memoryInUse() + (16 << 20)}); });
    QVERIFY2(error.starts_with(scratch.path() + ": "), error.c_str());
    VERIFY_HOLDS(error, "memory limit");
}

void LoaderTest::aWholeFileStaysWithinTheMemoryLimit() {
    // Full, so that one more byte copies it all.
    std::string bytes(64 << 20, 'x');
    bytes.resize(bytes.capacity());
    MemorySource source("more");
    const Job job{.memoryLimit = memoryInUse() + (32 << 20)};
    QVERIFY_THROWS_EXCEPTION(MemoryLimitError, appendRest(bytes, source, job));
}

void LoaderTest::freedMemoryDoesNotCount() {
    if (kSanitized)
        QSKIP("a sanitizer keeps freed memory");
    const Job job{.memoryLimit = memoryInUse() + (32 << 20)};
    std::vector<std::string> pieces(20'000, std::string(4000, 'x'));
    QVERIFY_THROWS_EXCEPTION(MemoryLimitError, job.requireMemory(0));
    // The last piece keeps the allocator from giving back the end of its heap.
    const std::string last = std::move(pieces.back());
    pieces.clear();
    QVERIFY_THROWS_NO_EXCEPTION(job.requireMemory(0));
}

void LoaderTest::refusesABombThatTakesNoMemory() {
    // Zeros between a file's members are passed over.
    const std::string zeros = filtered("head -c 300M /dev/zero | zstd -1", {});
    const Scratch scratch;
    const std::string bomb = scratch.write("in/bomb", filtered("zstd", gzipped("[")) + zeros);
    const std::string archive =
        scratch.write("bomb.zip", filtered("zip -qr - in", {}, scratch.path()));
    for (const std::string& path : {bomb, archive})
        VERIFY_HOLDS(errorOf([&] { loadPaths({path}); }), "limit of 2,000 times its size");
}

void LoaderTest::explainsExhaustion() {
    const auto messageFor = [](const auto& failure) {
        return errorOf(
            [&] { (void)explainingExhaustion("run.log", [&]() -> Trace { throw failure; }); });
    };
    VERIFY_HOLDS(messageFor(std::bad_alloc()), "run.log: this needs more memory");
    VERIFY_HOLDS(messageFor(std::system_error(EAGAIN, std::generic_category())), "--jobs 1");
}

QTEST_GUILESS_MAIN(LoaderTest)
#include "loader_test.moc"
