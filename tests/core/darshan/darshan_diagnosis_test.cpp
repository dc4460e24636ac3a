#include "core/analysis/stall_set.h"
#include "core/formats/darshan/findings/io_totals.h"
#include "tests/core/darshan/darshan_fixtures.h"

#include <QTest>

using namespace stallview;
using namespace stallview::darshan;
using namespace stallview::test;

class DarshanDiagnosisTest : public QObject {
    Q_OBJECT
private slots:
    void findsEachPatternOnlyWhenItCostsTime();
    void findsWhatMpiIoAdds();
    void blamesASlowTargetAndNotItsRanks();
    void findsASlowTargetUnderOneFileWithDxt();
    void replaysALateRankOverARange();
    void findsWritesThatTakeTurns();
    void countsGroupsThatTakeTurnsSideBySideOnce();
    void tellsALateRankFromOneThatIsBusyWithIo();
    void stopsAGainAtTheNextRank();
    void repairsImpossibleTimes();
    void tellsJobsFromProcesses();
    void readsEachFormOfALogOnce();
    void readsBinaryLogsJoinedWithCat();
    void masksSecrets();
    void drawsOffsetsAndTotalsLayers();
};

namespace {

constexpr double kMiB = 1 << 20;
constexpr Nanos kStart = 1'600'000'000 * kSecond;

Diagnosis answerFor(const TracePtr& trace, TimeRange range = TimeRange::all()) {
    return diagnoseRuns(trace, range).front();
}

/// Returns the keys of the findings that have a gain, and says if a budget or a link is broken.
std::string causesIn(const TracePtr& trace) {
    const Diagnosis diagnosis = answerFor(trace);
    std::string keys;
    if (diagnosis.budget.total() !=
        diagnosis.budget.span * static_cast<Nanos>(diagnosis.budget.resources))
        keys = "a budget that does not add up";
    for (const Finding& one : diagnosis.findings) {
        if (!one.speedup)
            continue;
        const Link& link = one.link.value();
        const bool isChart = link.panel == "operations" || link.panel == "offsets";
        const bool isDead =
            isChart ? std::holds_alternative<Paragraph>(
                          darshanPanel(trace, link.panel, link.settings).sections.back().content)
                    : link.panel == "records" && recordsText(trace, link.settings).empty();
        keys += (keys.empty() ? "" : " ") + (isDead ? "dead link" : one.key);
    }
    return keys;
}

/// Returns the counters of four ranks that write 5 GB well, for 2 s each, with some changes.
CounterValues soundWrites(CounterValues changes) {
    changes.insert({{"WRITES", 1000},
                    {"SEQ_WRITES", 996},
                    {"OPENS", 4},
                    {"BYTES_WRITTEN", 5e9},
                    {"MAX_BYTE_WRITTEN", 5e9},
                    {"F_WRITE_TIME", 8},
                    {"F_SLOWEST_RANK_TIME", 2}});
    return changes;
}

void addLayout(HandMadeLog& log, const std::string& file,
               const std::vector<std::int64_t>& targets) {
    Encoder out = log.writer.encoder();
    out.u64(log.writer.addName(file))
        .i64(0)
        .i64(0)
        .i64(0)
        .i64(0)
        .i64(1 << 20)
        .i64(std::ssize(targets));
    for (const std::int64_t target : targets)
        out.i64(target);
    log.addRaw(ModuleId::Lustre, 1, out);
}

/// Returns the parser's text for one process that writes for a second.
std::string processText(int job, std::int64_t start, double opened) {
    return fmt::format("# darshan log version: 3.41\n# jobid: {}\n# start_time: {}\n# nprocs: 1\n# "
                       "run time: 4.0000\n"
                       "POSIX\t0\t1\tPOSIX_F_OPEN_START_TIMESTAMP\t{}\t/a\t/\text4\n"
                       "POSIX\t0\t1\tPOSIX_F_WRITE_TIME\t1.0\t/a\t/\text4\n",
                       job, start, opened);
}

} // namespace

