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
