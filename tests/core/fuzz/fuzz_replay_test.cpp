#include "tests/fuzz/fuzz_targets.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <filesystem>

using namespace stallview::test;

class FuzzReplayTest : public QObject {
    Q_OBJECT

private slots:
    void seedsAndFindingsEndInAResultOrAnError();
};

void FuzzReplayTest::seedsAndFindingsEndInAResultOrAnError() {
    namespace fs = std::filesystem;
    std::size_t inputs = 0;
    for (const FuzzTarget& target : fuzzTargets()) {
        const Scratch seeds;
        target.writeSeeds(seeds.path());
        for (const std::string& folder :
             {seeds.path(), sourcePath("tests/fuzz/findings/" + target.name)}) {
            std::error_code absent;
            for (const fs::directory_entry& file :
                 fs::recursive_directory_iterator(folder, absent)) {
                if (!file.is_regular_file())
                    continue;
                const std::string bytes = readFile(file.path());
                for (const std::size_t size : {bytes.size(), bytes.size() / 2, bytes.size() / 7})
                    QVERIFY_THROWS_NO_EXCEPTION(
                        target.run(std::string_view(bytes).substr(0, size)));
                ++inputs;
            }
        }
    }
    QVERIFY(inputs > 0);
}

QTEST_GUILESS_MAIN(FuzzReplayTest)
#include "fuzz_replay_test.moc"
