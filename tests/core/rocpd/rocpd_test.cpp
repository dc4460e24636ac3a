#include "core/import/launch_index.h"
#include "core/model/roles.h"
#include "tests/core/perfetto/perfetto_fixtures.h"
#include "tests/core/rocpd/rocpd_fixtures.h"
#include "tests/support/database_traces.h"

using namespace stallview;
using namespace stallview::test;

class RocpdTest : public QObject {
    Q_OBJECT
private slots:
    void readsEachKindOfRow() {
        const TracePtr trace = loadDatabase(rocpdTables());
        QCOMPARE(trace->totals.slices, 6U);
        QCOMPARE(trace->totals.instants, 1U);
        QCOMPARE(trace->totals.counterPoints, 1U);
        VERIFY_MENTIONS(slicesOf(*trace), "\nuser_annotation: prepare\n");
        QCOMPARE(QString::fromStdString(flowsOf(*trace)),
                 "41: hipLaunchKernel -> saxpy\n41: hipLaunchKernel -> saxpy\n");
        // The copy to the host belongs to the GPU that it comes from.
        QCOMPARE(trace->groups.size(), 2U);
        VERIFY_MENTIONS(dump(*trace), "GPU 0 (MI300X)");
        QVERIFY(!mentions(dump(*trace), "stallview-canary"));
        QVERIFY(!trace->diagnostics.hasWarnings());
    }

    void theHipCallAroundAnHsaCallIsTheLaunch() {
        const TracePtr trace = loadDatabase(rocpdTables() + R"(
insert into rocpd_string_a values (20, 'HSA_CORE_API'), (21, 'hsa_signal_store_screlease');
insert into rocpd_event_a values (20, 20, 30, '{}');
insert into rocpd_region_a values (1, 1, 5000100, 5000200, 21, 20);
update rocpd_event_a set stack_id = 30 where id = 5)");
        QCOMPARE(QString::fromStdString(flowsOf(*trace)),
                 "41: hipLaunchKernel -> saxpy\n41: hipLaunchKernel -> saxpy\n");
        QVERIFY(!trace->diagnostics.hasWarnings());
    }

    void aFlowFromAnHsaCallLeadsToTheSameLaunch() {
        using namespace proto;
        const Scratch folder;
        const std::string path = folder.write(
            "run.pftrace",
            process(1, 40, "app") + proto::thread(2, 40, 40, "app") + child(3, 1, "queue") +
                slice(100, 900, 2, "step", part(22, "marker_api")) +
                slice(200, 500, 2, "hipMemcpy", part(22, "hip_api")) +
                slice(300, 400, 2, "hsa_signal_store", part(22, "hsa_api") + fixed(47, 1)) +
                slice(600, 700, 3, "copy",
                      part(22, "kernel_dispatch") + fixed(47, 1) +
                          argument("agent", number(3, 1))));
        const TracePtr trace = loadTrace({.paths = {path}});
        const LaunchIndex index(*trace, {});
        const SliceRef launch = index.launchOf(index.find(4).value()).value();
        QVERIFY(trace->name(trace->slice(launch).label) == "hipMemcpy");
    }

    void theSameEventsAsPerfettoHaveTheSameAnswer() {
        REQUIRE_SHARED();
        const auto answerOf = [](const char* file) {
            const Diagnosis answer = diagnoseRuns(loadTrace({.paths = {sharedPath(file)}})).front();
            std::string text = answer.verdict;
            for (const BudgetPart& part : answer.budget.parts)
                text += fmt::format("\n{} {} {}", part.kind, part.name, part.total);
            return QString::fromStdString(text);
        };
        QCOMPARE(answerOf("samples/perfetto/rocprofv3-queues.pftrace"),
                 answerOf("samples/rocpd/made-calls-and-copies.db.gz"));
    }

    void onlyTheRuntimesCallsOfRpdAreRuntimeCalls() {
        const TracePtr trace = loadDatabase(kRpdTables + R"(
insert into rocpd_string values (20, 'run_to_completion'), (21, 'rpdflush'), (22, 'hipFree');
insert into rocpd_api values (20, 7, 8, 400, 950000, 20, 1), (21, 7, 8, 960000, 970000, 21, 1),
    (22, 7, 8, 980000, 990000, 22, 1))");
        std::map<std::string_view, SliceRole> roles;
        for (const Label& label : trace->labels)
            roles[trace->strings[label.name]] = label.role;
        QVERIFY(roles["run_to_completion"] == SliceRole::Annotation);
        QVERIFY(roles["rpdflush"] == SliceRole::ProfilerOverhead);
        QVERIFY(roles["hipFree"] == SliceRole::Allocation);
    }

    void readsEverySetOfAMergedFile() {
        const TracePtr trace = loadDatabase(rocpdTables() + rocpdTables("_b", "n2"));
        QCOMPARE(trace->totals.slices, 12U);
        QVERIFY(hasDiagnostic(*trace, "clocks_of_hosts"));
    }

    void warnsThatCountersSerialiseKernels() {
        QVERIFY(hasDiagnostic(
            *loadDatabase(rocpdTables() + "insert into rocpd_pmc_event_a values (2, 1, 5)"),
            "kernels_serialised"));
    }

    void readsRpd() {
        const TracePtr trace = loadDatabase(kRpdTables);
        QCOMPARE(trace->totals.slices, 6U);
        QCOMPARE(trace->totals.instants, 1U);
        QCOMPARE(trace->totals.counterPoints, 1U);
        QCOMPARE(QString::fromStdString(kernelColumnsOf(*trace)), "2\t2000\t1\t796000");
        QCOMPARE(QString::fromStdString(flowsOf(*trace)),
                 "8: hipGraphLaunch -> gemm\n8: hipGraphLaunch -> gemm\n");
        VERIFY_MENTIONS(
            slicesOf(*loadDatabase(kRpdTables + "create table rocpd_ustring(id, string);"
                                                "insert into rocpd_ustring values (4, 'decode')")),
            "\nuser_annotation: decode\n");
    }

    void saysWhyItRefusesADatabase() {
        VERIFY_MENTIONS(refusalOf("create table rocpd_kernel_dispatch_a(start_id)"), "schema 4");
        VERIFY_MENTIONS(refusalOf(rocpdTables() + "drop table rocpd_event_a"),
                        "rocpd_event_a is missing");
        VERIFY_MENTIONS(refusalOf(rocpdTables() + "drop table rocpd_kernel_dispatch_a"),
                        "rocpd_kernel_dispatch is missing");
        VERIFY_MENTIONS(refusalOf(kRpdTables + "alter table rocpd_op rename to hidden;"
                                               "create view rocpd_op as select * from hidden"),
                        "rocpd_op is missing");
    }

    void skipsAbsurdTimes() {
        const TracePtr trace = loadDatabase(
            kRpdTables +
            "insert into rocpd_api values (9223372036854775807, 1, 1, 5, 6, 2, 1), "
            "(-9223372036854775807, 1, 1, -9223372036854775807, 9223372036854775807, 2, 1)");
        QCOMPARE(trace->totals.slices, 7U);
        QVERIFY(hasDiagnostic(*trace, "no_time"));
        QCOMPARE(diagnoseRuns(trace).size(), 1U);
    }

    void samplesHaveTheirExpectedCounts() {
        REQUIRE_SHARED();
        checkExpectedRows("samples/rocpd/", 4);
    }
};

QTEST_GUILESS_MAIN(RocpdTest)
#include "rocpd_test.moc"
