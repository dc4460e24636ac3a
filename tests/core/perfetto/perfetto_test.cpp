#include "core/analysis/stall_set.h"
#include "core/compare/compare.h"
#include "core/diagnosis/gpu/device_work.h"
#include "core/formats/perfetto/perfetto_format.h"
#include "core/formats/streamed_format.h"
#include "core/load/file_reading.h"
#include "core/write/sqlite_writer.h"
#include "tests/core/perfetto/perfetto_fixtures.h"
#include "tests/support/database_traces.h"

using namespace stallview;
using namespace stallview::test;
using namespace stallview::test::proto;

namespace {

Trace readPackets(const std::string& bytes, std::size_t chunkBytes = 1 << 20,
                  unsigned threads = 1) {
    return readBytes(perfettoFormat(), bytes, {.chunkBytes = chunkBytes}, {.threads = threads});
}

TracePtr loadBytes(const std::string& bytes) {
    const Scratch folder;
    return loadTrace({.paths = {folder.write("trace", bytes)}});
}

/// Returns "group / lane: name start..end" of each slice, on a line of its own.
QString outlineOf(const Trace& trace) {
    std::string all;
    for (const Group& group : trace.groups) {
        for (const LaneId lane : group.lanes) {
            for (const Row& row : trace.lanes[lane].rows) {
                row.forEach([&](const Slice& each, std::size_t) {
                    all += fmt::format("{} / {}: {} {}..{}\n", group.name, trace.lanes[lane].name,
                                       trace.name(each.label), each.start, each.end());
                });
            }
        }
    }
    return QString::fromStdString(all);
}

std::string summaryOf(const Trace& trace, std::string_view key) {
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.key == key)
            return diagnostic.summary();
    }
    return "(none)";
}

/// Reads `bytes` as they are appended, `step` at a time, with a snapshot after each.
Trace readGrowing(const std::string& bytes, std::size_t step,
                  const std::function<void(const Trace&, std::size_t)>& onSnapshot = {}) {
    MemorySource source;
    const std::unique_ptr<Reader> reader = perfettoFormat().open({"input"});
    for (std::size_t at = 0; at < bytes.size(); at += step) {
        source.append(std::string_view(bytes).substr(at, step));
        reader->read(source, {.threads = 1}, {});
        if (const std::optional<Trace> trace = reader->snapshot({.threads = 1});
            trace && onSnapshot)
            onSnapshot(*trace, at + step);
    }
    return reader->finish({});
}

const std::string kMain = process(1, 40, "app") + thread(2, 40, 2, "main");

std::string samplePath(const std::string& name) {
    return sharedPath("samples/perfetto/" + name);
}

} // namespace

class PerfettoTest : public QObject {
    Q_OBJECT
private slots:
    void aNameIsNeverTakenForAnothersCategory() {
        const std::string bytes =
            kMain + begin(1, 2, "a") + end(2, 2, part(22, "io")) + slice(3, 4, 2, "ioo");
        QCOMPARE(outlineOf(readPackets(bytes)), "app / main: a 1..2\napp / main: ioo 3..4\n");
    }

    void isToldFromOtherFiles() {
        for (const std::string& bytes :
             {sdkTrace(1), zlibPacket(kMain), zstdPacket(kMain), zlibPacket(kMain).substr(0, 9),
              kMain + begin(1, 2, "{\"traceEvents\": [{\"ph\": \"X\", \"ts\": 1}]}")})
            QCOMPARE(detectFormat(bytes), &perfettoFormat());
        // The first is the shape of TensorFlow's .xplane.pb, and the second decodes as a packet.
        for (const std::string& bytes :
             {part(1, number(1, 1) + part(2, "/host:CPU") + part(3, number(1, 2))),
              "\n " + std::string(32, 'P'), std::string("\n\n{\"traceEvents\":[]}"),
              std::string("\n")})
            QVERIFY(!perfettoFormat().recognises(bytes));
        QVERIFY(dynamic_cast<const StreamedFormat*>(&perfettoFormat()) != nullptr);
    }

