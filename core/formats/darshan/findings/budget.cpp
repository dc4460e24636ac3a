#include "core/formats/darshan/findings/budget.h"

#include "core/base/stable_sort.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostNamedParts = 3;
/// A part below this share of its kind goes into the unnamed rest.
constexpr double kLeastNamedShare = 0.05;
/// Ranks always differ a little, so less waiting than this share of the run stays in the rest.
constexpr double kLeastWaitingShare = 0.05;

struct Portion {
    std::string name;
    double seconds = 0;
    std::optional<Link> link;
};

/// Hands out a budget's total, and never more than is left of it.
class BudgetFiller {
public:
    BudgetFiller(Budget& budget, Nanos total) : m_budget(budget), m_left(total) {}

    void add(std::string_view kind, Portion portion, bool lost) {
        const Nanos total = std::clamp<Nanos>(clampedNanos(portion.seconds), 0, m_left);
        m_budget.parts.push_back(
            {std::string(kind), std::move(portion.name), total, lost, std::move(portion.link)});
        m_left -= total;
    }

    /// Takes the portions of one kind of lost time, largest first.
    void addRanked(std::string_view kind, std::vector<Portion> portions, double scale) {
        double all = 0;
        for (const Portion& portion : portions)
            all += portion.seconds;
        Portion rest;
        for (std::size_t i = 0; i < portions.size(); ++i) {
            const bool isNamed =
                i < kMostNamedParts && portions[i].seconds >= kLeastNamedShare * all;
            portions[i].seconds *= scale;
            if (isNamed) {
                add(kind, std::move(portions[i]), true);
                continue;
            }
            rest.seconds += portions[i].seconds;
            if (!rest.link)
                rest.link = portions[i].link;
        }
        add(kind, std::move(rest), true);
    }

    void addRest(std::string_view kind) {
        m_budget.parts.push_back({std::string(kind), {}, m_left});
    }

private:
    Budget& m_budget;
    Nanos m_left;
};

} // namespace

std::vector<FileFamily> familiesByTime(const RunIo& run, Timer timer) {
    std::map<std::string, FileFamily> byPattern;
    for (const FileUse& file : run.files) {
        const double seconds = file.highest().seconds[timer];
        if (seconds <= 0)
            continue;
        // Anonymised names are only numbers, so they say nothing of what belongs together.
        std::string pattern = filePattern(file.name);
        if (pattern.ends_with("/*") || pattern == "*")
            pattern = file.name;
        FileFamily& family = byPattern[pattern];
        family.name = family.slowest && family.name != file.name ? pattern : file.name;
        if (!family.slowest || seconds > family.slowest->highest().seconds[timer])
            family.slowest = &file;
        family.seconds += seconds;
        family.bytes += timer == MetadataTimer ? 0 : file.chiefLayer().traffic[timer].bytes;
    }
    std::vector<FileFamily> families;
    families.reserve(byPattern.size());
    for (auto& entry : byPattern)
        families.push_back(std::move(entry.second));
    stableSort(families, std::greater(), &FileFamily::seconds);
    return families;
}

Budget budgetOf(const RunIo& run, const std::vector<MpiCall>& mpi, double ioSeconds) {
    Budget budget{"rank", static_cast<std::uint64_t>(run.ranks), run.span.length()};
    Nanos total = 0;
    if (__builtin_mul_overflow(run.ranks, budget.span, &total))
        total = INT64_MAX;
    const double lost = secondsIn(mpi) + run.summedIoSeconds;
    const double scale = lost > run.rankSeconds ? run.rankSeconds / lost : 1;

    BudgetFiller filler(budget, total);
    for (const Timer timer : kTimers) {
        std::vector<Portion> portions;
        for (FileFamily& family : familiesByTime(run, timer))
            portions.push_back(
                {std::move(family.name), family.seconds,
                 portions.size() <= kMostNamedParts
                     ? std::optional(family.slowest->link("F_(READ|WRITE|META)_TIME"))
                     : std::nullopt});
        filler.addRanked(kTimerNames[timer], std::move(portions), scale);
    }
    std::vector<Portion> calls;
    calls.reserve(mpi.size());
    const LogRef& log = run.logs.front();
    for (const MpiCall& call : mpi)
        calls.push_back(
            {call.name, call.seconds,
             linkToRecords(log, log.log->module(ModuleId::Apmpi),
                           {{"counter", call.name + "_TOTAL_TIME"}, {"order", "largest"}})});
    filler.addRanked("mpi", std::move(calls), scale);
    if (run.logs.size() > 1)
        filler.add("not_running", {{}, secondsOf(total) - run.rankSeconds}, false);
    // APMPI measures this waiting as time in MPI, and separate processes need not wait at all.
    const double waiting = run.shareOf(ioSeconds) * run.rankSeconds - lost;
    if (run.logs.size() == 1 && mpi.empty() && run.ranks > 1 &&
        waiting > kLeastWaitingShare * run.rankSeconds)
        filler.add("waiting",
                   {"the I/O of slower ranks", waiting, Link{"files", {{"log", log.linkName()}}}},
                   true);
    filler.addRest("other");
    return budget;
}

} // namespace stallview::darshan