void DarshanDiagnosisTest::findsEachPatternOnlyWhenItCostsTime() {
    const CounterValues reads{
        {"READS", 1000}, {"SEQ_READS", 996}, {"F_READ_TIME", 8}, {"F_SLOWEST_RANK_TIME", 4}};
    const auto reading = [&](CounterValues more) {
        more.insert(reads.begin(), reads.end());
        return more;
    };
    const std::vector<std::pair<CounterValues, std::string>> cases{
        {{}, ""},
        {{{"SIZE_WRITE_100_1K", 1000}, {"BYTES_WRITTEN", 5e5}}, "small_accesses"},
        {{{"FILE_NOT_ALIGNED", 1000}, {"FILE_ALIGNMENT", kMiB}}, "misaligned_access"},
        {{{"FILE_NOT_ALIGNED", 1000}, {"FILE_ALIGNMENT", 4096}}, ""},
        {{{"SEQ_WRITES", 500}, {"BYTES_WRITTEN", 2e8}}, "random_access"},
        {{{"FSYNCS", 1000}}, "frequent_syncs"},
        {{{"MAX_BYTE_WRITTEN", 1e8}}, "repeated_writes"},
        {{{"STATS", 9000}, {"F_META_TIME", 4}, {"F_SLOWEST_RANK_TIME", 3}}, "metadata_time"},
        {{{"F_SLOWEST_RANK_TIME", 6}}, "straggler"},
        {reading({}), "empty_reads"},
        {reading({{"BYTES_READ", 4e10}, {"MAX_BYTE_READ", 1e9}}), "repeated_reads"},
        {reading({{"BYTES_READ", 4e10}, {"MAX_BYTE_READ", 4e10}}), ""}};
    for (const auto& [changes, key] : cases) {
        HandMadeLog log;
        log.add(ModuleId::Posix, "/data/a", kAllRanks, soundWrites(changes));
        QCOMPARE(causesIn(log.read()), key);
        log.writer.job.runTime = 3600 * kSecond;
        QCOMPARE(causesIn(log.read()), "");
        QVERIFY(holds(answerFor(log.read()).verdict, "does not matter"));
    }

    HandMadeLog allRead;
    allRead.writer.job.ranks = 64;
    QCOMPARE(causesIn(allRead
                          .add(ModuleId::Posix, "/data/in", kAllRanks,
                               {{"READS", 64},
                                {"OPENS", 64},
                                {"BYTES_READ", 64e9},
                                {"MAX_BYTE_READ", 1e9},
                                {"F_READ_TIME", 320}})
                          .read()),
             "redundant_reads");
    const auto printing = [](const std::string& file, double seconds) {
        return causesIn(
            HandMadeLog()
                .add(ModuleId::Stdio, file, 0,
                     {{"WRITES", 9000}, {"BYTES_WRITTEN", 1e6}, {"F_WRITE_TIME", seconds}})
                .read());
    };
    QCOMPARE(printing("<STDOUT>", 0.05), "");
    QCOMPARE(printing("<STDOUT>", 5), "console_output");
    QCOMPARE(printing("/data/out.txt", 5), "stdio_data");
    QCOMPARE(causesIn(HandMadeLog()
                          .add(ModuleId::Posix, "/data/a", kAllRanks, soundWrites({}))
                          .add(ModuleId::H5D, "/data/a:/x", kAllRanks, {{"F_WRITE_TIME", 32}})
                          .read()),
             "library_overhead");
}

void DarshanDiagnosisTest::findsWhatMpiIoAdds() {
    const auto causes = [](CounterValues above, CounterValues below, std::size_t stripes = 0) {
        HandMadeLog log;
        above.insert({{"COLL_WRITES", 40},
                      {"BYTES_WRITTEN", 5e9},
                      {"F_WRITE_TIME", 20},
                      {"F_SLOWEST_RANK_TIME", 5},
                      {"F_FASTEST_RANK_TIME", 5}});
        below.insert({{"F_WRITE_TIME", 18}, {"F_SLOWEST_RANK_TIME", 4.5}});
        log.add(ModuleId::MpiIo, "/data/a", kAllRanks, above)
            .add(ModuleId::Posix, "/data/a", kAllRanks, soundWrites(below));
        if (stripes > 0)
            addLayout(log, "/data/a", std::vector<std::int64_t>(stripes, 3));
        return causesIn(log.read());
    };
    const CounterValues oneWriter{{"F_WRITE_TIME", 4.5}, {"SLOWEST_RANK_BYTES", 5e9}};
    const CounterValues quick{{"F_WRITE_TIME", 1}, {"F_SLOWEST_RANK_TIME", 0.25}};
    QCOMPARE(causes({}, {}), "");
    QCOMPARE(causes({}, {}, 4), "");
    QCOMPARE(causes({}, oneWriter, 1), "few_stripes");
    QCOMPARE(causes({}, oneWriter, 4), "few_aggregators");
    // The opens of many other ranks take nothing from the time that the one aggregator writes.
    QCOMPARE(causes({},
                    {{"F_WRITE_TIME", 2},
                     {"F_META_TIME", 5.5},
                     {"F_SLOWEST_RANK_TIME", 2.1},
                     {"SLOWEST_RANK_BYTES", 5e9}},
                    4),
             "few_aggregators");
    QCOMPARE(causes({}, {{"READS", 1000}, {"F_READ_TIME", 12}, {"F_WRITE_TIME", 6}}),
             "unrequested_reads");
    QCOMPARE(causes({}, quick), "mpiio_overhead");
    QCOMPARE(causes({{"F_FASTEST_RANK_TIME", 0.3}, {"F_SLOWEST_RANK_TIME", 6.5}}, quick),
             "late_rank");
    QCOMPARE(causes({{"COLL_WRITES", 0}, {"INDEP_WRITES", 25000}},
                    {{"WRITES", 25000}, {"SEQ_WRITES", 25000}}),
             "independent_mpiio");
}