    void eachSequenceHasItsOwnTextsDefaultsAndClock() {
        const Trace trace = readPackets(sdkTrace(2));
        QCOMPARE(outlineOf(trace),
                 "server / consumer: use0 1700000000001160000..1700000000001180000\n"
                 "server / consumer: use1 1700000000001260000..1700000000001280000\n"
                 "server / producer: make0 1700000000001101000..1700000000001151000\n"
                 "server / producer: make1 1700000000001201000..1700000000001251000\n");
        VERIFY_MENTIONS(dump(trace), "'use1' 'work' Running 0 {\"use\":1}");
        VERIFY_MENTIONS(dump(trace), "{\"make\":0}");
        QVERIFY(trace.diagnostics.all().empty());
    }

    void aTerminatingIdEndsItsFlow() {
        QCOMPARE(QString::fromStdString(flowsOf(readPackets(sdkTrace(2)))),
                 "2: make0 -> use0\n2: make1 -> use1\n");
        const Trace chain = readPackets(kMain + slice(50, 60, 2, "c", number(42, 7)) +
                                        slice(10, 20, 2, "a", part(36, "\x07")) +
                                        slice(30, 40, 2, "b", fixed(47, 7)));
        QCOMPARE(QString::fromStdString(flowsOf(chain)), "2: a -> b\n2: b -> c\n");
    }

    void anIdMeansItsLatestTextUntilTheStateIsCleared() {
        const auto named = [](int time, const std::string& more) {
            return packet(more + number(8, time) +
                          part(11, number(9, 1) + number(11, 2) + number(10, 1))) +
                   end(time + 1, 2);
        };
        const Trace trace = readPackets(kMain + named(10, interned(2, 1, "a")) + named(20, {}) +
                                        named(30, interned(2, 1, "b")) + named(40, number(41, 1)));
        QCOMPARE(outlineOf(trace), "app / main: a 10..11\napp / main: a 20..21\n"
                                   "app / main: b 30..31\napp / main: unknown 1 40..41\n");
        QVERIFY(hasDiagnostic(trace, "unknown_name"));
    }

    void eventsThatNeedLostStateAreSkipped() {
        const std::string instant = number(8, 5) + part(11, number(9, 3) + number(11, 2));
        const std::string needy = packet(kNeedsState + instant, 2);
        const Trace trace =
            readPackets(kMain + needy + packet(kClears, 2) + needy + packet(number(42, 1), 2) +
                        needy + packet(instant, 2) + packet(kClears, 2) + needy);
        QCOMPARE(trace.totals.instants, 3U);
        VERIFY_MENTIONS(summaryOf(trace, "state_lost"), "2 times");
        QVERIFY(hasDiagnostic(trace, "packets_lost"));
        QVERIFY(readPackets(packet(kClears + number(42, 1), 2) + kMain + needy)
                    .diagnostics.all()
                    .empty());
    }

    void timesMoveByTheLatestSnapshotBeforeThem() {
        const auto instant = [](int clock, std::int64_t time, const std::string& more = {}) {
            return packet(number(8, time) + number(58, clock) +
                          part(11, number(9, 3) + number(11, 2) + more));
        };
        const std::string start =
            kMain + packet(part(6, reading(6, 1000) + reading(3, 100) + number(2, 3))) +
            packet(part(6, reading(6, 5000) + reading(3, 200)));
        const auto timeOf = [&](const std::string& bytes) {
            return readPackets(start + bytes).extent().begin;
        };
        QCOMPARE(timeOf(instant(6, 950)), 50);
        QCOMPARE(timeOf(instant(6, 1050)), 150);
        QCOMPARE(timeOf(instant(6, 5050)), 250);
        QCOMPARE(timeOf(instant(0, 5050)), 5050);
        QCOMPARE(timeOf(instant(6, 1, number(16, 7))), 7000);
        QCOMPARE(timeOf(instant(200, 77)), 77);
        QVERIFY(hasDiagnostic(readPackets(start + instant(200, 77)), "unknown_clock"));
        const Trace unusable =
            readPackets(start + instant(64, 1) + instant(3, INT64_MAX) +
                        instant(3, 1, number(16, INT64_MAX / 2)) + packet(part(11, number(9, 3))));
        QCOMPARE(unusable.totals.instants, 0U);
        VERIFY_MENTIONS(summaryOf(unusable, "no_time"), "4 times");
    }

