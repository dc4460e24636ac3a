#include "core/analysis/stall_set.h"
#include "core/diagnosis/gpu/device_work.h"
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
        const Scratch folder;
        const std::string report = folder.write("a.nsys-rep", "NVIDIA Tegra Profiler Report 1");
        VERIFY_MENTIONS(errorOf([&] { (void)loadTrace({.paths = {report}}); }),
                        "nsys export --type sqlite");
    }

    void warnsOfANewerSchema() {
        QVERIFY(!hasDiagnostic(*loadDatabase(kNsightExport), "newer_schema"));
        QVERIFY(hasDiagnostic(
            *loadDatabase(kNsightExport + "update META_DATA_EXPORT set value = '4.0.0'"),
            "newer_schema"));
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
            VERIFY_MENTIONS(findings.front().key, "late_rank");
            VERIFY_MENTIONS(findings.front().name, "rank 1");
        }
    }
};

QTEST_GUILESS_MAIN(NsightTest)
#include "nsight_test.moc"