void DarshanDiagnosisTest::blamesASlowTargetAndNotItsRanks() {
    const auto traceWith = [](auto isSlow) {
        HandMadeLog log;
        log.writer.job.ranks = 64;
        for (std::int64_t rank = 0; rank < 64; ++rank) {
            const std::string file = fmt::format("/data/out.{}", rank);
            log.add(ModuleId::Posix, file, rank,
                    {{"OPENS", 1},
                     {"WRITES", 1},
                     {"BYTES_WRITTEN", 1e9},
                     {"MAX_BYTE_WRITTEN", 1e9},
                     {"F_WRITE_TIME", isSlow(rank) ? 9 : 1}});
            addLayout(log, file, {rank % 16, (rank + 1) % 16});
        }
        return log.read();
    };
    const TracePtr trace =
        traceWith([](std::int64_t rank) { return rank % 16 == 4 || rank % 16 == 5; });
    QCOMPARE(causesIn(trace), "slow_ost");
    const Finding finding = answerFor(trace).findings.front();
    QCOMPARE(finding.name, "OST 5");
    QCOMPARE(finding.speedup, 5);
    // The other 56 ranks wait for 8 s each, which a survey must count as lost.
    QCOMPARE(answerFor(trace).budget.shareOf("waiting"), 0.7);
    QCOMPARE(answerFor(trace).budget.lost(), 9 * kSecond * 64);
    QCOMPARE(answerFor(traceWith([](std::int64_t) { return false; })).budget.lost(), 64 * kSecond);
    const Table table =
        sectionIn<Table>(darshanPanel(trace, finding.link->panel, finding.link->settings), "osts");
    QCOMPARE(cellText(table.rows.at(0)[0]), "5");
    QCOMPARE(cellText(table.rows[0][3]), std::to_string(36 * kSecond));
    // The ranks of one slow node have their files on many targets.
    QCOMPARE(causesIn(traceWith([](std::int64_t rank) { return rank < 8; })), "straggler");
}

void DarshanDiagnosisTest::findsASlowTargetUnderOneFileWithDxt() {
    HandMadeLog log;
    for (std::int64_t rank = 0; rank < 4; ++rank) {
        std::vector<Segment> writes;
        writes.reserve(64);
        for (std::int64_t stripe = 0; stripe < 64; ++stripe)
            writes.push_back({(rank * 64 + stripe) << 20, 1 << 20, stripe * 100 * kMillisecond,
                              (stripe % 8 == 6 ? 100 : 2) * kMillisecond});
        log.addSegments(ModuleId::DxtPosix, "/data/a", rank, {}, writes);
    }
    addLayout(log, "/data/a", {10, 11, 12, 13, 14, 15, 16, 17});
    QCOMPARE(answerFor(log.read()).findings.front().name, "OST 16");
}