    void joinedTracesOfTwoHostsGiveAWarning() {
        const auto bootedAt = [](Nanos boot) {
            return packet(part(6, reading(6, 1000) + reading(1, boot + 1000))) + kMain +
                   slice(1000, 2000, 2, "a");
        };
        const std::string first = bootedAt(100 * kSecond);
        QVERIFY(!hasDiagnostic(readPackets(first + bootedAt(100 * kSecond + 50)), "clock_jumps"));
        QVERIFY(hasDiagnostic(readPackets(first + bootedAt(200 * kSecond)), "clock_jumps"));
        QVERIFY(hasDiagnostic(readPackets(first + bootedAt(50 * kSecond)), "clock_jumps"));
    }

    void olderWritersCountFromTheirThreadsDescriptor() {
        const auto after = [](int microseconds, char phase) {
            return packet(
                part(11, number(1, microseconds) + part(23, "a") + part(6, number(2, phase))));
        };
        QCOMPARE(outlineOf(readPackets(packet(part(43, number(1, 40) + part(6, "app"))) +
                                       packet(part(44, number(1, 40) + number(2, 2) +
                                                           part(5, "main") + number(6, 10))) +
                                       after(1, 'B') + after(2, 'E'))),
                 "app / main: a 11000..13000\n");
    }

    void descriptorsAndSnapshotsMayFollowTheirEvents() {
        const Trace trace = readPackets(lateTrace());
        QCOMPARE(outlineOf(trace),
                 "app / main: shifted 105..140\napp / jobs (async): early 10..20\n");
        QVERIFY(trace.diagnostics.all().empty());
    }

    void plainTracksAreWorkersUnlessThereAreThreads() {
        const std::string tracks = child(3, 1, "w") + child(4, 1, "w") + begin(10, 3, "a") +
                                   begin(20, 4, "b") + end(30, 3) + end(40, 4);
        const Trace workers = readPackets(process(1, 40, "app") + tracks);
        QCOMPARE(workers.lanes.size(), 2U);
        QCOMPARE(workers.lanes[0].role, LaneRole::Worker);
        const Trace beside = readPackets(kMain + tracks);
        QCOMPARE(outlineOf(beside), "app / w (async): a 10..30\napp / w (async): b 20..40\n");
        QCOMPARE(beside.lanes[0].role, LaneRole::Summary);
    }

    void tracksWithoutAProcessAreGlobal() {
        QCOMPARE(outlineOf(readPackets(child(3, 4, "loop") + child(4, 3, "other") +
                                       slice(1, 2, 3, "a") + slice(3, 4, 9, "b"))),
                 "Global / loop: a 1..2\nGlobal / Track 9: b 3..4\n");
    }

    void readsLegacyEventsCountersAndArguments() {
        const Trace trace = readPackets(variedTrace());
        QCOMPARE(outlineOf(trace), "browser / main: task 1000..9000\n"
                                   "browser / main: complete 2000..4000\n"
                                   "browser / Thread 3: moved 6000..7000\n"
                                   "browser / Async: request 3000..8000\n"
                                   "browser / Async: old 3000..5000\n");
        QCOMPARE(QString::fromStdString(flowsOf(trace)), "2: complete -> moved\n");
        QCOMPARE(trace.totals.instants, 1U);
        QCOMPARE(trace.totals.counterPoints, 3U);
        for (const char* text : {kVariedArguments, "'heap: used'", "point at 7000 is 3\n",
                                 "point at 1000 is 2048\n", "point at 2000 is 2560\n"})
            VERIFY_MENTIONS(dump(trace), text);
        QCOMPARE(trace.lanes.back().unit, "bytes");
        QVERIFY(!trace.diagnostics.hasWarnings());
    }

    void countersOfOneNameStayApart() {
        const auto counter = [](int uuid) {
            return child(uuid, 1, "n", part(8, {})) +
                   eventAt(1, number(9, 4) + number(11, uuid) + number(30, uuid));
        };
        QCOMPARE(readPackets(kMain + counter(3) + counter(4)).lanes.size(), 2U);
    }

    void sampledCountersHaveAGroupOfTheirOwn() {
        const Trace trace = readPackets(kMain + slice(1, 2, 2, "a") +
                                        child(3, 1, "CPU Frequency [0] (S)", part(8, {})) +
                                        eventAt(1, number(9, 4) + number(11, 3) + number(30, 1)));
        QCOMPARE(trace.groups.size(), 2U);
        QCOMPARE(trace.groups.back().name, "Sampled counters");
    }

