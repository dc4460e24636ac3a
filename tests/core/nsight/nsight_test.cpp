#include "core/analysis/stall_set.h"
#include "core/diagnosis/causes.h"
#include "core/diagnosis/gpu/device_work.h"
#include "core/write/chrome_writer.h"
#include "tests/core/nsight/nsight_fixtures.h"
#include "tests/support/database_traces.h"

using namespace stallview;
using namespace stallview::test;

namespace {

TracePtr nsightSamples(std::vector<std::string> names) {
    for (std::string& name : names)
        name = sharedPath(fmt::format("samples/nsight/{}.sqlite.gz", name));
    return loadTrace({.paths = std::move(names)});
}

TracePtr convertedToJson(const TracePtr& trace) {
    std::string json;
    writeChromeJson(*trace, [&json](std::string_view piece) { json += piece; });
    const Scratch folder;
    return loadTrace({.paths = {folder.write("converted.json", json)}});
}

/// Returns the SQL of an export whose one process, of pid 1, spends 10 ms in `call`.
std::string sessionAt(int second, const std::string& call, std::optional<int> rank = {}) {
    return fmt::format(R"(
create table StringIds as select 1 as id, '{}' as value; create table ThreadNames(globalTid, nameId);
create table TARGET_INFO_SESSION_START_TIME as select (1700000000 + {}) * 1000000000 as utcEpochNs;
create table MPI_OTHER_EVENTS as select 0 as start, 10000000 as end, (1 << 24) + 1 as globalTid,
    1 as textId;
create table MPI_RANKS as select (1 << 24) + 1 as globalTid, {} as rank where {};)",
                       call, second, rank.value_or(0), rank.has_value());
}

} // namespace