void DarshanDiagnosisTest::replaysALateRankOverARange() {
    HandMadeLog log;
    for (std::int64_t rank = 0; rank < 4; ++rank) {
        std::vector<Segment> calls;
        if (rank == 0) // a small independent call, as HDF5 makes for its metadata
            calls.push_back({0, 8, 0, kMicrosecond});
        for (const Nanos second : {1, 6}) {
            const Nanos late = rank == 2 && second == 1 ? 2 * kSecond : 0;
            calls.push_back({0, 1 << 20, second * kSecond + late,
                             (second == 1 ? 2001 : 1) * kMillisecond - late});
        }
        log.addSegments(ModuleId::DxtMpiIo, "/data/a", rank, {}, calls);
    }
    log.add(ModuleId::MpiIo, "/data/a", kAllRanks,
            {{"COLL_WRITES", 8},
             {"INDEP_WRITES", 1},
             {"BYTES_WRITTEN", 8 * kMiB},
             {"F_WRITE_TIME", 6.008},
             {"F_SLOWEST_RANK_TIME", 2.002}});
    const TracePtr trace = log.read();
    const Finding late = answerFor(trace).findings.front();
    QCOMPARE(late.name, "rank 2");
    QCOMPARE(late.cost, 2 * kSecond);
    QVERIFY(late.speedup == 1.25 && !late.bound && late.evidence == Evidence::Proven);
    QCOMPARE(sectionIn<Findings>(darshanPanel(trace, "findings"), "findings").entries.front().title,
             late.title);

    const Diagnosis half = answerFor(trace, {kStart + 2 * kSecond, kStart + 4 * kSecond});
    QCOMPARE(half.budget.total(), 8 * kSecond);
    QVERIFY(std::abs(half.budget.shareOf("write") - 3.0 / 8) < 0.01);
    QVERIFY(std::abs(half.findings.front().speedup.value_or(0) - 2) < 0.01);
    QVERIFY(
        !answerFor(trace, {kStart + 5 * kSecond, kStart + 9 * kSecond}).findings.front().speedup);
    QCOMPARE(answerFor(trace, {0, 1}).budget.total(), 0);
}

void DarshanDiagnosisTest::findsWritesThatTakeTurns() {
    const auto causes = [](Nanos step) {
        HandMadeLog log;
        for (std::int64_t rank = 0; rank < 4; ++rank)
            log.addSegments(ModuleId::DxtPosix, "/data/a", rank, {},
                            {{rank << 30, 1 << 30, rank * step, kSecond / 2}});
        return causesIn(log.read());
    };
    QCOMPARE(causes(kSecond / 2), "serialised_writes");
    QCOMPARE(causes(0), "");
    QCOMPARE(causes(3 * kSecond), "");
}

void DarshanDiagnosisTest::countsGroupsThatTakeTurnsSideBySideOnce() {
    for (const std::int64_t ranks : {4, 32}) {
        HandMadeLog log;
        log.writer.job.ranks = ranks;
        for (std::int64_t rank = 0; rank < ranks; ++rank)
            log.addSegments(ModuleId::DxtPosix, fmt::format("/data/part.{}", rank / 4), rank, {},
                            {{(rank % 4) << 30, 1 << 30, rank % 4 * kSecond, kSecond}});
        const Diagnosis diagnosis = answerFor(log.read());
        const Finding& turns = diagnosis.findings.front();
        QCOMPARE(turns.key, "serialised_writes");
        QCOMPARE(turns.cost, 3 * kSecond);
        QCOMPARE(turns.speedup.value_or(0), 10.0 / 7);
        // A rank writes for only 10% of the run, but the I/O takes no less than a finding costs.
        QVERIFY(holds(diagnosis.verdict, "I/O takes 30.0%"));
    }
}

void DarshanDiagnosisTest::tellsALateRankFromOneThatIsBusyWithIo() {
    // Rank 0 enters the second call 3 s after the others, and is busy until then.
    const auto traceOf = [](bool inFirstCall) {
        HandMadeLog log;
        for (std::int64_t rank = 0; rank < 4; ++rank) {
            const Nanos late = rank == 0 ? 3 * kSecond : 0;
            log.addSegments(ModuleId::DxtMpiIo, "/data/a", rank, {},
                            {{0, 1 << 20, 0, kSecond + (inFirstCall ? late : 0)},
                             {1 << 20, 1 << 20, kSecond + late, 4 * kSecond - late}});
        }
        if (!inFirstCall)
            log.addSegments(ModuleId::DxtPosix, "/data/notes", 0, {},
                            {{0, 1 << 30, kSecond, 3 * kSecond}});
        return log.read();
    };
    QVERIFY(!holds(causesIn(traceOf(true)), "late_rank"));
    const std::vector<Finding> findings = answerFor(traceOf(false)).findings;
    const auto late = std::find_if(findings.begin(), findings.end(),
                                   [](const Finding& one) { return one.key == "late_rank"; });
    QVERIFY(late != findings.end());
    QVERIFY(holds(late->advice, "I/O of rank 0 on notes"));
}

