#include "core/formats/darshan/records/io_figures.h"
#include "core/formats/darshan/text/text_lines.h"
#include "core/io/number_text.h"
#include "tests/core/darshan/darshan_fixtures.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"

#include <QTest>
#include <cmath>
#include <filesystem>
#include <set>

using namespace stallview;
using namespace stallview::darshan;
using namespace stallview::test;

/// Real logs, against what Darshan's own tools print for them.
class DarshanSamplesTest : public QObject {
    Q_OBJECT
private slots:
    void matchesTheParsers_data();
    void matchesTheParsers();
    void correctsTheParsersFaults();
    void layoutsMatchTheFieldTable();
    void redoesTheNotebook();
    void findsTheKnownTroubles();
    void callsAKilledJobUnfinished();
};

namespace {

using Fields = std::vector<std::string_view>;

Fields splitText(std::string_view text, char separator) {
    Fields fields;
    for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
        fields.push_back(text.substr(0, at));
        text.remove_prefix(at + 1);
    }
    fields.push_back(text);
    return fields;
}

std::string samplePath(const std::string& name) {
    return sharedPath("samples/darshan/" + name);
}

TracePtr readSample(const std::string& name) {
    return readDarshan(readFile(samplePath(name + ".darshan")));
}

/// darshan-parser converts these wrongly from POSIX records of versions 1 to 3.
bool isParserFault(const Log& log, bool bigEndian, std::string_view counter) {
    const std::uint32_t version = log.module(ModuleId::Posix).version;
    const bool unswapped = counter == "POSIX_F_META_TIME" || counter == "POSIX_F_MAX_READ_TIME" ||
                           counter == "POSIX_F_MAX_WRITE_TIME";
    return version < 4 && ((bigEndian && unswapped) ||
                           (version > 1 && counter.starts_with("POSIX_F_VARIANCE_RANK")));
}

/// The first difference between darshan_counter and the parser's lines, or nothing.
std::string compareCounters(const TracePtr& trace, std::string_view expected, bool bigEndian) {
    const SqlTable table = darshanTable(trace, "darshan_counter");
    const auto cell = [&](std::size_t row, std::size_t column) {
        return cellText(table.cell(row, column));
    };
    const Log& log = logIn(trace);
    std::size_t row = 0;
    std::set<std::string> printedKeys;
    // The parser prints these at the other end of their record.
    std::multiset<std::string> movedRead;
    std::multiset<std::string> movedPrinted;
    const auto isMoved = [](std::string_view counter) {
        return counter.ends_with("_FILE_REC_ID") || counter == "MPI_PROCESSOR_NAME";
    };
    const auto skipUnprinted = [&] {
        for (; row < table.rowCount() && (isMoved(cell(row, 5)) || cell(row, 1) == "APXC"); ++row)
            if (cell(row, 1) != "APXC")
                movedRead.insert(cell(row, 2) + " " + cell(row, 3) + " " + cell(row, 6));
    };
    std::string_view previousId;
    for (const std::string_view line : splitText(expected, '\n')) {
        const Fields f = splitText(line, '\t');
        if (f.size() != 8 || line.starts_with('#'))
            continue;
        if (f[2] != previousId || row % 16 == 0)
            printedKeys.insert(fmt::format("{} {} {} {} {}", f[0], f[2], f[5], f[6], f[7]));
        previousId = f[2];
        if (isMoved(f[3])) {
            if (f[4] != "0")
                movedPrinted.insert(fmt::format("{} {} {}", f[2], f[1], f[4]));
            continue;
        }
        skipUnprinted();
        if (row == table.rowCount())
            return fmt::format("missing: {}", line);
        const bool unrecorded = (f[4] == "-1" || f[4] == "-1.000000") && !f[3].ends_with("EXT_END");
        if (cell(row, 1) != f[0] || cell(row, 2) != f[2] || cell(row, 3) != f[1] ||
            cell(row, 5) != f[3] ||
            (cell(row, 6) != (unrecorded ? "NULL" : f[4]) && !isParserFault(log, bigEndian, f[3])))
            return fmt::format("{} is {}, for: {}", cell(row, 5), cell(row, 6), line);
        ++row;
    }
    skipUnprinted();
    if (row != table.rowCount() || movedRead != movedPrinted)
        return "counters that the parser does not print";
    const std::string records =
        tableText(trace, "darshan_record", "module record_id name mount fs_type");
    for (const std::string_view record : splitText(records, '\n'))
        if (!record.empty() && !record.starts_with("AP") &&
            printedKeys.count(std::string(record)) == 0)
            return fmt::format("wrong name or mount: {}", record);
    return {};
}