class NsightTest : public QObject {
    Q_OBJECT
private slots:
    void readsEachKindOfRow() {
        const TracePtr trace = loadDatabase(kNsightExport);
        QCOMPARE(trace->totals.slices, 15U);
        QCOMPARE(trace->totals.unfinished, 1U);
        QCOMPARE(trace->totals.instants, 1U);
        QCOMPARE(trace->totals.counterPoints, 3U);
        QCOMPARE(trace->extent().begin, 1'700'000'000 * kSecond);
        QCOMPARE(trace->extent().length(), 8 * kMillisecond);
        for (const char* line :
             {"\ncuda_runtime: cudaLaunchKernel\n", "\ncuda_driver: cuLaunchKernel\n",
              "\nkernel: CUDA graph 4\n", "\ngpu_memcpy: Memcpy HtoD (Pageable -> Device)\n",
              "\nuser_annotation: prepare\n", "\nmpi: MPI_Waitall\n"})
            VERIFY_MENTIONS(slicesOf(*trace), line);
        QVERIFY(hasDiagnostic(*trace, "whole_graphs"));
        QVERIFY(!mentions(dump(*trace), "stallview-canary"));
    }

    void keepsEachProcessWithItsOwnGpu() {
        const TracePtr trace = loadDatabase(kNsightExport);
        QCOMPARE(QString::fromStdString(flowsOf(*trace)), "1: cudaLaunchKernel -> first\n"
                                                          "2: cudaLaunchKernel -> second\n"
                                                          "1: cudaGraphLaunch -> CUDA graph 4\n"
                                                          "2: cudaLaunchKernel -> second\n");
        const std::vector<DeviceLanes> devices = findDevices(*trace);
        QCOMPARE(devices.size(), 2U);
        QCOMPARE(devices[0].hosts.size(), 1U);
        QCOMPARE(devices[1].hosts.size(), 1U);
        QVERIFY(devices[0].hosts != devices[1].hosts);
    }

    void saysWhyItRefusesADatabase() {
        VERIFY_MENTIONS(refusalOf("create table StringIds(id); create table ProcessStreams(a)"),
                        "export failed");
        VERIFY_MENTIONS(
            refusalOf("create table StringTable(a); create table CUPTI_ACTIVITY_KIND_RUNTIME(a)"),
            "nvprof");
        VERIFY_MENTIONS(refusalOf(kNsightExport + "alter table OSRT_API rename start to began"),
                        "OSRT_API has no column start");
        VERIFY_MENTIONS(refusalOf(kNsightExport + "drop table StringIds"), "StringIds is missing");
    }

    void aReportGetsTheCommandThatExportsIt() {
        const Scratch folder;
        const std::string report = "NVIDIA Tegra Profiler Report 1";
        const auto refusal = [&](const std::string& name, const std::string& bytes) {
            return errorOf([&] { (void)loadTrace({.paths = {folder.write(name, bytes)}}); });
        };
        const std::string command = "`nsys export --type sqlite ";
        VERIFY_MENTIONS(refusal("a.nsys-rep", report), command + folder.path("a.nsys-rep`"));
        VERIFY_MENTIONS(refusal("it's $a;.qdrep", report),
                        command + "'" + folder.path(R"(it'\''s $a;.qdrep'`)"));
        VERIFY_MENTIONS(refusal("a\n'\xff.qdrep", report),
                        command + "$'" + folder.path(R"(a\012\047\377.qdrep'`)"));
        VERIFY_MENTIONS(refusal("a.nsys-rep.gz", gzipped(report)), "unpacked");
    }

    void convertedJsonKeepsWhatTheVerdictRestsOn() {
        const TracePtr copy = convertedToJson(loadDatabase(kNsightExport));
        const std::vector<DeviceLanes> devices = findDevices(*copy);
        QCOMPARE(devices.size(), 2U);
        QCOMPARE(devices[0].hosts.size(), 1U);
        QVERIFY(devices[0].hosts != devices[1].hosts);

        const TracePtr rank = convertedToJson(loadDatabase(
            sessionAt(0, "MPI_Barrier", 1) + "create table MPI_COMMUNICATORS as select 4 as size"));
        QVERIFY(rank->sources.front().node == "rank 1");
        QVERIFY(hasDiagnostic(*rank, "missing_ranks"));

        Trace cut = *rank;
        cut.diagnostics.warn({"cut_packet", "cut"});
        QVERIFY(!diagnoseRuns(rank).front().unfinished);
        QVERIFY(diagnoseRuns(convertedToJson(std::make_shared<Trace>(cut))).front().unfinished);
    }

    void convertedSamplesKeepTheirVerdicts() {
        REQUIRE_SHARED();
        for (const char* name : {"mpi-rank0", "mpi-two-ranks", "jax-no-start-time",
                                 "julia-memory-usage", "2026.2-two-gpus-nccl"}) {
            const TracePtr trace = nsightSamples({name});
            QCOMPARE(QString::fromStdString(diagnoseRuns(convertedToJson(trace)).front().verdict),
                     QString::fromStdString(diagnoseRuns(trace).front().verdict));
        }
    }

    void aReportWithoutItsExportIsMissed() {
        const Scratch folder;
        writeDatabase(folder, "rank0.sqlite", kNsightExport);
        folder.write("rank0.nsys-rep", "NVIDIA Tegra Profiler Report 1");
        QVERIFY(!hasDiagnostic(*loadTrace({.paths = {folder.path()}}), "file_skipped"));
        folder.write("rank1.nsys-rep", "NVIDIA Tegra Profiler Report 1");
        QVERIFY(hasDiagnostic(*loadTrace({.paths = {folder.path()}}), "file_skipped"));
    }

    void onlyFilesThatRanTogetherAreOneRun() {
        const auto runsIn = [](const std::string& first, const std::string& second) {
            const Scratch folder;
            writeDatabase(folder, "a.sqlite", first);
            writeDatabase(folder, "b.sqlite",
                          second + "update MPI_OTHER_EVENTS set end = end + 5000");
            return runsOf(loadTrace({.paths = {folder.path()}})).size();
        };
        const std::string otherPid = "update MPI_OTHER_EVENTS set globalTid = (2 << 24) + 2;";
        QCOMPARE(runsIn(sessionAt(0, "MPI_Barrier", 0), sessionAt(0, "MPI_Barrier", 1)), 1U);
        QCOMPARE(runsIn(sessionAt(0, "MPI_Barrier", 0), sessionAt(60, "MPI_Barrier", 1)), 2U);
        // In a container, each run has the same pid.
        QCOMPARE(runsIn(sessionAt(0, "MPI_Barrier", 0), sessionAt(60, "MPI_Barrier", 0)), 2U);
        QCOMPARE(runsIn(sessionAt(0, "MPI_Barrier"), sessionAt(0, "MPI_Barrier")), 1U);
        QCOMPARE(runsIn(sessionAt(0, "solve"), sessionAt(0, "solve") + otherPid), 2U);
    }

    void anOldExportNamesItsRankOnlyInAThread() {
        const TracePtr trace = loadDatabase(
            kNsightExport +
            "insert into NVTX_EVENTS values (0, null, 39, (1 << 24) + 1, 'MPI Rank 3', 0)");
        QCOMPARE(trace->sources.front().node.c_str(), "rank 3");
    }

    void anIdleThreadIsNeitherBlamedNorStalled() {
        // The thread that launches is in poll for all of its GPU's gap.
        const TracePtr trace = loadDatabase(
            kNsightExport + "insert into OSRT_API values (3000, 5999000, (2 << 24) + 2, 5)");
        const StallSet stalls = findStalls(*trace, kMillisecond);
        QCOMPARE(stalls.stalls.size(), 2U);
        for (const Stall& stall : stalls.stalls)
            QVERIFY(trace->name(stall.label) != "poll");

        const Scratch folder;
        LoadRequest request{.paths = {writeDatabase(folder, "a.sqlite", sessionAt(0, "solve") + R"(
insert into StringIds values (2, 'poll');
create table OSRT_API as select 1000 as start, 9000000 as end, (1 << 24) + 1 as globalTid,
    2 as nameId)")}};
        QCOMPARE(findStalls(*loadTrace(request), kMillisecond).stalls.size(), 0U);
        request.options.waitNames = std::vector<std::string>{"poll"};
        QCOMPARE(findStalls(*loadTrace(request), kMillisecond).stalls.size(), 1U);
    }

    void warnsOfANewerSchema() {
        QVERIFY(!hasDiagnostic(*loadDatabase(kNsightExport), "newer_schema"));
        QVERIFY(hasDiagnostic(
            *loadDatabase(kNsightExport + "update META_DATA_EXPORT set value = '4.0.0'"),
            "newer_schema"));
    }

    void warnsOfLaunchesWithoutATableOfKernels() {
        const std::string graphsOnly = kNsightExport + "drop table CUPTI_ACTIVITY_KIND_KERNEL;";
        QVERIFY(!hasDiagnostic(*loadDatabase(graphsOnly), "no_kernel_table"));
        const std::string neither = graphsOnly + "drop table CUPTI_ACTIVITY_KIND_GRAPH_TRACE;";
        QVERIFY(hasDiagnostic(*loadDatabase(neither), "no_kernel_table"));
        QVERIFY(!hasDiagnostic(*loadDatabase(neither + "update StringIds set value = 'cudaFree'"),
                               "no_kernel_table"));
        QVERIFY(!hasDiagnostic(*loadDatabase(kNsightExport), "no_call_table"));
        QVERIFY(
            hasDiagnostic(*loadDatabase(kNsightExport + "drop table CUPTI_ACTIVITY_KIND_RUNTIME"),
                          "no_call_table"));
    }

    void readsNoView() {
        const TracePtr trace = loadDatabase(
            kNsightExport + "create view CUBLAS_EVENTS as select * from PROFILER_OVERHEAD");
        QVERIFY(!mentions(slicesOf(*trace), "library"));
    }

    void skipsAbsurdTimes() {
        const TracePtr trace = loadDatabase(
            kNsightExport + "insert into CUPTI_ACTIVITY_KIND_RUNTIME values "
                            "(9223372036854775807, 1, 0, -1, 9223372036854775807, 1), "
                            "(1, 9223372036854775807, 0, -9223372036854775807, -1, 1), "
                            "(-9223372036854775807, 1, 0, 1, 1, 1), ('soon', 1, 0, 1, 1, 1)");
        QCOMPARE(trace->totals.slices, 15U);
        QVERIFY(hasDiagnostic(*trace, "no_time"));
        QCOMPARE(diagnoseRuns(trace).size(), 1U);
    }

    void anExchangeIsBlamedOnItsLateRank() {
        // In each step of 10 ms, the process 2 comes 8 ms after the process 1.
        const std::string steps = R"(
create table StringIds(id, value); create table ThreadNames(globalTid, nameId);
insert into StringIds values (1, 'MPI_Waitall');
create table MPI_START_WAIT_EVENTS as select
    step.column1 * 10000000 + rank.column2 as start, step.column1 * 10000000 + 9000000 as end,
    rank.column1 << 24 as globalTid, 1 as textId
from (values (0), (1), (2), (3)) as step, (values (1, 500000), (2, 8500000)) as rank;)";
        const auto shareOfStragglers = [](const std::string& sql) {
            return diagnoseRuns(loadDatabase(sql)).front().budget.shareOf("straggler");
        };
        QVERIFY(shareOfStragglers(steps) > 0.3);
        // Both may be waiting for a third, which takes no part in their calls.
        QCOMPARE(shareOfStragglers(steps + "insert into MPI_START_WAIT_EVENTS values "
                                           "(9100000, 9200000, 3 << 24, 1)"),
                 0.0);
    }

    void samplesHaveTheirExpectedCounts() {
        REQUIRE_SHARED();
        checkExpectedRows("samples/nsight/", 14);
    }

    void gapsOfEachGpuAreItsStalls() {
        REQUIRE_SHARED();
        const TracePtr trace = nsightSamples({"2026.2-two-gpus-nccl"});
        QCOMPARE(findStalls(*trace, 30 * kMicrosecond).stalls.size(), 463U);
    }

    void copiesWithoutKernelsMakeNoGpuTrace() {
        REQUIRE_SHARED();
        const TracePtr trace = nsightSamples({"2025.5-no-kernels"});
        QVERIFY(findDevices(*trace).empty());
        // The program computes between its calls, for up to 214 ms.
        QVERIFY(findStalls(*trace, 100 * kMillisecond).stalls.empty());
    }

    void theEarlyRankWaitsInEachStep() {
        REQUIRE_SHARED();
        for (const TracePtr& trace :
             {nsightSamples({"mpi-rank0", "mpi-rank1"}), nsightSamples({"mpi-two-ranks"})}) {
            QCOMPARE(runsOf(trace).size(), 1U);
            int waits = 0;
            for (const Stall& stall : findStalls(*trace, 10 * kMillisecond).stalls) {
                waits += int{mentions(trace->lanePath(stall.lane), "ank 0") &&
                             trace->name(stall.label) == "MPI_Waitall"};
            }
            QCOMPARE(waits, 5);
            const std::vector<Finding> findings = diagnoseRuns(trace).front().findings;
            QVERIFY(!findings.empty());
            QCOMPARE(QString::fromStdString(findings.front().title),
                     "Collectives wait for rank 1, which comes late from “relax”");
        }
    }

    void oneRankAloneCannotSayWhyItWaits() {
        REQUIRE_SHARED();
        const TracePtr trace = nsightSamples({"mpi-rank0"});
        QVERIFY(hasDiagnostic(*trace, "missing_ranks"));
        VERIFY_MENTIONS(
            diagnoseRuns(trace).front().verdict,
            "whose trace is missing. Removing the delay, whatever its cause, would make");
    }

    void aSleepIsNoWork() {
        for (const char* call : {"usleep", "sleep", "nanosleep", "clock_nanosleep"}) {
            const TracePtr trace = loadDatabase(sessionAt(0, "solve") + fmt::format(R"(
insert into StringIds values (2, '{}');
create table OSRT_API as select 1000000 as start, 9000000 as end, (1 << 24) + 1 as globalTid,
    2 as nameId)",
                                                                                    call));
            const Diagnosis answer = diagnoseRuns(trace).front();
            QCOMPARE(answer.budget.shareOf("sleep"), 0.8);
            VERIFY_MENTIONS(answer.verdict, "The run sleeps in “solve”");
        }
    }

    void aHelperThatSleepsByDesignHasNoStalls() {
        const auto waitsOf = [](int thread, int sleepMicroseconds) {
            const TracePtr trace =
                loadDatabase(sessionAt(0, "solve") + fmt::format(R"(
insert into StringIds values (2, 'nanosleep');
update MPI_OTHER_EVENTS set globalTid = (1 << 24) + 7;
create table OSRT_API as with recursive beat(at) as
    (select 0 union all select at + 1000000 from beat where at < 9000000)
    select at as start, at + {1} * 1000 as end, (1 << 24) + {0} as globalTid, 2 as nameId from beat;
create table NVTX_EVENTS as select end as start, end + 10000 as end, 59 as eventType,
    'beat' as text, globalTid from OSRT_API)",
                                                                 thread, sleepMicroseconds));
            const StallSet stalls = findStalls(*trace, 400 * kMicrosecond);
            return std::ranges::count_if(stalls.stalls, [&](const Stall& stall) {
                return trace->name(stall.label) == "nanosleep";
            });
        };
        QCOMPARE(waitsOf(2, 990), 0);
        QCOMPARE(waitsOf(2, 500), 10);
        QCOMPARE(waitsOf(1, 990), 10);
    }

    void numberedRangesAreOneRowOfStalls() {
        REQUIRE_SHARED();
        const TracePtr trace = nsightSamples({"2025.3-cupy-capture-range"});
        const StallSet stalls = findStalls(*trace, trace->rule.threshold);
        QCOMPARE(trace->strings[stalls.groups.front().name], "IO *");
        QCOMPARE(stalls.groups.front().members.size(), 44U);
        const CauseTotal cause = totalCauses(stalls, explainerOf(trace, {}).get()).causes.front();
        QCOMPARE(cause.name, "IO *");
        QCOMPARE(cause.stalls, 44U);
    }

    void compilingIsOneCause() {
        REQUIRE_SHARED();
        VERIFY_MENTIONS(diagnoseRuns(nsightSamples({"jax-no-start-time"})).front().verdict,
                        "kernels are compiled");
    }
};

QTEST_GUILESS_MAIN(NsightTest)
#include "nsight_test.moc"