    void deepArgumentsAreCutShort() {
        std::string deep = number(4, 1);
        for (int depth = 0; depth < 3000; ++depth)
            deep = part(12, deep);
        VERIFY_MENTIONS(dump(readPackets(kMain + slice(1, 2, 2, "a", argument("deep", deep)))),
                        "[[\"…\"]]");
    }

    void aGpuWaitsForItsHost() {
        const TracePtr trace = loadBytes(rocprofTrace(5));
        QCOMPARE(findDevices(*trace).size(), 1U);
        QCOMPARE(findDevices(*trace).front().hosts.size(), 2U);
        QVERIFY(outlineOf(*trace).contains("GPU (agent 4) / Stream 1: multiply 1130000..1230000"));
        QVERIFY(outlineOf(*trace).contains("app / Thread 41: hsa_init"));
        const StallSet found = findStalls(*trace, 30 * kMicrosecond);
        QCOMPARE(found.stalls.size(), 4U);
        for (const Stall& stall : found.stalls)
            QCOMPARE(trace->name(stall.label), "prepare");
    }

    void workGoesToItsOwnGpuAndFollowsFromItsLaunch() {
        const auto kernel = [](int from, int to, const std::string& name, int gpu) {
            return slice(from, to, 3, name,
                         part(22, "kernel_dispatch") + fixed(47, 1) +
                             argument("agent", number(3, gpu)));
        };
        const Trace trace = readPackets(
            kMain + child(3, 1, "Q") + slice(1, 2, 2, "graph", part(22, "hip_api") + fixed(47, 1)) +
            kernel(10, 30, "a", 1) + kernel(20, 40, "b", 1) + kernel(25, 50, "c", 2) +
            slice(60, 70, 3, "MEMORY_COPY_DEVICE_TO_HOST",
                  part(22, "memory_copy") + argument("src_agent", number(3, 2)) +
                      argument("dst_agent", number(3, 0))));
        QCOMPARE(
            outlineOf(trace),
            "app / main: graph 1..2\nGPU (agent 1) / Q: a 10..30\nGPU (agent 1) / Q: b 20..40\n"
            "GPU (agent 2) / Q: c 25..50\nGPU (agent 2) / Q: MEMORY_COPY_DEVICE_TO_HOST 60..70\n");
        QCOMPARE(QString::fromStdString(flowsOf(trace)),
                 "2: graph -> a\n2: graph -> b\n2: graph -> c\n");
    }

    void comparesWithAGpuTraceOfAnotherFormat() {
        std::string events;
        for (int i = 1; i <= 5; ++i)
            events += fmt::format(
                R"({{"ph":"X","cat":"kernel","name":"multiply","pid":0,"tid":7,"ts":{},"dur":50}},)",
                i * 1120);
        const Comparison result =
            compareTraces(loadBytes("[" + events), loadBytes(rocprofTrace(5)), {});
        const auto row = std::ranges::find(result.rows, "multiply (GPU)", &ComparedName::name);
        QVERIFY(row != result.rows.end());
        QCOMPARE(row->a.total, 250 * kMicrosecond);
        QCOMPARE(row->b.total, 500 * kMicrosecond);
        QVERIFY(areComparable(*loadBytes("[" + events), *loadBytes(sdkTrace(2))));
    }

    void compressedPacketsAreReadInTheirPlace() {
        const std::string whole = sdkTrace(3);
        const std::size_t half = sdkTrace(1).size();
        QCOMPARE(dump(readPackets(zlibPacket(whole.substr(0, half)) + '\0' +
                                  zstdPacket(whole.substr(half)))),
                 dump(readPackets(whole)));
        // These unpack to more than one piece holds.
        const std::string padding = zstdPacket(packet(part(900, std::string(9 << 20, 'x'))));
        QCOMPARE(dump(readPackets(padding + padding + padding + whole)), dump(readPackets(whole)));
    }

