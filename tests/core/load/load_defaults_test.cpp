// What the loader does unasked so that a result is neither wrong nor a leak.

#include "core/analysis/search.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/model/building/trace_rebuilder.h"
#include "core/model/slice_arguments.h"
#include "core/write/chrome_writer.h"
#include "core/write/sqlite_writer.h"
#include "tests/core/io/packing.h"
#include "tests/core/load/load_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <filesystem>

using namespace stallview;
using namespace stallview::test;

class LoadDefaultsTest : public QObject {
    Q_OBJECT

private slots:
    void aRunPresentTwiceIsReadOnce();
    void anExportGivesWayToItsOriginals();
    void aPlainCopyThatStopsShortIsLeftOut();
    void aConvertedFileGivesWayToItsOriginals();
    void runsThatLookAlikeAllStay();
    void aWrongChecksumIsAnError();
    void anUpdatedTarMemberLoadsOnce();
    void aZipWrittenToAPipeIsRead();
    void secretsAreMaskedOnLoading();
    void secretsInListsAreMasked();
    void searchTakesAnyArgumentReference();
    void everyKindOfCgroupCapCounts();
};

namespace {

const std::string kTraceWithSecrets =
    R"({"env":{"HF_TOKEN":"canary"},"traceEvents":[)"
    R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"serve --password canary"}},)"
    R"({"ph":"X","name":"GET /?token=canary1","ts":0,"dur":5,"pid":1,"tid":1,"args":{"n":1.50,)"
    R"("argv":["x","--api-key","canary"],"url":"https:\/\/u:canary@h","password":123}},)"
    R"({"ph":"X","name":"GET /?token=canary2","ts":9,"dur":5,"pid":1,"tid":1},)"
    R"({"ph":"X","password":"canary","ts":"never"}]})";
const std::string kMaskedArguments = R"({"n":1.50,"argv":["x","--api-key","***"],"url":)"
                                     "\"https://u:***@h\",\"password\":\"***\"}";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

void exportTo(const std::string& path, const TracePtr& trace) {
    static_cast<void>(writeSqliteExport(trace, trace->rule.threshold, path));
}

std::string withFlippedBit(std::string bytes, std::size_t offset) {
    bytes[offset] = static_cast<char>(bytes[offset] ^ 1);
    return bytes;
}

} // namespace

void LoadDefaultsTest::aRunPresentTwiceIsReadOnce() {
    for (const std::string& text : {chromeText(3000), cmsswText(1000)}) {
        const Scratch scratch;
        const std::string original = scratch.write("b", text);
        const TracePtr alone = loadPaths({original});
        const std::string packed = gzipped(text);
        scratch.write("c, under any name", packed);
        scratch.write("a, cut off", packed.substr(0, packed.size() / 2));
        exportTo(scratch.path("a.sqlite"), alone);
        for (const bool onlyWaits : {false, true}) {
            const TracePtr trace =
                loadTrace({.paths = {scratch.path()}, .options = {.onlyWaits = onlyWaits}});
            QCOMPARE(trace->sources.size(), 1U);
            QVERIFY(trace->totals == alone->totals);
            QVERIFY(!trace->diagnostics.hasWarnings());
            VERIFY_HOLDS(diagnosticsText(*trace),
                         "3 times; first: " + scratch.path("a.sqlite repeats ") + original);
        }
    }
}

void LoadDefaultsTest::anExportGivesWayToItsOriginals() {
    const Scratch scratch;
    const std::string first = scratch.write("0.json", chromeText(20, 1));
    const std::string second = scratch.write("1.json", chromeText(20, 2));
    const std::string both = scratch.path("both.sqlite");
    exportTo(both, loadTrace({.paths = {first, second}, .clockOffsets = {{first, kSecond}}}));
    TracePtr trace = loadPaths({both, first, second});
    QCOMPARE(trace->totals.slices, 40U);
    VERIFY_HOLDS(diagnosticsText(*trace), both + " repeats");
    trace = loadPaths({first, both});
    QCOMPARE(trace->totals.slices, 40U);
    VERIFY_HOLDS(diagnosticsText(*trace), first + " repeats");
}

void LoadDefaultsTest::aPlainCopyThatStopsShortIsLeftOut() {
    const Scratch scratch;
    for (const std::string& text : {chromeText(300), cmsswText(100)}) {
        const std::string whole = scratch.write("whole", text);
        const std::string cut =
            scratch.write("cut", text.substr(0, text.find('\n', text.size() / 2) + 6));
        const TracePtr trace = loadPaths({cut, whole});
        QVERIFY(trace->totals == loadPaths({whole})->totals);
        VERIFY_HOLDS(diagnosticsText(*trace), cut + " repeats");
    }
    const std::string begin = R"([{"ph":"B","name":"main","ts":0,"pid":1,"tid":1},)";
    const std::string hung = scratch.write("hung", begin + R"({"ph":"B","na)");
    const std::string sound =
        scratch.write("sound", begin + R"({"ph":"X","name":"a","ts":1,"dur":1,"pid":1,"tid":1}])");
    QCOMPARE(loadPaths({hung, sound})->sources.size(), 2U);
}

