#include "core/base/error.h"
#include "core/formats/answers.h"
#include "core/formats/darshan/simulation/simulation.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "core/survey/survey.h"
#include "core/write/table_writer.h"
#include "tests/support/files.h"
#include "tests/support/small_trace.h"

#include <QTest>
#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

using namespace stallview;
using namespace stallview::test;
namespace fs = std::filesystem;

class SurveyTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase();
    void eachRunHasOneRowWithItsDiagnosis();
    void anUnreadableFileCostsOnlyItsRow();
    void aWarningIsOnlyItsOwnRuns();
    void filesThatMayBeOneRunStayTogether();
    void theLogsOfOneJobsProcessesAreOneRun();
    void shardsTogetherEqualOneSurvey();
    void aShardDependsOnNoOtherFileNorOnSpelling();
    void shardsAreParsed();
    void reportsProgressAndCanBeCancelled();

private:
    static constexpr std::size_t kLogs = 12;
    Scratch m_runs;
};

namespace {

std::string smallDarshanLog(std::uint64_t seed) {
    return darshan::simulateLog({.seed = seed, .ranks = 2 + static_cast<int>(seed), .steps = 2});
}

std::string writeDemoOf(const char* format, const std::string& folder) {
    fs::create_directories(folder);
    return formatOf(Trace{.format = format}).demo().value().write(folder);
}

QStringList csvLines(const Survey& survey) {
    std::string text;
    for (const SurveyRow& row : survey.rows)
        appendCsvRow(text, surveyCells(row));
    return QString::fromStdString(text).split('\n', Qt::SkipEmptyParts);
}

/// The files of each set, from `folder` on, joined by spaces.
QStringList setsIn(const Scratch& folder) {
    QStringList sets;
    for (const RunFiles& files : findRuns({folder.path()})) {
        QStringList names;
        for (const std::string& path : files.paths)
            names << fs::relative(path, folder.path()).c_str();
        sets << names.join(' ');
    }
    return sets;
}

} // namespace

void SurveyTest::initTestCase() {
    for (std::uint64_t seed = 0; seed < kLogs; ++seed)
        m_runs.write(fmt::format("logs/{}.darshan", seed), smallDarshanLog(seed));
    for (const char* format : {"chrome", "cmssw", "spinnaker"})
        writeDemoOf(format, m_runs.path(format));
    m_runs.write("notes.txt", "hello\n");
}

void SurveyTest::eachRunHasOneRowWithItsDiagnosis() {
    const Survey survey = surveyRuns({{m_runs.path()}});
    QCOMPARE(survey.rows.size(), kLogs + 3);
    QCOMPARE(survey.passedOver, std::vector<std::string>{m_runs.path("notes.txt")});
    QVERIFY(std::is_sorted(survey.rows.begin(), survey.rows.end(),
                           [](const auto& a, const auto& b) { return a.lost > b.lost; }));
    for (const SurveyRow& row : survey.rows) {
        const std::vector<Diagnosis> alone = diagnoseRuns(loadTrace({row.paths}));
        QCOMPARE(alone.size(), 1U);
        QCOMPARE(row.lost, alone.front().budget.lost());
        QCOMPARE(row.verdict, alone.front().verdict);
        QCOMPARE(row.source, alone.front().source);
    }
    QCOMPARE(csvLines(surveyRuns({{m_runs.path()}}, {.threads = 1})), csvLines(survey));
}

void SurveyTest::anUnreadableFileCostsOnlyItsRow() {
    const Scratch folder;
    folder.write("good.darshan", smallDarshanLog(1));
    folder.write("cut.darshan", smallDarshanLog(2).substr(0, 100));
    folder.write("job/a.json", smallTrace());
    std::string garbled = gzipped(smallTrace() + "\n");
    garbled[garbled.size() - 6] ^= 1;
    folder.write("job/c.json.gz", garbled);
    const Survey survey = surveyRuns({{folder.path(), folder.path("absent")}}, {.threads = 2});
    QStringList readable;
    QStringList unreadable;
    for (const SurveyRow& row : survey.rows)
        (row.error.empty() ? readable : unreadable) << fs::path(row.source).filename().c_str();
    readable.sort();
    unreadable.sort();
    QCOMPARE(readable, (QStringList{"a.json", "good.darshan"}));
    QCOMPARE(unreadable, (QStringList{"absent", "c.json.gz", "cut.darshan"}));
    QVERIFY(csvLines(survey).back().contains(",,,,,,,unreadable,,,"));
}

