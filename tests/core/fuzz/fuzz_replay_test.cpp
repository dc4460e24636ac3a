#include "tests/fuzz/mutator.h"
#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <filesystem>

using namespace stallview::test;

Q_DECLARE_METATYPE(FuzzTarget)

class FuzzReplayTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data();
    void seedsAreRead();
    void findingsEndInAResultOrAnError();
    void cutAndCorruptedSeedsEndInAResultOrAnError();
};

void FuzzReplayTest::initTestCase_data() {
    QTest::addColumn<FuzzTarget>("target");
    for (const FuzzTarget& target : fuzzTargets())
        QTest::newRow(target.name.c_str()) << target;
}

void FuzzReplayTest::seedsAreRead() {
    QFETCH_GLOBAL(const FuzzTarget, target);
    for (const std::string& seed : fuzzSeeds(target.name)) {
        const QByteArray start = QByteArray::fromStdString(seed).left(60).toPercentEncoding(" ");
        QVERIFY2(seed.size() <= target.maxBytes, start);
        QVERIFY2(target.run(seed, Uses::All), start);
    }
}

/// Most findings are faults only to a sanitizer, so this also runs under `./dev sanitize`.
void FuzzReplayTest::findingsEndInAResultOrAnError() {
    QFETCH_GLOBAL(const FuzzTarget, target);
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(
             sourcePath("tests/fuzz/findings/" + target.name), absent))
        QVERIFY_THROWS_NO_EXCEPTION(target.run(readFile(file.path()), Uses::All));
}

void FuzzReplayTest::cutAndCorruptedSeedsEndInAResultOrAnError() {
    QFETCH_GLOBAL(const FuzzTarget, target);
    constexpr std::size_t kRounds = 40;
    std::mt19937 random(1);
    Mutator mutator(1, [&](std::string& bytes) {
        if (!bytes.empty())
            bytes[random() % bytes.size()] = static_cast<char>(random());
    });
    int read = 0;
    int refused = 0;
    for (const std::string& seed : fuzzSeeds(target.name)) {
        for (std::size_t round = 0; round < kRounds; ++round) {
            std::string corrupted = seed;
            for (std::size_t changes = 1 + round % 3; changes > 0; --changes)
                mutator.mutate(corrupted);
            for (const std::string& bytes :
                 {seed.substr(0, seed.size() * round / kRounds), corrupted})
                QVERIFY_THROWS_NO_EXCEPTION(++(target.run(bytes, Uses::One) ? read : refused));
        }
    }
    QVERIFY(read >= 10 && refused >= 5);
}

QTEST_GUILESS_MAIN(FuzzReplayTest)
#include "fuzz_replay_test.moc"