void LoadDefaultsTest::aConvertedFileGivesWayToItsOriginals() {
    const Scratch scratch;
    const std::string first = scratch.write("0.json", chromeText(20, 1));
    const std::string second = scratch.write("1.json", chromeText(30, 2));
    const std::string other = scratch.write(
        "2.json", R"([{"ph":"X","name":"a","ts":123456789,"dur":1,"pid":9,"tid":1}])");
    const auto converted = [&](const TracePtr& trace) {
        std::string json;
        writeChromeJson(*trace, [&](std::string_view bytes) { json += bytes; }, {});
        return scratch.write("converted.json", json);
    };
    QCOMPARE(loadPaths({converted(loadPaths({first})), first})->sources.at(0).path, first);
    const TracePtr both = loadPaths({first, second});
    const TracePtr part = excerptOf(both, {both->start(), both->start() + 1}, {});
    exportTo(scratch.path("part.sqlite"), part);
    QCOMPARE(loadPaths({converted(both), first, second})->totals.slices, 50U);
    QCOMPARE(loadPaths({converted(part), first, second})->totals.slices, 50U);
    QCOMPARE(loadPaths({scratch.path("part.sqlite"), first, second})->totals.slices, 50U);
    QCOMPARE(loadPaths({converted(loadPaths({other})), first, second})->totals.slices, 51U);
}

void LoadDefaultsTest::runsThatLookAlikeAllStay() {
    const std::string events = chromeText(200);
    const auto withMember = [&](const std::string& member) {
        return "{" + member + ",\"traceEvents\":" + events + "}";
    };
    const auto named = [&](const std::string& name) {
        return replaced(events, "[",
                        R"([{"ph":"M","name":"process_name","pid":1,"args":{"name":")" + name +
                            "\"}},");
    };
    const std::vector<std::pair<std::string, std::string>> pairs = {
        {withMember(R"("distributedInfo":{"rank":0})"),
         withMember(R"("distributedInfo":{"rank":1})")},
        {withMember(R"("baseTimeNanoseconds":1000)"), withMember(R"("baseTimeNanoseconds":2000)")},
        {withMember(R"("host_name":"a")"), withMember(R"("host_name":"b")")},
        {named("server"), named("client")},
        {events, replaced(events, R"("ts":1100,)", R"("ts":1101,)")},
        {events, chromeText(199)},
    };
    const Scratch scratch;
    for (const auto& [first, second] : pairs)
        QCOMPARE(loadPaths({scratch.write("a", first), scratch.write("b", second)})->sources.size(),
                 2U);
}

void LoadDefaultsTest::aWrongChecksumIsAnError() {
    const std::string text = chromeText(300);
    const Scratch source;
    source.write("trace", text);
    const auto packedBy = [&](const char* command) {
        return filtered(command, text, source.path());
    };
    const auto flippedAtEnd = [&](const char* command, std::size_t fromEnd) {
        const std::string bytes = packedBy(command);
        return withFlippedBit(bytes, bytes.size() - fromEnd);
    };
    constexpr std::size_t kZipChecksumAt = 14;
    const std::string badGzip = flippedAtEnd("gzip", 6);
    source.write("inner.gz", badGzip);
    for (const std::string& bytes :
         {badGzip, flippedAtEnd("zstd -q", 2), flippedAtEnd("xz -1", 26), flippedAtEnd("bzip2", 3),
          withFlippedBit(packedBy("zip -q a.zip trace; cat a.zip"), kZipChecksumAt),
          flippedAtEnd("tar -cb 8192 trace | gzip", 6), packedBy("tar -c inner.gz")}) {
        const Scratch folder;
        folder.write("sound", chromeText(7, 2));
        const std::string path = folder.write("packed", bytes);
        QVERIFY_THROWS_EXCEPTION(ChecksumError, loadPaths({path}));
        const auto giveUp = [](const auto&) { throw Cancelled(); };
        QVERIFY_THROWS_EXCEPTION(
            ChecksumError,
            static_cast<void>(followTrace({.paths = {path}, .onSnapshot = giveUp}, {}, giveUp)));
        const std::string error = errorOf([&] { loadPaths({folder.path()}); });
        QVERIFY2(error.starts_with(path) && error.ends_with("--ignore-checksums"), error.c_str());
        const TracePtr anyway = loadTrace(
            {.paths = {path, folder.path("sound")}, .options = {.ignoreChecksums = true}});
        QCOMPARE(anyway->totals.slices, 307U);
        VERIFY_HOLDS(diagnosticsText(*anyway), "any value in it may be wrong");
    }
}

void LoadDefaultsTest::anUpdatedTarMemberLoadsOnce() {
    const Scratch scratch;
    scratch.write("trace", chromeText(10));
    filtered("tar -cf run.tar trace", {}, scratch.path());
    scratch.write("trace", chromeText(7, 2));
    filtered("tar -rf run.tar ./trace", {}, scratch.path());
    QCOMPARE(loadPaths({scratch.path("run.tar")})->totals.slices, 7U);
}

