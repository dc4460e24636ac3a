// Opening databases: locked, damaged, foreign, untrusted and in the middle of a write.

#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <QTest>
#include <filesystem>
#include <map>
#include <random>

using namespace stallview;
using namespace stallview::test;

class SpinnakerFilesTest : public QObject {
    Q_OBJECT
private slots:
    void init();
    void joinsAFolderAndIgnoresOtherDatabases();
    void listsTheTablesOfAnotherDatabase();
    void passesOverAnotherDatabaseBesideOtherFormats();
    void keepsScriptsApart();
    void aMapCellOpensItsOwnValue();
    void needsNoFileAfterLoading();
    void missingTableEmptiesOnlyItsPanel();
    void reportsALock();
    void leavesNothingBesideAWalDatabase();
    void copiesALargeDatabaseWhole();
    void readsPastAHotJournal();
    void badViewsFailOnlyThemselves();
    void neverShowsProxyConfiguration();
    void masksSecretsEverywhere();
    void restoresWhatVersionOneSaved();
    void isTheSameForAnyChunkSizeAndThreadCount();
    void readsALargeTableInOrderOnSeveralThreads();
    void survivesCutsAndCorruption();

private:
    [[nodiscard]] std::string folder() const { return m_scratch->path("report"); }
    [[nodiscard]] std::string global() const { return folder() + "/global_provenance.sqlite3"; }
    [[nodiscard]] std::string data() const { return folder() + "/run_1/data.sqlite3"; }

    std::unique_ptr<Scratch> m_scratch;
};

namespace {

constexpr std::string_view kSmallScript = R"(
{"insert": "version", "description": "tools", "the_value": "0.10"}
{"insert": "category", "category": "MAPPING", "delta": 3}
{"insert": "timing", "algorithm": "Placer", "work": "OTHER", "delta": 2}
{"insert": "log", "level": 20, "message": "Placer took 0:00:02 ", "timestamp": "2026-01-01 10:00:00"}
{"insert": "router", "x": 1, "y": 0, "description": "RunDropped_Multicast_Packets", "the_value": 7}
{"insert": "core", "x": 1, "y": 0, "p": 3, "description": "Number_of_late_spikes", "the_value": 9}
)";

std::map<std::string, std::string> contentsOf(const std::string& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        if (entry.is_regular_file())
            files[entry.path().string()] = readFile(entry.path().string());
    return files;
}

std::string reportsOf(const std::string& path) {
    return pickText(sqlTableOf(openProvenance(path), "reports"), {"message"});
}

TracePtr fromBytes(std::string bytes, const ReadOptions& options = {}, const Job& job = {}) {
    std::vector<Trace> traces;
    traces.push_back(readBytes(spinnakerFormat(), std::move(bytes), options, job));
    return std::make_shared<Trace>(spinnakerFormat().combine(std::move(traces), job));
}

} // namespace

void SpinnakerFilesTest::init() {
    m_scratch = std::make_unique<Scratch>();
    recordLines(folder(), kSmallScript);
}

void SpinnakerFilesTest::joinsAFolderAndIgnoresOtherDatabases() {
    openToWrite(folder() + "/run_1/ds.sqlite3").execute("create table core(x, y, p)");
    m_scratch->write("report/finished", "finished");
    m_scratch->write("report/run_3/data.sqlite3", readFile(data()));
    openToWrite(folder() + "/run_3/data.sqlite3")
        .execute("update router_provenance set the_value = 8");
    const TracePtr trace = openProvenance(folder());
    QVERIFY(!trace->diagnostics.hasWarnings());
    QCOMPARE(trace->sources.size(), 2U);
    QCOMPARE(pickText(sqlTableOf(trace, "data_router_provenance"), {"the_value"}), "8|");
    QCOMPARE(pickText(sqlTableOf(trace, "global_provenance_version_provenance"), {"the_value"}),
             "0.10|");
}

void SpinnakerFilesTest::listsTheTablesOfAnotherDatabase() {
    const std::string path = m_scratch->path("shop.db");
    openToWrite(path).execute("create table orders(a); create table customers(b)");
    const std::string message = errorOf([&] { openProvenance(path); });
    VERIFY_MENTIONS(message, "shop.db");
    VERIFY_MENTIONS(message, "orders, customers");
}

void SpinnakerFilesTest::passesOverAnotherDatabaseBesideOtherFormats() {
    m_scratch->write("json/trace.json",
                     R"([{"ph":"X","name":"a","pid":1,"tid":1,"ts":0,"dur":5}])");
    openToWrite(m_scratch->path("json/a.db")).execute("create table orders(a)");
    const std::string json = m_scratch->path("json");
    const TracePtr trace = loadTrace({.paths = {json}});
    QCOMPARE(trace->format, "chrome");
    QVERIFY(!trace->diagnostics.hasWarnings());
    using Sets = std::vector<std::vector<std::string>>;
    QVERIFY(groupByFormat({json, folder()}, {}) == (Sets{{json}, {folder()}}));
}

