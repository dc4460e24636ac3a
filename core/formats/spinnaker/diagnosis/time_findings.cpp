#include "core/formats/spinnaker/diagnosis/time_findings.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/diagnosis/overheads.h"

#include <fmt/format.h>

namespace stallview::spinnaker {
namespace {

/// A finding is made of what takes at least one part in so many of the script.
constexpr Nanos kPartsWorthAFinding = 20;
/// Every script gets a board, maps and loads, and that takes tens of seconds however small it is.
/// Such work is given a gain only when it takes longer than this.
constexpr Nanos kUsualSetUpTime = 60 * kSecond;

/// What to do about the algorithms that have `word` in their name or kind of work.
struct Remedy {
    std::string_view word;
    std::string_view advice;
    bool isOptional = false; ///< a script can do without it
};

constexpr std::string_view kFewerReports =
    "Turn off the reports and counters that you do not read, in the cfg file's [Reports] section.";
constexpr std::string_view kWaitForBoards =
    "This is the wait for boards and their start: ask for fewer, or run several experiments in one "
    "script.";

/// The first that fits applies, and the last fits all.
constexpr Remedy kRemedies[] = {
    {"provenance gatherer", kFewerReports, true},
    {"report", kFewerReports, true},
    {"iobuf", kFewerReports, true},
    {"io buff", kFewerReports, true},
    {"extract", "Record fewer neurons or variables, or sample them less often.", true},
    {"allocator", kWaitForBoards},
    {"machine generator", kWaitForBoards},
    {"turning on", kWaitForBoards},
    {"expand",
     "Its time grows with the synapses of the fullest core: put fewer neurons on a core."},
    {"compress", "Try another routing table compressor, in the cfg file's [Mapping] section."},
    {"data specification",
     "Where you use lists of connections, use connectors that the machine expands itself."},
    {"", "Profile the script with cProfile to see what this step spends its time on."},
};

const Remedy& remedyFor(const std::string& algorithm, const std::string& work) {
    const std::string text = asciiLower(fmt::format("{} | {}", algorithm, work));
    return *std::find_if(std::begin(kRemedies), std::end(kRemedies), [&](const Remedy& remedy) {
        return text.find(remedy.word) != std::string::npos;
    });
}

class TimeCheck {
public:
    TimeCheck(const ScriptView& view, const ScriptTime& time, const Job& job)
        : m_view(view), m_file(*view.script().global), m_time(time), m_job(job) {}

    std::vector<Finding> run() && {
        checkUnaccounted();
        checkContinuedRuns();
        checkRepeatedLoading();
        checkAlgorithms();
        checkOwnCode();
        return std::move(m_findings);
    }

private:
    [[nodiscard]] bool isWorthAFinding(Nanos cost) const {
        return cost > 0 && cost >= m_time.span.length() / kPartsWorthAFinding;
    }

    /// Returns a phrase such as "87.4 s, 10.2% of the time".
    [[nodiscard]] std::string describe(Nanos cost) const {
        return fmt::format("{}, {} of the time", formatDuration(cost), m_time.share(cost));
    }

    /// No run shows how much of a cost a change would leave, so every gain is a bound.
    void add(Finding finding, TimeRange example, bool hasGain) {
        finding.link = m_view.linkToTime(example);
        if (hasGain)
            finding.speedup = speedupFrom(m_time.span.length(), finding.cost);
        finding.bound = hasGain;
        m_findings.push_back(std::move(finding));
    }

    void checkUnaccounted() {
        const Nanos unaccounted = m_time.unaccounted.total();
        if (!isWorthAFinding(unaccounted))
            return;
        const auto worst = m_time.unaccounted.ranked().front();
        const ProvenanceWrites writes = provenanceWrites(m_file, m_time.span, m_job);
        const bool blamesWrites = isWorthAFinding(writes.total);
        if (blamesWrites)
            addWrites(writes, worst.example);
        const Nanos rest = unaccounted - (blamesWrites ? writes.untimed : 0);
        if (!isWorthAFinding(rest))
            return;
        add({.key = std::string(kUnaccountedKey),
             .title = "No timer covers part of the tools' time",
             .detail =
                 fmt::format("{}, is in no algorithm{}. {} has the most untimed time.",
                             describe(rest), blamesWrites ? " and in no write" : "", worst.key),
             .name = worst.key,
             .advice = "Profile the script with cProfile to see what the tools do there.",
             .cost = rest,
             .evidence = Evidence::None},
            worst.example, false);
    }