    void damageKeepsWhatCameBeforeAndSaysWhere() {
        const std::string good = kMain + slice(1, 2, 2, "kept");
        std::string corrupt = zlibPacket(kMain);
        corrupt.back() ^= 1;
        const std::vector<std::pair<std::string, std::string>> cases = {
            {"junk", "no packet starts there"},
            {"\n\xff\xff\xff\x7f", "a packet is longer than the limit of 64 MiB"},
            {part(1, "\x0f"), "a packet is not valid protobuf"},
            {packet(part(60, "\x0f")), "a packet is not valid protobuf"},
            {corrupt, "compressed packets cannot be unpacked"},
            {part(1, part(133, "\x28\xb5")), "compressed packets cannot be unpacked"},
            {zlibPacket("junk"), "compressed packets hold something that is no packet"},
            {zlibPacket(zlibPacket(kMain)), "compressed packets hold compressed packets"},
            {zstdPacket(std::string(65 << 20, '\0')),
             "compressed packets unpack to more than the limit of 64 MiB"}};
        for (const auto& [damage, cause] : cases) {
            for (const std::size_t chunkBytes : {7, 1 << 20}) {
                const Trace trace =
                    readPackets(good + damage + slice(3, 4, 2, "lost"), chunkBytes, 3);
                QCOMPARE(outlineOf(trace), "app / main: kept 1..2\n");
                VERIFY_MENTIONS(summaryOf(trace, "cut_by_damage"),
                                fmt::format("(byte {}: {})", good.size(), cause));
            }
        }
        QCOMPARE(errorOf([&] { (void)readPackets(corrupt); }),
                 "at byte 0, compressed packets cannot be unpacked");
    }

    void aDamagedEventIsSkippedAlone() {
        const Trace trace = readPackets(kMain + eventAt(1, "\x0f") + slice(3, 4, 2, "kept"));
        QCOMPARE(outlineOf(trace), "app / main: kept 3..4\n");
        VERIFY_MENTIONS(summaryOf(trace, "damaged_events"), fmt::format("byte {}", kMain.size()));
    }

    void aCutFileOpensUpToItsLastWholePacket() {
        const std::string good = kMain + slice(1, 2, 2, "kept");
        const std::string last = begin(3, 2, std::string(200, 'x'));
        for (std::size_t size = 1; size < last.size(); ++size) {
            const Trace trace = readPackets(good + last.substr(0, size));
            QCOMPARE(outlineOf(trace), "app / main: kept 1..2\n");
            VERIFY_MENTIONS(summaryOf(trace, "cut_packet"), fmt::format("(byte {})", good.size()));
        }
    }

    void saysWhatWasLeftUnread() {
        const std::string ftrace = packet(part(1, number(1, 0)));
        const TracePtr trace = loadBytes(ftrace + ftrace + packet(part(66, {})));
        VERIFY_MENTIONS(summaryOf(*trace, "kernel_data_not_read"), "2 packets of ftrace");
        VERIFY_MENTIONS(summaryOf(*trace, "packets_not_read"), "1 packet of stack samples");
        QVERIFY(trace->diagnostics.hasWarnings());
        const Trace mixed = readPackets(ftrace + sdkTrace(1));
        QVERIFY(hasDiagnostic(mixed, "kernel_data_not_read") && !mixed.diagnostics.hasWarnings());
    }

    void theResultDependsOnNeitherChunksNorThreadsNorSnapshots() {
        for (const std::string& bytes :
             {sdkTrace(6), rocprofTrace(6), variedTrace(), lateTrace(), secretTrace(),
              zlibPacket(sdkTrace(2)) + std::string(3, '\0') + zstdPacket(variedTrace()) +
                  "\n\x05"}) {
            const std::string expected = dump(readPackets(bytes));
            for (const std::size_t size : {1, 13, 100, 1000}) {
                QCOMPARE(dump(readPackets(bytes, size, 1)), expected);
                QCOMPARE(dump(readPackets(bytes, size, 4)), expected);
                QCOMPARE(dump(readGrowing(bytes, size)), expected);
            }
        }
    }

    void eachSnapshotIsWhatTheBytesSoFarHold() {
        for (const std::string& bytes : {sdkTrace(4), rocprofTrace(4)}) {
            int snapshots = 0;
            (void)readGrowing(bytes, 11, [&](Trace trace, std::size_t size) {
                Trace whole = readPackets(bytes.substr(0, size));
                QVERIFY(!trace.diagnostics.hasWarnings());
                trace.diagnostics = whole.diagnostics = {};
                QCOMPARE(dump(trace), dump(whole));
                ++snapshots;
            });
            QVERIFY(snapshots > 30);
        }
    }