void SpinnakerFilesTest::keepsScriptsApart() {
    recordLines(m_scratch->path("second"),
                R"({"insert": "category", "category": "LOADING", "delta": 1})");
    const TracePtr trace = openProvenance(m_scratch->path());
    QCOMPARE(trace->groups.size(), 4U);
    const auto categories = [&](const char* script) {
        return pickText(
            sectionOf<Table>(panelOf(trace, "time", {{"script", script}}), "by_category"),
            {"category"});
    };
    QCOMPARE(categories("report"), "Mapping Stage|");
    QCOMPARE(categories("second"), "Loading Stage|");
    QCOMPARE(sectionOf<HeatMap>(panelOf(trace, "map", {{"script", "second"}}), "map").width, 0U);
    QCOMPARE(sectionOf<HeatMap>(panelOf(trace, "map", {{"script", "report"}}), "map").width, 2U);
}

void SpinnakerFilesTest::aMapCellOpensItsOwnValue() {
    recordLines(
        m_scratch->path("cells"),
        R"({"insert": "router", "x": 1, "y": 0, "description": "LoadDropped_Multicast_Packets", "the_value": 5}
{"insert": "router", "x": 1, "y": 0, "description": "RunDropped_Multicast_Packets", "the_value": 30}
{"insert": "router", "x": 1, "y": 0, "description": "RunDropped_Multicast_Packets", "the_value": 40})");
    const TracePtr trace = openProvenance(m_scratch->path("cells"));
    for (const auto& [phase, value, expected] :
         {std::tuple{"Load", "total", 5}, {"Run", "total", 70}, {"Run", "latest", 40}}) {
        const PanelContent map = panelOf(trace, "map", {{"phase", phase}, {"value", value}});
        const Link link = sectionOf<HeatMap>(map, "map").link(1, 0);
        const PanelContent chip = panelOf(trace, link.panel, link.settings);
        QCOMPARE(chip.sections.front().title, map.sections.front().title);
        QCOMPARE(sectionOf<Facts>(chip, "cell").entries.at(0).second,
                 Value(std::int64_t{expected}));
    }
}

void SpinnakerFilesTest::needsNoFileAfterLoading() {
    const TracePtr trace = openProvenance(data());
    m_scratch.reset();
    QCOMPARE(pickText(sqlTableOf(trace, "core_stats_view"), {"x", "p", "total"}), "1,3,9|");
}

void SpinnakerFilesTest::missingTableEmptiesOnlyItsPanel() {
    openToWrite(data()).execute("drop table core_provenance");
    openToWrite(global()).execute("drop table p_log_provenance");
    const TracePtr trace = openProvenance(folder());
    VERIFY_MENTIONS(sectionOf<Paragraph>(panelOf(trace, "cores"), "note").text,
                    "no table core_provenance");
    VERIFY_MENTIONS(sectionOf<Paragraph>(panelOf(trace, "log"), "log_note").text,
                    "no table p_log_provenance");
    QCOMPARE(sectionOf<HeatMap>(panelOf(trace, "map"), "map").cells.at(1), 7.0);
    QCOMPARE(sectionOf<Table>(panelOf(trace, "timers"), "timers").rows.size(), 1U);
}

void SpinnakerFilesTest::reportsALock() {
    Database writer = openToWrite(data());
    writer.execute("begin immediate; insert into reports values ('uncommitted')");
    QCOMPARE(reportsOf(data()), "");
    writer.execute("commit; begin exclusive");
    VERIFY_MENTIONS(errorOf([&] { openProvenance(data()); }), "locked");
}

void SpinnakerFilesTest::leavesNothingBesideAWalDatabase() {
    openToWrite(data()).execute("pragma journal_mode = wal; insert into reports values ('a')");
    const auto closed = contentsOf(folder());
    QCOMPARE(reportsOf(data()), "a|");
    QVERIFY(contentsOf(folder()) == closed);

    Database writer = openToWrite(data());
    writer.execute("insert into reports values ('b')");
    QCOMPARE(reportsOf(data()), "a|b|");

    const std::string copy = m_scratch->write("copy/data.sqlite3", readFile(data()));
    m_scratch->write("copy/data.sqlite3-wal", readFile(data() + "-wal"));
    for (const bool withIndex : {false, true}) {
        if (withIndex)
            m_scratch->write("copy/data.sqlite3-shm", readFile(data() + "-shm"));
        const auto copied = contentsOf(m_scratch->path("copy"));
        QCOMPARE(reportsOf(copy), "a|b|");
        QVERIFY(contentsOf(m_scratch->path("copy")) == copied);
    }
}