void LoadDefaultsTest::aZipWrittenToAPipeIsRead() {
    const Scratch scratch;
    for (const char* method : {"ZIP_BZIP2", "ZIP_LZMA"}) {
        const std::string command = fmt::format(
            "python3 -c 'import sys, zipfile\n"
            "with zipfile.ZipFile(sys.stdout.buffer, \"w\", zipfile.{}) as z:\n"
            "  z.writestr(\"README\", \"words\"); z.writestr(\"trace\", sys.stdin.buffer.read())'",
            method);
        TestPipe pipe;
        pipe.write(filtered(command, chromeText(300)));
        pipe.end();
        const TracePtr trace = loadPaths({pipe.path()});
        QCOMPARE(trace->totals.slices, 300U);
        QVERIFY2(!trace->diagnostics.hasWarnings(), diagnosticsText(*trace).c_str());
    }
}

void LoadDefaultsTest::secretsAreMaskedOnLoading() {
    const Scratch scratch;
    const std::string path = scratch.write("trace", kTraceWithSecrets);
    const TracePtr trace = loadPaths({path});
    const Row& row = trace->lanes.at(0).rows.at(0);
    QCOMPARE(trace->name(row.label(0)), "GET /?token=***");
    QCOMPARE(trace->labels[row.label(0)].name, trace->labels[row.label(1)].name);
    QCOMPARE(SliceArguments(*trace).json(0, row.at(0)), kMaskedArguments);
    VERIFY_HOLDS(diagnosticsText(*trace), "***");
    exportTo(scratch.path("out"), trace);
    QCOMPARE(readFile(scratch.path("out")).find("canary"), std::string::npos);

    // An export from before secrets were masked.
    Trace old = *trace;
    old.sources.front().meta = {{"exe", "run --secret=canary"}};
    exportTo(scratch.path("old"), std::make_shared<const Trace>(old));
    QCOMPARE(std::get<std::string>(loadPaths({scratch.path("old")})->sources[0].meta.at(0).second),
             "run --secret=***");
}

void LoadDefaultsTest::secretsInListsAreMasked() {
    const Scratch scratch;
    for (const std::string masked :
         {R"({"api_keys":["***","***"],"next":["stays"]})",
          R"({"env":[{"name":"DB_PASSWORD","value":"***"},{"name":"HOME","value":"stays"}]})",
          R"({"url":"https://u:***@h"})"}) {
        QByteArray clear = QByteArray::fromStdString(masked);
        clear.replace("***", "canary").replace("/", "\\/");
        const TracePtr trace = loadPaths({scratch.write(
            "trace", R"([{"ph":"X","name":"a","ts":0,"dur":5,"pid":1,"tid":1,"args":)" +
                         clear.toStdString() + "}]")});
        QCOMPARE(SliceArguments(*trace).json(0, trace->lanes.at(0).rows.at(0).at(0)), masked);
    }
}

void LoadDefaultsTest::searchTakesAnyArgumentReference() {
    // The end that comes from the second file gets a reference near the largest.
    const Scratch scratch;
    scratch.write("pevents/100_9-algo-1_model_timeline.json",
                  R"([{"ph":"B","name":"step","ts":1,"pid":1,"tid":1,"args":{"a":"first"}}])");
    scratch.write("pevents/200_9-algo-1_model_timeline.json",
                  R"([{"ph":"E","name":"step","ts":5,"pid":1,"tid":1,"args":{"b":"last"}},)"
                  R"({"ph":"X","name":"other","ts":6,"dur":1,"pid":1,"tid":1}])");
    const TracePtr trace = loadPaths({scratch.path()});
    const Job job{.memoryLimit = memoryInUse() + (64 << 20)};
    QCOMPARE(SearchHits(trace, {.text = "last", .inArguments = true}, job).count(), 1U);
}

void LoadDefaultsTest::everyKindOfCgroupCapCounts() {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"0::/pods.slice/a:cri-containerd:b\n", "pods.slice/a:cri-containerd:b/memory.max"},
        {"0::/job/step\n", "job/memory.high"},
        {"5:pids:/x\n4:cpu,memory:/job\n", "cpu,memory/job/memory.limit_in_bytes"},
        {"4:memory:/a:b\n0::/\n", "memory/a:b/memory.limit_in_bytes"},
    };
    for (const auto& [groups, file] : cases) {
        const Scratch root;
        root.write("proc/self/cgroup", groups);
        root.write("sys/fs/cgroup/memory.max", "max\n");
        QCOMPARE(cgroupMemoryCap(root.path()), UINT64_MAX);
        root.write("sys/fs/cgroup/" + file, "1000\n");
        QCOMPARE(cgroupMemoryCap(root.path()), 1000U);
    }
}

QTEST_GUILESS_MAIN(LoadDefaultsTest)
#include "load_defaults_test.moc"