std::string compareSegments(const TracePtr& trace, std::string_view expected) {
    const SqlTable table = darshanTable(trace, "darshan_dxt");
    std::size_t row = 0;
    const auto cell = [&](std::size_t column) { return cellText(table.cell(row, column)); };
    std::string_view file;
    std::string_view rank;
    for (const std::string_view line : splitText(expected, '\n')) {
        file = line.starts_with("# DXT, file_id") ? line : file;
        rank = line.starts_with("# DXT, rank") ? line : rank;
        if (!line.starts_with(" X_"))
            continue;
        Fields f = splitText(line, ' ');
        std::erase(f, "");
        if (row == table.rowCount())
            return fmt::format("missing: {}", line);
        const Nanos start = std::stoll(cell(10)) - trace->start();
        const auto near = [](Nanos time, std::string_view printed) {
            return std::abs(static_cast<double>(time) - *parseReal(printed) * 1e9) <= 50'001;
        };
        if (cell(1) != fmt::format("DXT{}", f[0].substr(1)) || cell(3) != f[1] || cell(6) != f[2] ||
            cell(7) != f[3] || cell(8) != (f[4] == "-1" ? "NULL" : f[4]) || cell(9) != f[5] ||
            !near(start, f[6]) || !near(start + std::stoll(cell(11)), f[7]) ||
            file != fmt::format("# DXT, file_id: {}, file_name: {}", cell(2), cell(5)) ||
            rank != fmt::format("# DXT, rank: {}, hostname: {}", cell(3), cell(4)))
            return fmt::format("row {} differs from: {}", row, line);
        ++row;
    }
    return row == table.rowCount() ? "" : "segments that the parser does not print";
}

} // namespace

void DarshanSamplesTest::matchesTheParsers_data() {
    REQUIRE_SHARED();
    QTest::addColumn<QString>("line");
    const std::string table = readFile(samplePath("expected.tsv"));
    for (const std::string_view line : splitText(table, '\n'))
        if (holds(line, ".darshan\t"))
            QTest::newRow(std::string(line.substr(0, line.find(".darshan"))).c_str())
                << QString::fromStdString(std::string(line));
}

void DarshanSamplesTest::matchesTheParsers() {
    QFETCH(QString, line);
    const std::string name = QTest::currentDataTag();
    const bool bigEndian = holds(name, "ppc64");
    const TracePtr trace = readSample(name);
    const Log& log = logIn(trace);
    const Module& posix = log.module(ModuleId::Posix);
    QCOMPARE(fmt::format("{}.darshan\t{}\t{}\t{}\t{}\t{}\t{}\t{:.0f}\t{:.0f}\t{}", name,
                         log.job.logVersion, log.job.id, log.job.ranks, log.names.size(),
                         darshanTable(trace, "darshan_record").rowCount(), posix.records().size(),
                         totalOf(posix, posix.counters("BYTES_READ")),
                         totalOf(posix, posix.counters("BYTES_WRITTEN")), log.segmentCount()),
             line.toStdString());
    QVERIFY(!holds(warningsOf(trace), "corrupt and"));

    const std::string printed = readGzipFile(samplePath("expected/" + name + ".txt.gz"));
    QCOMPARE(compareCounters(trace, printed, bigEndian), "");
    const TracePtr fromText = readDarshan(printed);
    QCOMPARE(compareCounters(fromText, printed, false), "");
    if (!log.module(ModuleId::DxtPosix).partial) // which only the other parser prints
        QCOMPARE(warningsOf(fromText), warningsOf(trace));
    QCOMPARE(tableText(fromText, "darshan_mount", "mount fs_type"),
             tableText(trace, "darshan_mount", "mount fs_type"));
    QCOMPARE(tableText(fromText, "darshan_module", "module version bytes"),
             tableText(trace, "darshan_module", "module version bytes"));
    QVERIFY(std::abs(logIn(fromText).job.runTime - log.job.runTime) <= 50 * kMicrosecond);
    QVERIFY(logIn(fromText).job.metadata == log.job.metadata);
    if (!log.mounts.empty())
        QCOMPARE(logIn(fromText).job.command, log.job.command);

    for (const ModuleId id : kRatedModules) {
        const std::size_t section = printed.find(fmt::format("# {} module data", specOf(id).name));
        if (section == std::string::npos || log.module(id).records().empty())
            continue;
        const std::string key = "# agg_perf_by_slowest: ";
        const double rate = std::stod(printed.substr(printed.find(key, section) + key.size(), 40));
        QVERIFY(std::abs(estimateRate(log.module(id)).mebibytesPerSecond() - rate) < 1e-6);
    }

    const std::string dxtPath = samplePath("expected/" + name + ".dxt.txt.gz");
    QCOMPARE(std::filesystem::exists(dxtPath), log.segmentCount() > 0);
    if (log.segmentCount() > 0) {
        const std::string segments = readGzipFile(dxtPath);
        QCOMPARE(trace->totals.slices, log.segmentCount());
        QCOMPARE(compareSegments(trace, segments), "");
        const TracePtr fromDxtText = readDarshan(segments);
        QCOMPARE(compareSegments(fromDxtText, segments), "");
        if (!holds(warningsOf(trace), "timers")) // which only the other parser prints
            QCOMPARE(warningsOf(fromDxtText), warningsOf(trace));
    }
    for (const Panel& panel : darshanFormat().panels(trace, {0}))
        QVERIFY(!panel.compute({}, {}).sections.empty());
}