void DarshanDiagnosisTest::stopsAGainAtTheNextRank() {
    HandMadeLog log;
    log.add(ModuleId::Posix, "/data/a", 0, {{"OPENS", 1}, {"READS", 1000}, {"F_READ_TIME", 6}});
    log.add(ModuleId::Posix, "/data/b", 1, {{"OPENS", 1e6}, {"F_META_TIME", 5}});
    const TracePtr trace = log.read();
    QCOMPARE(causesIn(trace), "combined empty_reads metadata_time");
    const std::vector<Finding> findings = answerFor(trace).findings;
    QVERIFY(std::abs(*findings[0].speedup - 2.5) < 1e-3);
    QVERIFY(std::abs(*findings[1].speedup - 10.0 / 9) < 1e-3);
    QCOMPARE(findings[1].cost, 6 * kSecond);
}

void DarshanDiagnosisTest::repairsImpossibleTimes() {
    const auto traceOf = [](int files, CounterValues values) {
        HandMadeLog log;
        log.writer.job.ranks = 1;
        values.insert({{"F_READ_START_TIMESTAMP", 1}, {"F_READ_END_TIMESTAMP", 6}});
        for (int file = 0; file < files; ++file)
            log.add(ModuleId::Posix, fmt::format("/data/{}", file), 0, values);
        return log.read();
    };
    const TracePtr negative = traceOf(1, {{"F_READ_TIME", 2}, {"F_WRITE_TIME", -40}});
    QCOMPARE(diagnosticKeys(negative), "negative_timers no_dxt");
    QCOMPARE(answerFor(negative).budget.lost(), 2 * kSecond);

    const TracePtr parked = traceOf(6, {{"F_META_TIME", 9}});
    QCOMPARE(diagnosticKeys(parked), "timers_exceed_job impossible_timers no_dxt");
    QCOMPARE(answerFor(parked).budget.lost(), 0);
    QCOMPARE(findStalls(*parked, 0).total, 0);
    QVERIFY(holds(answerFor(parked).verdict, "cannot say"));

    const TracePtr threads = traceOf(5, {{"F_READ_TIME", 4}});
    QCOMPARE(diagnosticKeys(threads), "timers_exceed_job no_dxt");
    QCOMPARE(answerFor(threads).budget.lost(), 5 * kSecond);

    const TracePtr shifted = traceOf(
        1, {{"F_READ_TIME", 2}, {"F_READ_START_TIMESTAMP", 200}, {"F_READ_END_TIMESTAMP", 203}});
    QCOMPARE(diagnosticKeys(shifted), "times_past_end no_dxt");
    QCOMPARE(answerFor(shifted).budget.shareOf("read"), 0.2);

    std::string killed = processText(7, 1000, 3);
    killed.replace(killed.find("4.0000"), 6, "-1000.0000");
    const Diagnosis unfinished = answerFor(readDarshan(killed));
    QVERIFY(unfinished.unfinished && unfinished.findings.front().key == "unfinished_job");
    QCOMPARE(unfinished.budget.span, 3 * kSecond);
}