void SurveyTest::aWarningIsOnlyItsOwnRuns() {
    const Scratch folder;
    folder.write("a.json",
                 R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":1700000000000000,"dur":5}])");
    folder.write("b.json",
                 R"([{"ph":"X","name":"b","pid":1,"tid":1,"ts":1710000000000000,"dur":5},)"
                 R"({"ph":"E","pid":1,"tid":1,"ts":1710000000000009}])");
    const Survey survey = surveyRuns({{folder.path()}});
    QCOMPARE(survey.rows.size(), 2U);
    for (const SurveyRow& row : survey.rows)
        QCOMPARE(row.warned, row.source.ends_with("b.json"));
}

void SurveyTest::filesThatMayBeOneRunStayTogether() {
    const Scratch folder;
    for (const char* name : {"a/0.json", "a/1.json", "b/0.json", "c/rank0/t.json", "c/rank1/t.json",
                             "d/framework/pevents/17/t.json", "d/framework/pevents/18/t.json"})
        folder.write(name, smallTrace());
    folder.write("a/0.darshan", smallDarshanLog(0));
    folder.write("a/0.darshan.gz", gzipped(smallDarshanLog(0)));
    folder.write("a/1.darshan", smallDarshanLog(1));
    QCOMPARE(setsIn(folder),
             (QStringList{"a/0.darshan a/0.darshan.gz", "a/0.json a/1.json", "a/1.darshan",
                          "b/0.json", "c/rank0/t.json c/rank1/t.json",
                          "d/framework/pevents/17/t.json d/framework/pevents/18/t.json"}));
}

void SurveyTest::theLogsOfOneJobsProcessesAreOneRun() {
    const Scratch folder;
    // A simulated job's id repeats with every 1,000 seeds.
    for (const std::uint64_t seed : {1, 1001, 2001, 2})
        folder.write(fmt::format("{}/process.darshan", seed),
                     darshan::simulateLog({.seed = seed, .ranks = 1, .steps = 2}));
    std::vector<std::size_t> filesOfRuns;
    for (std::uint64_t index = 0; index < 5; ++index) {
        for (const SurveyRow& row :
             surveyRuns({.paths = {folder.path()}, .shard = {index, 5}}).rows)
            filesOfRuns.push_back(row.paths.size());
    }
    std::sort(filesOfRuns.begin(), filesOfRuns.end());
    QCOMPARE(filesOfRuns, (std::vector<std::size_t>{1, 3}));
}

void SurveyTest::shardsTogetherEqualOneSurvey() {
    QStringList whole = csvLines(surveyRuns({{m_runs.path()}}));
    QStringList together;
    for (std::uint64_t index = 0; index < 3; ++index) {
        const QStringList part =
            csvLines(surveyRuns({.paths = {m_runs.path()}, .shard = {index, 3}}));
        QVERIFY(part.size() < whole.size());
        together += part;
    }
    whole.sort();
    together.sort();
    QCOMPARE(together, whole);
}

void SurveyTest::aShardDependsOnNoOtherFileNorOnSpelling() {
    for (const RunFiles& files : findRuns({m_runs.path()})) {
        const std::vector<RunFiles> alone =
            findRuns({"./" + fs::relative(files.paths.back()).string()});
        QCOMPARE(alone.front().key, files.key);
    }
    // Machines with different releases must agree, so the hash never changes.
    QVERIFY((Shard{302, 1000}.holds({.key = "/logs/job.log"})));
}

void SurveyTest::shardsAreParsed() {
    QCOMPARE(parseShard("3/16").index, 3U);
    QCOMPARE(parseShard("3/16").count, 16U);
    QCOMPARE(parseShard("16/16").index, 0U);
    for (const char* text :
         {"", "3", "3/", "/3", "0/0", "4/3", "-1/3", "1/3x", "1/99999999999999999999"})
        QVERIFY_THROWS_EXCEPTION(UsageError, static_cast<void>(parseShard(text)));
}

void SurveyTest::reportsProgressAndCanBeCancelled() {
    SurveyProgress last;
    SurveyRequest request{.paths = {m_runs.path("logs")},
                          .onProgress = [&](const SurveyProgress& now) { last = now; }};
    static_cast<void>(surveyRuns(request));
    QVERIFY(last.done == kLogs && last.total == kLogs);
    std::stop_source stop;
    request.onProgress = [&](const SurveyProgress&) { stop.request_stop(); };
    QVERIFY_THROWS_EXCEPTION(Cancelled,
                             static_cast<void>(surveyRuns(request, {stop.get_token(), 1})));
}

QTEST_GUILESS_MAIN(SurveyTest)
#include "survey_test.moc"
