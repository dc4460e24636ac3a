#include "core/analysis/stall_set.h"
#include "core/model/slice_arguments.h"
#include "tests/core/darshan/darshan_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <cmath>
#include <fmt/ranges.h>
#include <random>

using namespace stallview;
using namespace stallview::darshan;
using namespace stallview::test;

class DarshanReaderTest : public QObject {
    Q_OBJECT
private slots:
    void readsEveryEncodingAlike();
    void splitsARegionOnlyBetweenRecords();
    void readsRecordsOfVariableSize();
    void convertsOldRecords();
    void nestsPosixInMpiIoAndWaitsOnce();
    void drawsSpansAndIdleRanksWithoutDxt();
    void keepsWholeModulesOfADamagedLog();
    void namesWhatItDoesNotRead();
    void readsParserTextAsPeopleHaveIt();
    void warnsOfBrokenText();
    void survivesCutsAndCorruption();
    void restoresWhatItSaved();
};

namespace {

constexpr Nanos kMs = kMillisecond;

std::string replacedAll(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string allTablesText(const TracePtr& trace) {
    std::string text;
    for (const SqlTable& table : darshanFormat().tables(trace))
        text += tableText(trace, table.name, fmt::format("{}", fmt::join(table.columns, " ")));
    return text;
}

std::string lanePaths(const TracePtr& trace, LaneKind kind) {
    std::string text;
    for (const Group& group : trace->groups)
        for (const LaneId lane : group.lanes)
            if (trace->lanes[lane].kind == kind)
                text += trace->lanePath(lane) + "\n";
    return text;
}

/// Everything that a user can do with a trace.
void useInEveryWay(const TracePtr& trace) {
    for (const Panel& panel : darshanFormat().panels(trace, {0}))
        panel.compute({}, {});
    for (const Diagnosis& diagnosis :
         diagnoseRuns(trace, {trace->start(), trace->start() + kSecond}))
        QVERIFY(!diagnosis.verdict.empty());
    const auto explainer = darshanFormat().explainer(trace, {});
    for (const Stall& stall : findStalls(*trace, 0).stalls)
        for (const Cause& cause : explainer->explain(stall, Explainer::Detail::Full).causes)
            QVERIFY(cause.range.begin >= stall.start && cause.range.end <= stall.end());
    QVERIFY(!(dump(*trace) + allTablesText(trace)).empty());
}

} // namespace

void DarshanReaderTest::readsEveryEncodingAlike() {
    Simulation simulation{.ranks = 5, .steps = 2, .stragglers = 0.5};
    const TracePtr reference = readDarshan(simulateLog(simulation));
    QCOMPARE(reference->totals.slices, simulation.segmentCount());
    QCOMPARE(warningsOf(reference), "");
    const auto essence = [](const TracePtr& trace) {
        return tableText(trace, "darshan_record", "module record_id rank name mount fs_type") +
               tableText(trace, "darshan_dxt", "module rank host name op offset length ts dur") +
               recordsText(trace, {});
    };
    for (const LogVersion& version : kLogVersions) {
        for (const Compression kind : {Compression::Zlib, Compression::Bzip2, Compression::None}) {
            for (const bool bigEndian : {false, true}) {
                simulation.encoding = {std::string(version.text), bigEndian, kind};
                const std::string bytes = simulateLog(simulation);
                QVERIFY(darshanFormat().recognises(bytes));
                QCOMPARE(essence(readDarshan(bytes)), essence(reference));
            }
        }
    }
    simulation.encoding = {};
    for (const unsigned threads : {1U, 3U, 8U})
        QCOMPARE(dump(*readDarshan(simulateLog(simulation), {.chunkBytes = threads},
                                   {.threads = threads})),
                 dump(*reference));
}

void DarshanReaderTest::splitsARegionOnlyBetweenRecords() {
    const std::string bytes = simulateLog({.ranks = 5, .steps = 3, .readsPerStep = 500});
    const std::string whole = dump(*readDarshan(bytes));
    for (const std::size_t chunkBytes : {1, 30'000})
        QCOMPARE(dump(*readDarshan(bytes, {chunkBytes}, {.threads = 3})), whole);

    // A record that goes on in the next stream.
    HandMadeLog log;
    Encoder record = log.writer.encoder();
    encodeDxtRecord(record, {1, 0}, "host", {{{{0, 8, 0, kMs}, {8, 8, kMs, kMs}}, {}}}, false);
    for (const std::string& part : {record.bytes().substr(0, 120), record.bytes().substr(120)})
        log.writer.addStream(ModuleId::DxtPosix, 1, compressed(part, Compression::Zlib));
    const TracePtr trace = readDarshan(log.writer.finish(), {1});
    QCOMPARE(tableText(trace, "darshan_dxt", "op offset"), "read 0\nread 8\n");
}

void DarshanReaderTest::readsRecordsOfVariableSize() {
    HandMadeLog log({.bigEndian = true});
    const std::uint64_t id = log.writer.addName("/data/f");
    Encoder lustre = log.writer.encoder();
    lustre.u64(id).i64(0).i64(2).i64(3);
    lustre.i64(65536).i64(2).i64(4).i64(17).i64(0).i64(-1).i64(0).text("fast", 16);
    lustre.i64(-1).i64(1).i64(0).i64(0).i64(0).i64(0).i64(0).text("", 16); // not in use
    lustre.i64(7).i64(9).i64(-1);
    lustre.u64(id).i64(1).i64(0).i64(0);
    Encoder mdhim = log.writer.encoder();
    encodeRecord(mdhim, ModuleId::Mdhim, recordLayout(ModuleId::Mdhim, 1), {id, 0},
                 {{"SERVERS", 2}});
    mdhim.i64(11).i64(12);
    encodeRecord(mdhim, ModuleId::Mdhim, recordLayout(ModuleId::Mdhim, 1), {id, 1}, {});
    mdhim.i64(0);
    Encoder heat = log.writer.encoder();
    encodeHeatMapRecord(heat, {id, 0}, 0.1, {{{1, 2}, {3, 4}}});
    encodeHeatMapRecord(heat, {id, 1}, 0.1, {{{5}, {6}}}); // one bin short
    log.addRaw(ModuleId::Lustre, 2, lustre).addRaw(ModuleId::Mdhim, 1, mdhim);
    const TracePtr trace = log.addRaw(ModuleId::Heatmap, 1, heat).read();

    QCOMPARE(warningsOf(trace), "");
    QCOMPARE(recordsText(trace, {{"module", "LUSTRE"}}),
             fmt::format("/data/f 0 1 2 65536 2 raid0,overstriped stale,init 0 -1 0 fast 7 9 {0}\n"
                         "/data/f 1 0 0 NULL NULL NULL NULL NULL NULL NULL NULL NULL NULL {0}\n",
                         id));
    QCOMPARE(recordsText(trace, {{"module", "MDHIM"}, {"counter", "SERVER_"}, {"layout", "long"}}),
             "/data/f 0 MDHIM_SERVER_0 11\n/data/f 0 MDHIM_SERVER_1 12\n");
    QCOMPARE(recordsText(trace, {{"module", "HEATMAP"}, {"rank", "1"}}),
             fmt::format("/data/f 1 0.100000 5 0 6 0 {}\n", id));
}

void DarshanReaderTest::convertsOldRecords() {
    HandMadeLog log({.version = "3.00"});
    const std::uint64_t id = log.writer.addName("/data/f");
    Encoder netcdf = log.writer.encoder();
    netcdf.u64(id).i64(-1).i64(3).i64(4).f64(1.5).f64(2.5);
    Encoder posix = log.writer.encoder();
    posix.u64(id).i64(0).text("", 6 * 8).i64(1).text("", 680 - 9 * 8); // it called fopen
    const TracePtr trace =
        log.addRaw(ModuleId::PnetcdfFile, 1, netcdf).addRaw(ModuleId::Posix, 1, posix).read();
    QCOMPARE(tableText(trace, "darshan_module", "module records"), "POSIX 0\nPNETCDF_FILE 1\n");
    const PanelSettings some{{"counter", "OPENS|CREATES|OPEN_START|CLOSE_END"}};
    QCOMPARE(recordsText(trace, some), fmt::format("/data/f -1 NULL 7 1.500000 2.500000 {}\n", id));

    const TracePtr text =
        readDarshan("PNETCDF\t-1\t9\tPNETCDF_INDEP_OPENS\t3\t/f\t/\text4\n"
                    "PNETCDF\t-1\t9\tPNETCDF_COLL_OPENS\t4\t/f\t/\text4\n"
                    "PNETCDF\t-1\t9\tPNETCDF_F_OPEN_TIMESTAMP\t1.5\t/f\t/\text4\n");
    QCOMPARE(recordsText(text, some), "/f -1 7 1.500000 9\n");
}

void DarshanReaderTest::nestsPosixInMpiIoAndWaitsOnce() {
    HandMadeLog log;
    log.addSegments(ModuleId::DxtMpiIo, "/data/a", 0, {}, {{64, 1 << 20, 0, 100 * kMs}});
    log.addSegments(ModuleId::DxtPosix, "/data/a", 0, {}, {{64, 1 << 20, 0, 100 * kMs}});
    log.addSegments(ModuleId::DxtPosix, "/data/b", 0, {{0, 8, 200 * kMs, 50 * kMs}}, {});
    log.addSegments(
        ModuleId::DxtPosix, "/data/b", 2,
        {{0, 8, 0, 30 * kMs, 501}, {8, 8, 0, 40 * kMs, 502}, {16, 0, 90 * kMs, -kMs, 501}}, {});
    const TracePtr trace = log.read();
    QCOMPARE(lanePaths(trace, LaneKind::Nested),
             "host0 / rank 0\nhost1 / rank 2, thread 1\nhost1 / rank 2, thread 2\n"
             "no traced I/O / rank 1\nno traced I/O / rank 3\n");
    QCOMPARE(trace->start(), 1'600'000'000 * kSecond);
    const Lane& lane = trace->lanes[0];
    QCOMPARE(trace->state(lane.rows[0].label(0)).name, "MPI-IO write");
    QCOMPARE(trace->state(lane.rows[1].label(0)).name, "POSIX write");
    QVERIFY(holds(SliceArguments(*trace).json(0, lane.rows[1].at(0)),
                  "\"offset\":64,\"length\":1048576,\"file\":\"/data/a\""));

    const StallSet stalls = findStalls(*trace, 0);
    QCOMPARE(trace->strings[stalls.groups[0].name], "/data/b");
    QCOMPARE(stalls.groups[0].total, 120 * kMs);
    QCOMPARE(stalls.groups[1].total, 100 * kMs);
    // 1 MiB in 0.1 s, counted in one layer only.
    const CounterSeries& written = trace->lanes.back().counter;
    QVERIFY(std::abs(written.extremes({0, written.size()}).high - 10) < 1e-6);
}

void DarshanReaderTest::drawsSpansAndIdleRanksWithoutDxt() {
    HandMadeLog log;
    CounterValues values{{"BYTES_WRITTEN", 10},         {"F_WRITE_TIME", 4},
                         {"F_SLOWEST_RANK_TIME", 1.5},  {"F_OPEN_START_TIMESTAMP", 1},
                         {"F_OPEN_END_TIMESTAMP", 1.1}, {"F_WRITE_START_TIMESTAMP", 2},
                         {"F_WRITE_END_TIMESTAMP", 6}};
    log.add(ModuleId::Posix, "/data/a", kAllRanks, values);
    values["F_SLOWEST_RANK_TIME"] = 2;
    log.add(ModuleId::MpiIo, "/data/a", kAllRanks, values);
    Encoder heat = log.writer.encoder();
    encodeHeatMapRecord(heat, {log.writer.addName("heatmap:POSIX"), 2}, 0.5, {{{0, 0}, {0, 10}}});
    log.addRaw(ModuleId::Heatmap, 1, heat);
    const TracePtr trace = log.read();

    QCOMPARE(lanePaths(trace, LaneKind::Nested), "POSIX spans / all ranks\n");
    QCOMPARE(lanePaths(trace, LaneKind::Outline), "MPI-IO spans / all ranks\n");
    QCOMPARE(trace->groups.front().lanes.size(), 4U);
    QCOMPARE(trace->lanes[2].counter.at(1).value, 10);
    QCOMPARE(trace->totals.slices, 6U); // never closed: in use until the last write
    QCOMPARE(trace->totals.duration, 2 * (5000 + 100 + 4000) * kMs);
    QCOMPARE(findStalls(*trace, 0).total, 2 * kSecond);
    QVERIFY(holds(trace->diagnostics.all().front().message, "DXT_ENABLE_IO_TRACE=1"));

    log.writer.job.ranks = 65536;
    const TracePtr huge = log.read();
    QCOMPARE(huge->groups.front().lanes.size(), 1024U);
    QCOMPARE(huge->lanes[1023].name, "ranks 65472-65535");
}

void DarshanReaderTest::keepsWholeModulesOfADamagedLog() {
    const std::string bytes = simulateLog({.ranks = 2});
    const TracePtr cut = readDarshan(bytes.substr(0, bytes.size() - 5));
    QVERIFY(holds(warningsOf(cut), "the HEATMAP module is cut or corrupt"));
    QCOMPARE(tableText(cut, "darshan_module", "module"), "POSIX\nMPI-IO\nDXT_POSIX\nDXT_MPIIO\n");

    std::string corrupt = bytes;
    std::uint64_t posixOffset = 0;
    std::memcpy(&posixOffset, bytes.data() + 64, sizeof posixOffset);
    corrupt[posixOffset + 40] ^= 0x10;
    const TracePtr flipped = readDarshan(corrupt);
    QVERIFY(holds(warningsOf(flipped), "the POSIX module is cut or corrupt"));
    QCOMPARE(flipped->totals.slices, cut->totals.slices);

    HandMadeLog boasting;
    Encoder dxt = boasting.writer.encoder();
    dxt.u64(1).i64(0).i64(0).text("host", kHostNameBytes).i64(4'000'000'000).i64(0);
    QVERIFY(holds(warningsOf(boasting.addRaw(ModuleId::DxtPosix, 1, dxt).read()),
                  "middle of a record"));
    QVERIFY(holds(errorOf([&] { readDarshan(bytes.substr(0, 100)); }), "cut off in its header"));
    QVERIFY(
        holds(errorOf([&] { readDarshan(bytes.substr(0, 1340)); }), "no part of the log is whole"));
}

void DarshanReaderTest::namesWhatItDoesNotRead() {
    HandMadeLog log({.version = "3.21", .bigEndian = true});
    log.add(ModuleId::Posix, "/a", 0, {}).addRaw(ModuleId::Stdio, 9, Encoder().u64(1));
    std::string bytes = log.writer.finish();
    bytes[23] = 1 << 1;           // the partial flag of POSIX's slot
    bytes[40 + 15 * 16 + 15] = 1; // a length in the last slot
    const TracePtr trace = readDarshan(bytes);
    QVERIFY(holds(warningsOf(trace), "the STDIO module was skipped: it has version 9"));
    QVERIFY(holds(warningsOf(trace), "unknown module in slot 15"));
    QVERIFY(holds(warningsOf(trace), "the POSIX data is partial"));
    QCOMPARE(tableText(trace, "darshan_module", "module records partial"), "POSIX 1 1\n");

    for (const auto& [version, message] :
         {std::pair{"2.06", "Darshan 2.x log"}, {"3.99", "3.99"}}) {
        bytes.replace(0, 4, version);
        QVERIFY(darshanFormat().recognises(bytes));
        QVERIFY(holds(errorOf([&] { readDarshan(bytes); }), message));
    }
    QVERIFY(!darshanFormat().recognises("3.41 is a number\n"));
    QVERIFY(!darshanFormat().recognises("[{\"name\": \"# darshan log version: 3.41\"}]"));
}

void DarshanReaderTest::readsParserTextAsPeopleHaveIt() {
    const TracePtr reference = readDarshan(kParserText);
    QCOMPARE(warningsOf(reference), "");
    QCOMPARE(tableText(reference, "darshan_counter", "record_id name value"),
             "18446744073709551610 /data/été 1.dat NULL\n18446744073709551610 /data/été 1.dat 300\n"
             "18446744073709551610 /data/été 1.dat 0.750000\n");
    QCOMPARE(tableText(reference, "darshan_dxt", "host op segment offset length dur"),
             "n1 write 0 0 50 100000000\nn1 read 0 0 100 500000000\nn1 read 1 100 200 252500000\n");

    std::string commas = kParserText;
    for (const char* digit : {"0", "1", "2"})
        for (const char* blank : {" ", "\t"})
            for (const char* next : {"0", "1", "2", "5", "7"})
                commas = replacedAll(commas, fmt::format("{}{}.{}", blank, digit, next),
                                     fmt::format("{}{},{}", blank, digit, next));
    QVERIFY(holds(commas, "0,750000"));
    for (const std::string& text :
         {replacedAll(kParserText, "\n", "\r\n"), replacedAll(kParserText, "\n", "\n\n"),
          replacedAll(kParserText, "\t", "    "), replacedAll(kParserText, "\n", "  \n"),
          "Loading darshan/3.4\n$ darshan-parser a.darshan\n" + kParserText,
          kParserText.substr(0, kParserText.size() - 1), commas,
          replacedAll(kParserText, "\n", "\r")}) {
        QVERIFY(darshanFormat().recognises(text));
        for (const std::size_t chunkBytes : {1, 50, 1 << 20}) {
            const TracePtr trace = readDarshan(text, {chunkBytes});
            QCOMPARE(dump(*trace) + allTablesText(trace),
                     dump(*reference) + allTablesText(reference));
        }
    }
}

void DarshanReaderTest::warnsOfBrokenText() {
    const TracePtr cut = readDarshan(kParserText.substr(0, kParserText.size() - 3));
    QCOMPARE(cut->totals.slices, 2U);
    QVERIFY(holds(warningsOf(cut), "2 of 3"));
    QVERIFY(holds(warningsOf(readDarshan(replacedAll(kParserText, "\t300", "\t3x0"))), "line 14"));
    QVERIFY(holds(warningsOf(readDarshan(kParserText.substr(0, kParserText.find("POSIX\t")))),
                  "--show-incomplete"));
    QVERIFY(holds(errorOf([] { readDarshan("# darshan log version: 2.06\n"); }), "2.x"));
}

void DarshanReaderTest::survivesCutsAndCorruption() {
    std::mt19937_64 random(6);
    Simulation small{.ranks = 2, .steps = 2, .readsPerStep = 2, .stragglers = 0.5};
    std::vector<std::string> fixtures{kParserText, simulateLog(small)};
    small.encoding = {"3.21", false, Compression::None};
    fixtures.push_back(simulateLog(small));
    small.dxt = false;
    fixtures.push_back(simulateLog(small));
    small.encoding.compression = Compression::Bzip2;
    fixtures.push_back(simulateLog(small));
    for (const std::string& fixture : fixtures) {
        int opened = 0;
        for (int round = 0; round < 250; ++round) {
            std::string bytes = fixture;
            if (round % 3 == 0)
                bytes.resize(random() % bytes.size());
            for (int i = 0; round % 3 != 0 && i <= round % 40; ++i)
                bytes[random() % bytes.size()] = static_cast<char>(random());
            TracePtr trace;
            if (errorOf([&] { trace = readDarshan(bytes, {.chunkBytes = 64}); }).empty())
                QFAIL("an error without a message");
            if (!trace)
                continue;
            ++opened;
            useInEveryWay(trace);
            if (round % 3 == 0 && &fixture != fixtures.data())
                QVERIFY(trace->diagnostics.hasWarnings());
        }
        QVERIFY(opened > 50);
    }
}

void DarshanReaderTest::restoresWhatItSaved() {
    const auto withData = [](const TracePtr& trace, std::string_view saved) {
        auto copy = std::make_shared<Trace>(*trace);
        copy->sources[0].data = darshanFormat().restoreData(saved, {});
        return TracePtr(copy);
    };
    for (const std::string& input : {simulateLog({}), kParserText}) {
        const TracePtr trace = readDarshan(input);
        QCOMPARE(allTablesText(withData(trace, logIn(trace).save())), allTablesText(trace));
    }
    const TracePtr trace = readDarshan(kParserText);
    const std::string saved = logIn(trace).save();
    for (std::size_t size = 0; size < saved.size(); ++size)
        QVERIFY(
            holds(errorOf([&] { withData(trace, saved.substr(0, size)); }), "saved Darshan data"));
    const std::string firstVersion = readFile(sourcePath("tests/core/darshan/saved_log_v1.bin"));
    QCOMPARE(allTablesText(withData(trace, firstVersion)), allTablesText(trace));
}

QTEST_GUILESS_MAIN(DarshanReaderTest)
#include "darshan_reader_test.moc"
