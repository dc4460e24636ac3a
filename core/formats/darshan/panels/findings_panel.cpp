#include "core/base/units.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_set>

namespace stallview::darshan {
namespace {

using Severity = Finding::Severity;

/// With fewer calls than this, their pattern costs too little to mention.
constexpr double kFewestCalls = 1000;

std::string countText(double count) {
    return formatCount(clampedInteger(count));
}

std::string secondsText(double seconds) {
    return formatDuration(clampedNanos(seconds));
}

/// The sum of something over a module's records, and the file that has the most of it.
struct Tally {
    double total = 0;
    double most = 0;
    std::string file;

    /// "all on a.dat", "12 of them on a.dat"
    [[nodiscard]] std::string where() const {
        return fmt::format("{} on {}", most < total ? countText(most) + " of them" : "all", file);
    }
};

/// The checks of one module.
class ModuleReview {
public:
    ModuleReview(const LogRef& log, const Module& module, std::vector<Finding>& findings)
        : m_log(log), m_module(module), m_io(module), m_findings(findings),
          m_ranks(static_cast<double>(log.log->job.ranks)),
          m_runSeconds(static_cast<double>(log.log->job.runTime) / kSecond),
          m_calls(totalOf(module, m_io.calls[0]) + totalOf(module, m_io.calls[1])) {}

    void checkSmallAccesses() {
        const auto bins = m_module.counters("SIZE_{READ,WRITE}_{0_100,100_1K,1K_10K,10K_100K}");
        const Tally small = tally([&](const Record& one) { return m_module.amount(one, bins); });
        if (small.total >= kFewestCalls && small.total > m_calls / 2)
            add("small_accesses", Severity::Warning, "Many small accesses",
                shareOfCalls(small, "move 100 KiB or less") +
                    " Gather them into larger ones, or use collective I/O.",
                "SIZE_.*_(0_100|100_1K|1K_10K|10K_100K)$");
    }

    void checkAlignment() {
        const CounterId counter = m_module.counter("FILE_NOT_ALIGNED");
        const Tally off = tally([&](const Record& one) { return m_module.amount(one, counter); });
        if (off.total >= kFewestCalls && off.total > m_calls / 2)
            add("misaligned_access", Severity::Warning, "Misaligned access",
                shareOfCalls(off, "do not start on a block of the file system") +
                    " Align them with the stripe or block size.",
                "FILE_NOT_ALIGNED");
    }

    void checkRandomAccess() {
        const auto sequential = m_module.counters("SEQ_{READS,WRITES}");
        const CounterId opens = m_module.counter("OPENS");
        // Darshan does not count the first read and the first write after an open as sequential.
        const Tally random = tally([&](const Record& one) {
            const double directions = (m_module.amount(one, m_io.calls[0]) > 0 ? 1 : 0) +
                                      (m_module.amount(one, m_io.calls[1]) > 0 ? 1 : 0);
            return std::max(0.0, m_io.callCount(one) - m_module.amount(one, sequential) -
                                     directions * m_module.amount(one, opens));
        });
        if (!sequential.empty() && random.total >= kFewestCalls && random.total > m_calls / 5)
            add("random_access", Severity::Warning, "Random access",
                shareOfCalls(random, "go back to an earlier offset") +
                    " Sequential access lets the file system read ahead and merge writes.",
                "_(SEQ_)?(READS|WRITES)$");
    }

    void checkMetadata() {
        const Tally meta =
            tally([&](const Record& one) { return m_module.amount(one, m_io.metaTime); });
        const double all = meta.total + totalOf(m_module, m_io.time);
        if (!matters(meta.total / m_ranks) || meta.total < 0.3 * all)
            return;
        add("metadata_time", severityOf(meta.total / m_ranks), "Time in metadata",
            fmt::format("Opens, closes, stats and seeks take {} of the {} time: {} over all "
                        "ranks, {} of it on {}. Open fewer files, or each of them less often.",
                        formatShare(meta.total / all), m_module.name(), secondsText(meta.total),
                        secondsText(meta.most), meta.file),
            "F_META_TIME");
    }