void DarshanSamplesTest::correctsTheParsersFaults() {
    REQUIRE_SHARED();
    const auto value = [](const std::string& sample, const std::string& counter) {
        const TracePtr trace = readSample("mpi-io-test-" + sample);
        const Module& posix = logIn(trace).module(ModuleId::Posix);
        return cellText(posix.amount(posix.records().front(), posix.counter(counter)));
    };
    QCOMPARE(value("ppc64-3.0.0", "F_META_TIME"), "0.313571");
    QCOMPARE(value("ppc64-3.0.0", "F_MAX_READ_TIME"), "0.214671");
    QCOMPARE(value("ppc64-3.1.3", "F_MAX_WRITE_TIME"), "0.066813");
    QCOMPARE(value("ppc64-3.1.3", "F_VARIANCE_RANK_TIME"), "0.009173");
    QCOMPARE(value("x86_64-3.1.6", "F_VARIANCE_RANK_TIME"), "0.000142");
    QVERIFY(logIn(readSample("dxt-long-command")).job.command.starts_with("java -Xms1024m"));
}

/// Covers the module versions that no sample has.
void DarshanSamplesTest::layoutsMatchTheFieldTable() {
    REQUIRE_SHARED();
    const std::string table = readFile(sharedPath("formats/darshan-counters.tsv"));
    std::map<std::pair<ModuleId, std::uint32_t>, std::string> expected;
    for (const std::string_view line : splitText(table, '\n')) {
        const Fields f = splitText(line, '\t');
        const auto id = moduleNamed(f[0]);
        if (!id || specOf(*id).fields.empty() || *id == ModuleId::Apxc || f[2] != "record" ||
            f[4] != "8" || (f[7] != "-" && !f[7].starts_with(specOf(*id).prefix)))
            continue;
        expected[{*id, *numberFrom(f[1])}] +=
            fmt::format("{} {}{}\n", f[3], f[7], f[5] == "f64" ? " real" : "");
    }
    QCOMPARE(expected.size(), 25U);
    for (const auto& [key, fields] : expected) {
        const RecordLayout layout = recordLayout(key.first, key.second);
        std::string actual;
        for (std::size_t i = 0; i < layout.words.size(); ++i) {
            const std::string name = layout.words[i] < 0 ? "-" : layout.counters[layout.words[i]];
            actual += fmt::format("{} {}{}\n", 16 + 8 * i, name,
                                  counterType(name) == CounterType::Real ? " real" : "");
        }
        QCOMPARE(actual, fields);
    }
}

