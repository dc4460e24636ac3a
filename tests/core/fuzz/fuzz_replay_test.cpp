#include "core/formats/answers.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/properties.h"
#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/small_trace.h"

#include <QTest>
#include <filesystem>

using namespace stallview;
using namespace stallview::test;

Q_DECLARE_METATYPE(FuzzTarget)

namespace {

void addTargets() {
    QTest::addColumn<FuzzTarget>("target");
    for (const FuzzTarget& target : fuzzTargets())
        QTest::newRow(target.name.c_str()) << target;
}

} // namespace

class FuzzReplayTest : public QObject {
    Q_OBJECT

private slots:
    void seedsAreRead_data() { addTargets(); }
    void seedsAreRead();
    void cutAndCorruptedSeedsEndInASoundResultOrAnError_data() { addTargets(); }
    void cutAndCorruptedSeedsEndInASoundResultOrAnError();
    void findingsEndInASoundResultOrAnError_data();
    void findingsEndInASoundResultOrAnError();
    void wrongResultsAreNoticed();
};

void FuzzReplayTest::seedsAreRead() {
    QFETCH(const FuzzTarget, target);
    for (const std::string& seed : fuzzSeeds(target.name)) {
        const QByteArray start = QByteArray::fromStdString(seed).left(60).toPercentEncoding(" ");
        QVERIFY2(seed.size() <= target.maxBytes, start);
        QVERIFY2(target.run(seed, Uses::All), start);
    }
}

void FuzzReplayTest::cutAndCorruptedSeedsEndInASoundResultOrAnError() {
    QFETCH(const FuzzTarget, target);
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

/// A row for each file, so that a target without findings does not show as a pass.
void FuzzReplayTest::findingsEndInASoundResultOrAnError_data() {
    QTest::addColumn<QString>("path");
    for (const auto& folder :
         std::filesystem::directory_iterator(sourcePath("tests/fuzz/findings"))) {
        for (const auto& file : std::filesystem::directory_iterator(folder)) {
            QTest::addRow("%s/%s", folder.path().filename().c_str(), file.path().filename().c_str())
                << QString::fromStdString(file.path());
        }
    }
}

/// Some findings are faults only to a sanitizer, so this also runs under `./dev sanitize`.
void FuzzReplayTest::findingsEndInASoundResultOrAnError() {
    QFETCH(const QString, path);
    const std::filesystem::path file = path.toStdString();
    const std::vector<FuzzTarget> targets = fuzzTargets();
    const auto target = std::find_if(targets.begin(), targets.end(), [&](const FuzzTarget& each) {
        return each.name == file.parent_path().filename().string();
    });
    QVERIFY2(target != targets.end(), "its folder is named after no target");
    QVERIFY_THROWS_NO_EXCEPTION(target->run(readFile(file), Uses::All));
}

void FuzzReplayTest::wrongResultsAreNoticed() {
    const TracePtr good = traceOfBytes(smallTrace());
    QVERIFY_THROWS_NO_EXCEPTION(requireSound(*good));
    for (void (*spoil)(Trace&) : std::initializer_list<void (*)(Trace&)>{
             [](Trace& trace) { ++trace.totals.slices; },
             [](Trace& trace) { trace.groups.pop_back(); },
             [](Trace& trace) { trace.lanes[0].rows.push_back(Row(trace.lanes[0].rows[0])); },
             [](Trace& trace) { trace.lanes[0].rows[0].shiftBy({.time = -kSecond}); }}) {
        Trace trace = *good;
        spoil(trace);
        QVERIFY_THROWS_EXCEPTION(BrokenProperty, succeeds([&] { requireSound(trace); }));
    }

    Diagnosis diagnosis = diagnoseRuns(good).front();
    QVERIFY_THROWS_NO_EXCEPTION(requireSound(diagnosis, *good));
    diagnosis.budget.parts.push_back({"extra", "", kTimeLimit});
    QVERIFY_THROWS_EXCEPTION(BrokenProperty, requireSound(diagnosis, *good));

    const Stall stall{{.start = 10, .duration = 5}};
    QVERIFY_THROWS_EXCEPTION(BrokenProperty,
                             requireSound({.causes = {{{10, 16}, "host"}}}, stall, *good));
    QVERIFY_THROWS_EXCEPTION(BrokenProperty, requireJson(R"({"share": nan})"));
    QVERIFY_THROWS_EXCEPTION(BrokenProperty, requireSafeForTerminal("\x1b[2J"));
}

QTEST_GUILESS_MAIN(FuzzReplayTest)
#include "fuzz_replay_test.moc"