void DarshanDiagnosisTest::tellsJobsFromProcesses() {
    const TracePtr joined = readDarshan(processText(7, 1000, 0.1) + processText(8, 1000, 0.1) +
                                        processText(7, 1000, 0.2) + processText(7, 1002, 0.1) +
                                        processText(7, 90'000, 0.1));
    QCOMPARE(warningsOf(joined), "");
    QCOMPARE(darshanFormat().runOfSources(*joined), std::vector<std::uint32_t>({0, 1, 0, 0, 4}));
    const Diagnosis workers = answerFor(joined);
    QCOMPARE(workers.budget.resources, 3U);
    QCOMPARE(workers.budget.span, 6 * kSecond);
    QCOMPARE(workers.budget.lost(), 3 * kSecond);
    QCOMPARE(workers.budget.shareOf("not_running"), 1.0 / 3);
    // A link that was made for one run leads to its log among all.
    const Link link = diagnoseRuns(joined).back().budget.parts.front().link.value();
    QVERIFY(
        darshanPanel(joined, link.panel, link.settings).controls.front().value.starts_with("4:"));

    QCOMPARE(darshanJobKey(processText(7, 1000, 0.1)), darshanJobKey(processText(7, 1002, 0.1)));
    QVERIFY(darshanJobKey(processText(7, 1000, 0.1)) != darshanJobKey(processText(8, 1000, 0.1)));
    HandMadeLog serial;
    serial.writer.job.ranks = 1;
    QCOMPARE(darshanJobKey(serial.writer.finish()), "job 77 of user 1000");
    HandMadeLog step;
    const std::string first = step.writer.finish();
    step.writer.job.start += 20 * kSecond;
    const std::string second = step.writer.finish();
    QCOMPARE(darshanJobKey(first) + darshanJobKey("{}") + darshanJobKey(first.substr(0, 100)), "");
    const Trace steps = darshanFormat().combine({*readDarshan(first), *readDarshan(second)}, {});
    QCOMPARE(darshanFormat().runOfSources(steps), std::vector<std::uint32_t>({0, 1}));
}

void DarshanDiagnosisTest::readsEachFormOfALogOnce() {
    const TracePtr whole = readDarshan(kParserText);
    const std::string counters = kParserText.substr(0, kParserText.find("total_"));
    const std::string segments = kParserText.substr(0, kParserText.find("POSIX\t")) +
                                 kParserText.substr(kParserText.find("# DXT,"));
    for (const auto& [a, b] : {std::pair{counters, kParserText},
                               {segments, kParserText},
                               {kParserText, counters},
                               {segments, counters}}) {
        const auto both = std::make_shared<const Trace>(
            darshanFormat().combine({*readDarshan(a), *readDarshan(b)}, {}));
        QCOMPARE(both->sources.size(), 1U);
        QCOMPARE(tableText(both, "darshan_dxt", "name host op offset dur"),
                 tableText(whole, "darshan_dxt", "name host op offset dur"));
        QCOMPARE(recordsText(both, {}), recordsText(whole, {}));
        QCOMPARE(diagnosticKeys(both),
                 b == counters && a == segments ? "trace_joined" : "copy_left_out");
    }
    QCOMPARE(readDarshan(kParserText + kParserText)->totals, whole->totals);
}

void DarshanDiagnosisTest::readsBinaryLogsJoinedWithCat() {
    HandMadeLog log;
    log.add(ModuleId::Posix, "/data/a", kAllRanks, soundWrites({}));
    const std::string first = log.writer.finish();
    log.writer.job.id = 78;
    QCOMPARE(diagnoseRuns(readDarshan(first + log.writer.finish()), TimeRange::all()).size(), 2U);
    QCOMPARE(readDarshan(first + first)->totals, readDarshan(first)->totals);
}

void DarshanDiagnosisTest::masksSecrets() {
    HandMadeLog log;
    log.writer.job.command = "./train --api-key=canary -n 4";
    const TracePtr trace = log.read();
    QCOMPARE(logIn(trace).job.command, "./train --api-key=*** -n 4");
    Log older;
    older.job = log.writer.job;
    older.strings.intern("/cache/https://me:canary@host/a");
    const auto restored = Log::restore(older.save(), {});
    QCOMPARE(restored->job.command, "./train --api-key=*** -n 4");
    QCOMPARE(restored->strings[1], "/cache/https://me:***@host/a");
}

void DarshanDiagnosisTest::drawsOffsetsAndTotalsLayers() {
    const TracePtr text = readDarshan(kParserText);
    const auto chart = sectionIn<ScatterChart>(darshanPanel(text, "offsets"), "offset_by_time");
    const ChartMark mark = chart.series.at(0).marks.at(1);
    QVERIFY(mark.x0 == 1.25e9 && mark.y0 == 100 && mark.y1 == 300);
    QCOMPARE(text->slice(text->findSlice(chart.link(0, 1).slice).value()).duration, 252'500'000);

    HandMadeLog log;
    log.add(ModuleId::Posix, "/data/a.12.h5", kAllRanks, soundWrites({}))
        .add(ModuleId::MpiIo, "/data/a.12.h5", kAllRanks,
             {{"COLL_WRITES", 4}, {"BYTES_WRITTEN", 5e9}, {"F_WRITE_TIME", 10}});
    std::string totals;
    for (const IoTotal& one : ioTotalsOf(*log.read(), TimeRange::all(), {}))
        totals += fmt::format("{} {} {} {} {}\n", one.layer, one.pattern, one.isHighest,
                              one.writeTime / kSecond, one.writes);
    QCOMPARE(totals, "MPI-IO /data/a.*.h5 true 10 4\nPOSIX /data/a.*.h5 false 8 1000\n");
    QCOMPARE(answerFor(log.read()).pace.bytesPerSecond, 2e9);
}

QTEST_GUILESS_MAIN(DarshanDiagnosisTest)
#include "darshan_diagnosis_test.moc"