    void checkStragglerOnSharedFile() {
        const Record* worst = nullptr;
        double worstExcess = 0;
        for (const Record& record : m_module.records()) {
            const double mean = m_io.ioTime(record) / m_ranks;
            const double excess = m_module.amount(record, m_io.slowestTime) - mean;
            if (record.rank == kAllRanks && mean > 0 && excess >= mean && excess > worstExcess) {
                worst = &record;
                worstExcess = excess;
            }
        }
        if (!worst || !matters(worstExcess))
            return;
        const double bytes = m_module.amount(*worst, m_module.counter("SLOWEST_RANK_BYTES"));
        addStraggler(
            worstExcess, "Straggler on a shared file",
            fmt::format("Rank {} spends {} in {} calls on {}, against a mean of {} over {} ranks. "
                        "It moves {} of the file's bytes.",
                        clampedInteger(m_module.amount(*worst, m_io.slowestRank)),
                        secondsText(m_module.amount(*worst, m_io.slowestTime)), m_module.name(),
                        m_log.log->title(*worst), secondsText(m_io.ioTime(*worst) / m_ranks),
                        countText(m_ranks),
                        formatShare(bytes / std::max(m_io.bytesMoved(*worst), 1.0))),
            "(FASTEST|SLOWEST)_RANK",
            {{"name", std::string(m_log.log->strings[worst->name])}, {"order", "log"}});
    }

    void checkStragglerRank() {
        double own = 0;
        for (const Record& record : m_module.records())
            own += record.rank == kAllRanks ? 0 : m_io.ioTime(record);
        const IoRate rate = estimateRate(m_module);
        const double others = (own - rate.slowestRankSeconds) / std::max(m_ranks - 1, 1.0);
        const double excess = rate.slowestRankSeconds - others;
        if (m_ranks < 2 || excess < others || !matters(excess))
            return;
        addStraggler(
            excess, "Straggler rank",
            fmt::format("Rank {} spends {} in {} calls, against a mean of {} for the other {}.",
                        rate.slowestRank, secondsText(rate.slowestRankSeconds), m_module.name(),
                        secondsText(others), formatCount(m_log.log->job.ranks - 1, "rank")),
            "F_(READ|WRITE|META)_TIME", {{"rank", std::to_string(rate.slowestRank)}});
    }

    void checkIndependentCalls() {
        std::unordered_set<std::uint64_t> shared;
        double callsOnShared = 0;
        for (const FileTotals& file : totalsByFile(m_module, m_log.log->job.ranks)) {
            if (file.ranks < 2)
                continue;
            shared.insert(file.first->id);
            callsOnShared += file.calls[0] + file.calls[1];
        }
        const auto counters = m_module.counters("INDEP_{READS,WRITES}");
        const Tally independent = tally([&](const Record& one) {
            return shared.count(one.id) > 0 ? m_module.amount(one, counters) : 0;
        });
        if (independent.total <= 0 || independent.total <= callsOnShared / 2)
            return;
        add("independent_mpiio",
            independent.total >= kFewestCalls ? Severity::Warning : Severity::Information,
            "Independent MPI-IO on a shared file",
            fmt::format("{} of the {} MPI-IO reads and writes on shared files are independent, {}. "
                        "Collective calls let MPI-IO merge the ranks' accesses.",
                        countText(independent.total), countText(callsOnShared),
                        independent.where()),
            "(INDEP|COLL)_(READS|WRITES)");
    }

    void reportRate() {
        const IoRate rate = estimateRate(m_module);
        if (rate.bytes <= 0 || rate.seconds() <= 0)
            return;
        add("io_rate", Severity::Information,
            fmt::format("{} I/O rate: {:.{}f} MiB/s", m_module.name(), rate.mebibytesPerSecond(),
                        rate.mebibytesPerSecond() < 1 ? 6 : 2),
            fmt::format("{} in {}, as darshan-parser --perf estimates it: the slowest rank takes "
                        "{} on shared records and {} on the others.",
                        formatBytes(clampedInteger(rate.bytes)), secondsText(rate.seconds()),
                        secondsText(rate.sharedSeconds), secondsText(rate.slowestRankSeconds)),
            "_BYTES_(READ|WRITTEN)");
    }

private:
    template <class AmountOf>
    Tally tally(AmountOf amountOf) const {
        Tally result;
        std::unordered_map<std::uint64_t, double> byFile;
        const Record* top = nullptr;
        for (const Record& record : m_module.records()) {
            const double amount = amountOf(record);
            result.total += amount;
            if (const double ofFile = byFile[record.id] += amount; ofFile > result.most) {
                result.most = ofFile;
                top = &record;
            }
        }
        result.file = top ? m_log.log->title(*top) : "";
        return result;
    }