void SpinnakerFilesTest::copiesALargeDatabaseWhole() {
    Database writer = openToWrite(data());
    writer.execute("pragma page_size = 16384; vacuum; pragma journal_mode = wal;"
                   "pragma wal_autocheckpoint = 0;"
                   "create table notes as with recursive n(i) as "
                   "(select 1 union all select i + 1 from n where i < 200) "
                   "select i, hex(zeroblob(50000)) as note from n");
    const Table notes = sqlTableOf(openProvenance(data()), "notes");
    QCOMPARE(notes.rows.size(), 200U);
    QVERIFY(notes.rows.back() ==
            (std::vector<Value>{std::int64_t{200}, std::string(100'000, '0')}));
}

void SpinnakerFilesTest::readsPastAHotJournal() {
    Database writer = openToWrite(data());
    writer.execute(
        "insert into reports values ('kept'); begin; update reports set message = 'torn'");
    QCOMPARE(sqlite3_db_cacheflush(writer.handle()), SQLITE_OK);
    const std::string killed = m_scratch->write("killed/data.sqlite3", readFile(data()));
    m_scratch->write("killed/data.sqlite3-journal", readFile(data() + "-journal"));
    QVERIFY(mentions(readFile(killed), "torn"));
    const auto before = contentsOf(m_scratch->path("killed"));
    QCOMPARE(reportsOf(killed), "kept|");
    QVERIFY(contentsOf(m_scratch->path("killed")) == before);
}

void SpinnakerFilesTest::badViewsFailOnlyThemselves() {
    const std::string count = "with recursive n(i) as (select 1 union all select i + 1 from n) ";
    std::string nested = "with c0 as (select 1 as v)";
    for (int i = 1; i <= 40; ++i)
        nested += fmt::format(", c{0} as (select a.v from c{1} a, c{1} b)", i, i - 1);
    openToWrite(data()).execute(fmt::format(
        "create view broken as select absent from core; create view spins as {0} select max(i) "
        "from "
        "n; create view floods as {0} select i from n; create view nested as {1} select * from c40;"
        "drop table reports; create view reports as {0} select i as message from n",
        count, nested));
    const TracePtr trace = openProvenance(data());
    VERIFY_MENTIONS(errorOf([&] { sqlTableOf(trace, "broken"); }), "no such column");
    VERIFY_MENTIONS(errorOf([&] { sqlTableOf(trace, "spins"); }), "may never end");
    VERIFY_MENTIONS(errorOf([&] { sqlTableOf(trace, "floods"); }), "may never end");
    VERIFY_MENTIONS(errorOf([&] { sqlTableOf(trace, "nested"); }), "too complex");
    QCOMPARE(sqlTableOf(trace, "core").rows.size(), 1U);
    QVERIFY(spinnakerFormat().restoreData(trace->sources[0].data->save(), {}) != nullptr);
}

void SpinnakerFilesTest::neverShowsProxyConfiguration() {
    openToWrite(data()).execute(
        "create table Proxy_Configuration(kind, name, value); create view alias as select * from "
        "proxy_configuration; create view indirect as select * from alias; insert into "
        "proxy_configuration values ('cookie', 'session', 'hunter2')");
    for (const bool deleted : {false, true}) {
        if (deleted)
            openToWrite(data()).execute("pragma secure_delete = off; delete from "
                                        "proxy_configuration where kind = 'cookie'");
        QVERIFY(mentions(readFile(data()), "hunter2"));
        for (const TracePtr& trace : {openProvenance(data()), fromBytes(readFile(data()))}) {
            for (const char* name : {"Proxy_Configuration", "proxy_configuration", "alias"})
                QCOMPARE(errorOf([&] { sqlTableOf(trace, name); }), "no such table");
            if (!deleted)
                VERIFY_MENTIONS(errorOf([&] { sqlTableOf(trace, "indirect"); }), "cannot be read");
            QVERIFY(!mentions(trace->sources[0].data->save(), "hunter2"));
            QCOMPARE(sqlTableOf(trace, "core_provenance_view").rows.size(), 1U);
        }
    }
}

void SpinnakerFilesTest::masksSecretsEverywhere() {
    recordLines(folder(), R"(
{"insert": "log", "level": 40, "message": "Requesting https://ann:hunter2@example.org/spalloc"}
{"insert": "version", "description": "api_key", "the_value": "hunter2"}
{"insert": "report", "message": "password=hunter2"}
{"insert": "core", "x": 1, "y": 0, "p": 3, "description": "Note", "the_value": "--token hunter2"}
)");
    const TracePtr trace = openProvenance(folder());
    VERIFY_MENTIONS(pickText(sectionOf<Table>(panelOf(trace, "log"), "log"), {"message"}),
                    "https://ann:***@example.org");
    for (const SqlTable& table : spinnakerFormat().tables(trace))
        QVERIFY2(!mentions(toCsv(sqlTableOf(trace, table.name)), "hunter2"), table.name.c_str());
    for (const Source& source : trace->sources)
        QVERIFY(!mentions(source.data->save(), "hunter2"));

    using namespace std::string_literals;
    const std::string unmasked =
        "spinnaker 1\n/r/global_provenance.sqlite3\0"s + readFile(global());
    QVERIFY(mentions(unmasked, "hunter2"));
    QVERIFY(!mentions(spinnakerFormat().restoreData(unmasked, {})->save(), "hunter2"));
}

void SpinnakerFilesTest::restoresWhatVersionOneSaved() {
    using namespace std::string_literals;
    const TracePtr original = openProvenance(data());
    for (const std::string& saved : {"spinnaker 1\n/r/run_1/data.sqlite3\0"s + readFile(data()),
                                     original->sources[0].data->save()}) {
        auto restored = std::make_shared<Trace>(*original);
        restored->sources[0].data = spinnakerFormat().restoreData(saved, {});
        QCOMPARE(pickText(sectionOf<Table>(panelOf(restored, "cores"), "late_spikes"),
                          {"x", "y", "p", "late_spikes"}),
                 "1,0,3,9|");
        QCOMPARE(sqlTableOf(restored, "router_stats_view").rows.size(), 1U);
    }
    VERIFY_MENTIONS(errorOf([] { (void)spinnakerFormat().restoreData("spinnaker 2\n", {}); }),
                    "later Stallview");
}

void SpinnakerFilesTest::isTheSameForAnyChunkSizeAndThreadCount() {
    const std::string expected = dump(*openProvenance(global()));
    VERIFY_MENTIONS(expected, "Placer");
    for (const std::size_t chunk : {1U, 777U, 1U << 20})
        for (const unsigned threads : {1U, 3U})
            QCOMPARE(
                dump(*fromBytes(readFile(global()), {.chunkBytes = chunk}, {.threads = threads})),
                expected);
}

void SpinnakerFilesTest::readsALargeTableInOrderOnSeveralThreads() {
    openToWrite(data()).execute(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 160000) "
        "insert into core_provenance(core_id, description, the_value) select iif(i % 40001, 1, "
        "99), "
        "'c' || (i / 70000), iif(i % 70000 = 69999, 'text' || i, i) from n");
    for (const unsigned threads : {1U, 3U}) {
        const TracePtr trace = fromBytes(readFile(data()), {}, {.threads = threads});
        QCOMPARE(
            pickText(sectionOf<Table>(panelOf(trace, "chip", {{"x", "1"}}), "core"),
                     {"name", "latest", "readings"}),
            "Number_of_late_spikes,9,1|c0,text69999,69998|c1,text139999,69998|c2,160000,20001|");
        QCOMPARE(trace->diagnostics.all().at(0).count, 3U);
    }
}

void SpinnakerFilesTest::survivesCutsAndCorruption() {
    const std::string cut = m_scratch->write("cut.sqlite3", readFile(data()).substr(0, 9000));
    VERIFY_MENTIONS(errorOf([&] { openProvenance(cut); }), "corrupt or cut short");

    std::mt19937 random(7);
    int opened = 0;
    int refused = 0;
    for (const std::string& whole : {readFile(global()), readFile(data())})
        for (int round = 0; round < 300; ++round) {
            std::string bytes = whole;
            if (round % 5 == 0)
                bytes.resize(16 + random() % (bytes.size() - 16));
            // Cells lie at the ends of their pages, and the headers at the starts.
            for (int flip = 0; flip < 3; ++flip) {
                const std::size_t page = random() % (bytes.size() / 4096 + 1);
                bytes[(page * 4096 + 4096 - 70 + random() % 84) % bytes.size()] =
                    static_cast<char>(random());
            }
            try {
                const TracePtr trace = fromBytes(bytes);
                for (const Panel& panel : spinnakerFormat().panels(trace, {0}))
                    (void)panel.compute({}, {});
                ++opened;
            } catch (const Error&) {
                ++refused;
            }
        }
    QVERIFY(opened > 50 && refused > 50);
}

QTEST_GUILESS_MAIN(SpinnakerFilesTest)
#include "spinnaker_files_test.moc"