    void aWorkerThatAppearsLaterIsExplainedByAnEarlierFlow() {
        const std::string loop =
            kMain + proto::thread(3, 40, 3, "worker") + slice(10, 500, 2, "RunTask", fixed(47, 1));
        const std::string bytes =
            loop + slice(1, 2, 3, "first") + slice(600, 700, 3, "second", fixed(48, 1));
        VERIFY_MENTIONS(dump(readPackets(bytes)),
                        "wait at 2 for 598 'second' 'flow' slice 3 cause 1");
        QCOMPARE(dump(readGrowing(bytes, loop.size())), dump(readPackets(bytes)));
    }

    void theEmptyFilesOfHelperProcessesAreNoRuns() {
        const Scratch folder;
        folder.write("run/1_results.pftrace", process(1, 39, "sh"));
        folder.write("run/2_results.pftrace",
                     packet(part(6, reading(6, 0) + reading(1, 1'700'000'000 * kSecond))) +
                         rocprofTrace(3));
        const TracePtr trace = loadTrace({.paths = {folder.path("run")}});
        QCOMPARE(trace->sources.size(), 2U);
        QCOMPARE(runsOf(trace).size(), 1U);
    }

    void opensCompressedInAFolderAndFromItsExport() {
        const Scratch folder;
        folder.write("run/a.pftrace.gz", gzipped(rocprofTrace(3)));
        folder.write("run/b.proto", variedTrace());
        const TracePtr trace = loadTrace({.paths = {folder.path("run")}});
        QCOMPARE(trace->sources.size(), 2U);
        QCOMPARE(trace->totals.slices, 15U);
        writeSqliteExport(trace, trace->rule.threshold, folder.path("out.sqlite"));
        const TracePtr reopened = loadTrace({.paths = {folder.path("out.sqlite")}});
        QCOMPARE(reopened->format, "perfetto");
        QCOMPARE(dump(*reopened), dump(*trace));
        QCOMPARE(diagnoseRuns(reopened).front().verdict, diagnoseRuns(trace).front().verdict);
    }

    void samplesHaveTheirExpectedCounts() {
        REQUIRE_SHARED();
        checkExpectedRows("samples/perfetto/", 10);
    }

    void samplesAreTheSameInPieces() {
        REQUIRE_SHARED();
        for (const std::string& bytes : {readGzipFile(samplePath("chrome120-android.pftrace.gz")),
                                         readGzipFile(samplePath("chromium156.pftrace.gz")),
                                         readFile(samplePath("rocprofv3-streams.pftrace")),
                                         readFile(samplePath("omnitrace-stray-zero.proto")),
                                         readFile(samplePath("rust-tracing-perfetto.pftrace"))}) {
            const std::string expected = dump(readPackets(bytes));
            QVERIFY(dump(readPackets(bytes, 5000, 3)) == expected);
            QVERIFY(dump(readGrowing(bytes, bytes.size() / 9)) == expected);
        }
    }

    void samplesThatAreWholeHaveNoWarnings() {
        REQUIRE_SHARED();
        for (const char* name :
             {"python-tg4perfetto.perfetto-trace", "rust-tracing-perfetto.pftrace",
              "rocprofv3-empty.pftrace", "omnitrace-stray-zero.proto"})
            QVERIFY2(!loadTrace({.paths = {samplePath(name)}})->diagnostics.hasWarnings(), name);
    }

    void anAppThatWaitsForInputHasNoProblem() {
        REQUIRE_SHARED();
        const TracePtr trace = loadTrace({.paths = {samplePath("lynx-compressed.pftrace")}});
        VERIFY_MENTIONS(diagnoseRuns(trace).front().verdict, "event loop");
    }

    void eachKernelOfTheSamplesHasItsLaunch() {
        REQUIRE_SHARED();
        for (const char* name : {"rocprofv3-queues.pftrace", "rocprofv3-streams.pftrace",
                                 "rocprof-sys.proto", "omnitrace-stray-zero.proto"}) {
            const TracePtr trace = loadTrace({.paths = {samplePath(name)}});
            const std::vector<DeviceLanes> devices = findDevices(*trace);
            QCOMPARE(devices.size(), 1U);
            std::size_t work = 0;
            for (const LaneId lane : devices.front().streams)
                work += trace->lanes[lane].sliceCount();
            QCOMPARE(trace->findFlows().size(), work);
        }
    }
};

QTEST_GUILESS_MAIN(PerfettoTest)
#include "perfetto_test.moc"