    [[nodiscard]] std::string shareOfCalls(const Tally& some, std::string_view what) const {
        return fmt::format("{} of the {} {} reads and writes {}: {} calls, {}.",
                           formatShare(some.total / std::max(m_calls, some.total)),
                           countText(m_calls), m_module.name(), what, countText(some.total),
                           some.where());
    }

    /// Of time that one rank loses.
    [[nodiscard]] bool matters(double seconds) const noexcept {
        return seconds >= std::max(0.01, m_runSeconds / 100);
    }
    [[nodiscard]] Severity severityOf(double seconds) const noexcept {
        return seconds >= m_runSeconds / 4 ? Severity::Problem : Severity::Warning;
    }

    void addStraggler(double lostSeconds, std::string_view title, std::string detail,
                      std::string counters, PanelSettings settings) {
        const Module& mpi = m_log.log->module(ModuleId::MpiIo);
        const bool mayAggregate =
            m_module.id == ModuleId::Posix && totalOf(mpi, mpi.counters("COLL_{READS,WRITES}")) > 0;
        if (mayAggregate)
            detail += " The job uses collective MPI-IO, so this rank may be an aggregator that "
                      "works for others.";
        add("straggler", mayAggregate ? Severity::Warning : severityOf(lostSeconds),
            fmt::format("{} in {}", title, m_module.name()), std::move(detail), std::move(counters),
            std::move(settings));
    }

    void add(std::string key, Severity severity, std::string title, std::string detail,
             std::string counters, PanelSettings settings = {}) {
        if (m_module.partial)
            detail += " The module's data is partial.";
        settings.insert(
            {{"counter", std::move(counters)}, {"layout", "long"}, {"order", "largest"}});
        m_findings.push_back({std::move(key), severity, std::move(title), std::move(detail),
                              linkToRecords(m_log, m_module, std::move(settings))});
    }

    const LogRef& m_log;
    const Module& m_module;
    IoCounters m_io;
    std::vector<Finding>& m_findings;
    double m_ranks;
    double m_runSeconds;
    double m_calls;
};

std::vector<Finding> findingsOf(const LogRef& log, const Job& job) {
    std::vector<Finding> findings;
    for (const Module& module : log.log->modules)
        if (module.partial)
            findings.push_back(
                {"partial_data", Severity::Warning,
                 fmt::format("{} data is partial", module.name()),
                 fmt::format("Darshan ran out of memory for this module, which has {}, so its "
                             "totals are lower bounds. Raise DARSHAN_MODMEM, and MAX_RECORDS in "
                             "Darshan's configuration file.",
                             formatCount(module.recordCount(), "record")),
                 module.entries.empty() ? std::nullopt
                                        : std::optional(linkToRecords(log, module))});
    for (const ModuleId id : kRatedModules) {
        job.checkpoint();
        ModuleReview review(log, log.log->module(id), findings);
        review.checkSmallAccesses();
        review.checkAlignment();
        review.checkRandomAccess();
        review.checkMetadata();
        review.checkStragglerOnSharedFile();
        review.checkStragglerRank();
        review.checkIndependentCalls();
        review.reportRate();
    }
    if (log.log->segmentCount() == 0)
        findings.push_back(
            {"no_dxt", Severity::Information, "No DXT trace", adviceOnDxt(*log.log)});
    return findings;
}

} // namespace

void fillFindingPanel(PanelBuilder& panel, const Trace& trace) {
    const Job& job = panel.job();
    const std::vector<LogRef> logs = chooseLogs(panel, trace);
    Findings all;
    for (const LogRef& log : logs) {
        for (Finding& finding : findingsOf(log, job)) {
            if (logs.size() > 1)
                finding.title += fmt::format(" (log {})", log.title);
            all.entries.push_back(std::move(finding));
        }
    }
    if (all.entries.empty())
        return panel.addParagraph("findings_note",
                                  "Findings come from a log's counters, and this file has none.");
    std::stable_sort(all.entries.begin(), all.entries.end(),
                     [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
    return panel.add("findings", "", std::move(all));
}

} // namespace stallview::darshan
