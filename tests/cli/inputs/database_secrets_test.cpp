#include "tests/core/nsight/nsight_fixtures.h"
#include "tests/core/perfetto/perfetto_fixtures.h"
#include "tests/core/rocpd/rocpd_fixtures.h"
#include "tests/support/database_traces.h"
#include "tests/support/process.h"

using namespace stallview::test;

/// The GPU profilers' files hold the job's environment, which these inputs mark with a canary.
class DatabaseSecretsTest : public QObject {
    Q_OBJECT

    static void checkEveryOutput(const std::string& input) {
        const Scratch folder;
        const std::vector<std::vector<std::string>> commands = {
            {"info", input, "--json"},
            {"why", input, "--json"},
            {"sql", input, "-q", "select * from slice join lane on lane.id = lane_id"},
            {"sql", input, "-q", "select * from meta"},
            {"report", input, "-o", folder.path("out.html")},
            {"convert", input, "-o", folder.path("out.json")},
            {"convert", input, "-o", folder.path("out.sqlite")},
            {"export", input, "-o", folder.path("out.svg")}};
        for (const std::vector<std::string>& command : commands) {
            const Outcome outcome = runStallview(command);
            QVERIFY2(outcome.status == 0, outcome.err.c_str());
            const std::string result = command[2] == "-o" ? readFile(command[3]) : outcome.out;
            QVERIFY2(!result.empty(), command[0].c_str());
            QVERIFY2(!mentions(result + outcome.err, "stallview-canary"), command[0].c_str());
        }
    }

private slots:
    void smallDatabasesLeakNothing() {
        const Scratch folder;
        checkEveryOutput(writeDatabase(folder, "a.sqlite", kNsightExport));
        checkEveryOutput(writeDatabase(folder, "b.db", rocpdTables()));
    }

    void aPerfettoTraceLeaksNothing() {
        const Scratch folder;
        checkEveryOutput(folder.write("a.pftrace", proto::secretTrace()));
    }

    void samplesLeakNothing() {
        REQUIRE_SHARED();
        checkEveryOutput(sharedPath("samples/nsight/mpi-two-ranks.sqlite.gz"));
        checkEveryOutput(sharedPath("samples/rocpd/rocprofv3-kernels-only.db.gz"));
    }
};

QTEST_GUILESS_MAIN(DatabaseSecretsTest)
#include "database_secrets_test.moc"