    void addWrites(const ProvenanceWrites& writes, TimeRange example) {
        // On any disk the writes are a large share of a script that lasts a few seconds.
        constexpr Nanos kSlowWrite = 20 * kMillisecond;
        add({.key = std::string(kProvenanceWritesKey),
             .title = "The tools wait for their own provenance database",
             .detail = fmt::format(
                 "They store {} timers and log lines one by one, and the log shows about {} for "
                 "each. That is {}, of which {} is unaccounted.",
                 formatCount(static_cast<std::int64_t>(writes.count)), formatDuration(writes.each),
                 describe(writes.total), formatDuration(writes.untimed)),
             .name = m_file.fileName(),
             .advice = "Put the reports folder on a local disk or in memory, with "
                       "default_report_file_path in the cfg file's [Reports] section.",
             .cost = writes.total},
            example, writes.each >= kSlowWrite || writes.total > kUsualSetUpTime);
    }

    void checkContinuedRuns() {
        const Repetition runs = continuedRuns(m_file, m_time.span, m_job);
        if (!isWorthAFinding(runs.overhead))
            return;
        add({.key = "short_runs",
             .title = "Each call of run() pays the tools' overhead again",
             .detail = fmt::format(
                 "{} only carried on from the one before, at {} each on top of the simulation. "
                 "That is {}.",
                 formatCount(runs.count, "call"),
                 formatDuration(runs.overhead / static_cast<Nanos>(runs.count)),
                 describe(runs.overhead)),
             .name = "run()",
             .advice = "Make fewer and longer calls, and give the inputs in advance or through "
                       "live input.",
             .cost = runs.overhead,
             .evidence = Evidence::Proven},
            runs.example, true);
    }

    void checkRepeatedLoading() {
        const Repetition loads = repeatedLoading(m_file, m_time.span, m_job);
        if (!isWorthAFinding(loads.overhead))
            return;
        add({.key = "repeated_loading",
             .title = "The network is loaded again after each reset",
             .detail = fmt::format("Mapping and loading after {} took {}.",
                                   formatCount(loads.count, "reset"), describe(loads.overhead)),
             .name = "reset()",
             .advice = "Run the trials one after another without a reset, or side by side in one "
                       "network.",
             .cost = loads.overhead,
             .evidence = Evidence::Proven},
            loads.example, true);
    }

    void checkAlgorithms() {
        for (const auto& algorithm : m_time.algorithms.ranked()) {
            if (!isWorthAFinding(algorithm.total))
                break;
            const Remedy& remedy =
                remedyFor(algorithm.key, m_time.workOfAlgorithm.at(algorithm.key));
            const bool hasGain = remedy.isOptional || algorithm.total > kUsualSetUpTime;
            add({.key = "slow_algorithm",
                 .title = fmt::format("{} takes {} of the time", algorithm.key,
                                      m_time.share(algorithm.total)),
                 .detail = fmt::format(
                     "{} took {}.{}",
                     algorithm.count == 1 ? "It" : "Its " + formatCount(algorithm.count, "use"),
                     formatDuration(algorithm.total),
                     hasGain ? "" : " Every script pays for such set-up."),
                 .name = algorithm.key,
                 .advice = std::string(remedy.advice),
                 .cost = algorithm.total,
                 .evidence = Evidence::Proven},
                algorithm.example, hasGain);
        }
    }

    void checkOwnCode() {
        const Nanos cost = m_time.ownCode.total();
        if (!isWorthAFinding(cost))
            return;
        const auto stages = m_time.ownCode.ranked().front();
        add({.key = "script_code",
             .title = fmt::format("The script's own code takes {} of the time", m_time.share(cost)),
             .detail = fmt::format("It ran for {} between calls of the tools, and the longest "
                                   "stretch took {}. Building the network and get_data() count "
                                   "here.",
                                   formatDuration(cost), formatDuration(stages.longest)),
             .name = stages.key,
             .advice = "Profile the script with cProfile to see what it does between the calls.",
             .cost = cost,
             .evidence = Evidence::Proven},
            stages.example, cost > kUsualSetUpTime);
    }

    const ScriptView& m_view;
    const Provenance& m_file;
    const ScriptTime& m_time;
    const Job& m_job;
    std::vector<Finding> m_findings;
};

} // namespace

std::vector<Finding> timeFindings(const ScriptView& view, const ScriptTime& time, const Job& job) {
    const ProvenancePtr& file = view.script().global;
    if (!file || time.span.length() == 0)
        return {};
    if (file->hasLostSeconds())
        return {{.key = "seconds_lost",
                 .title = "Timers above 1 s are wrong",
                 .detail = "This version of the tools stored only the fraction of a second.",
                 .evidence = Evidence::Proven}};
    return TimeCheck(view, time, job).run();
}

} // namespace stallview::spinnaker