void DarshanSamplesTest::redoesTheNotebook() {
    REQUIRE_SHARED();
    const TracePtr trace = readSample("hdf5-iotest-22156");
    QVERIFY(holds(warningsOf(trace), "H5D data is partial"));
    const auto all = darshanPanel(trace, "records", {{"module", "H5D"}, {"layout", "long"}});
    QCOMPARE(sectionIn<Paragraph>(all, "records_note").text, "The first 1,000 of 150,849 rows.");
    QVERIFY(holds(sectionIn<Paragraph>(all, "h5d_partial").text, "partial"));
    QCOMPARE(
        recordsText(trace,
                    {{"module", "H5D"}, {"counter", "H5D_BYTES_WRITTEN"}, {"group", "counter"}}),
        "H5D_BYTES_WRITTEN 465120000 1359 342251.655629 233034.521727 160000 160000 160000 "
        "640000 640000\n");
    QCOMPARE(recordsText(trace, {{"module", "H5D"},
                                 {"counter", "F_READ_TIME"},
                                 {"layout", "long"},
                                 {"order", "smallest"},
                                 {"limit", "1"}}),
             "/mnt/scratch/out-1.h5:/step=1/array=272 3 H5D_F_READ_TIME 0.000179\n");
    const auto files = darshanPanel(trace, "files", {{"module", "H5D"}, {"order", "log"}});
    QCOMPARE(cellText(sectionIn<Facts>(files, "matching").entries.front().second), "797");
    QCOMPARE(cellText(sectionIn<Table>(files, "files").rows.front()[1]), "/step=0/array=409");

    const auto charts = darshanPanel(trace, "operations");
    using Numbers = std::vector<double>;
    QCOMPARE(sectionIn<BarChart>(charts, "posix_sizes").series[0].values,
             Numbers({6, 49874, 4000000, 80, 0, 0, 0, 0, 0, 0}));
    QCOMPARE(sectionIn<BarChart>(charts, "h5d_sizes").series[1].values,
             Numbers({0, 0, 0, 0, 2907, 0, 0, 0, 0, 0}));
    // A finding on small calls leads to the sizes of its own file's calls.
    const Link small = diagnoseRuns(trace).front().findings.at(0).link.value();
    QCOMPARE(small.panel, "operations");
    const auto ofFile = darshanPanel(trace, small.panel, small.settings);
    QCOMPARE(sectionIn<BarChart>(ofFile, "posix_sizes").series[0].values[2], 4000000);
    QCOMPARE(darshanPanel(trace, "operations", {{"name", "no such file"}}).sections.size(), 1U);
    // Mmap was not recorded, so it has no bar.
    QCOMPARE(sectionIn<BarChart>(charts, "posix_operations").series[0].values,
             Numbers({4049960, 4012490, 10, 2, 6, 0}));
    QCOMPARE(sectionIn<BarChart>(charts, "h5d_operations").series[0].values,
             Numbers({2907, 2907, 5814, 0}));
}

void DarshanSamplesTest::findsTheKnownTroubles() {
    REQUIRE_SHARED();
    const std::array<std::array<const char*, 3>, 8> causes{
        {{"sample-badost", "slow_ost", "OST 14 is"},
         {"imbalanced-io", "few_stripes", "1 Lustre stripe"},
         {"skew-app", "few_stripes", "65,536 ranks"},
         {"e3sm_io_heatmap_only", "unrequested_reads", "can_I_out_h0.nc"},
         {"mpi-io-test-dxt-32", "serialised_writes", "test.out"},
         {"partial_data_dxt", "repeated_reads", "1,000,000 times"},
         {"hdf5-iotest-22156", "small_accesses", "out-1.h5"},
         {"diagnosis/apmpi-64", "mpi_wait", "MPI_Allreduce"}}};
    for (const auto& [sample, key, words] : causes) {
        const Diagnosis diagnosis = diagnoseRuns(readSample(sample)).front();
        QCOMPARE(diagnosis.findings.at(0).key, key);
        QVERIFY2(holds(diagnosis.findings[0].title, words), sample);
        QVERIFY2(diagnosis.findings.at(1).speedup.value_or(1) < 1.1, sample);
    }
    QVERIFY(holds(diagnoseRuns(readSample("skew-app")).front().verdict, "does not matter"));
    QVERIFY(holds(diagnoseRuns(readSample("dxt-long-command")).front().verdict, "cannot say"));

    // Each rank writes one byte, in turn.
    const TracePtr diagonal = readSample("heatmap-and-dxt-diagonal");
    for (const char* layer : {"POSIX", "POSIX (DXT)"}) {
        const auto map =
            sectionIn<HeatMap>(darshanPanel(diagonal, "heatmap", {{"layer", layer}}), "heat_map");
        QCOMPARE(map.height, 32U);
        std::ptrdiff_t previous = -1;
        for (std::size_t rank = 0; rank < map.height; ++rank) {
            const auto row = std::span(map.cells).subspan(rank * map.width, map.width);
            const auto peak = std::max_element(row.begin(), row.end());
            QVERIFY(*peak >= 0.5 && *peak <= 1 && peak - row.begin() >= previous);
            previous = peak - row.begin();
        }
    }
}

void DarshanSamplesTest::callsAKilledJobUnfinished() {
    REQUIRE_SHARED();
    const TracePtr trace =
        readDarshan(readGzipFile(sharedPath("cases/darshan/killed-job.darshan.gz")));
    QVERIFY(holds(warningsOf(trace), "unfinished"));
    const Diagnosis diagnosis = diagnoseRuns(trace).front();
    QVERIFY(diagnosis.unfinished && diagnosis.budget.span >= 980 * kMillisecond);
    for (const Finding& finding : diagnosis.findings)
        QVERIFY(!holds(finding.detail + finding.advice, "DXT_ENABLE"));
}

QTEST_GUILESS_MAIN(DarshanSamplesTest)
#include "darshan_samples_test.moc"
