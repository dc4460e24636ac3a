#include "core/compare/compare.h"

#include "core/base/error.h"
#include "core/base/stable_sort.h"
#include "core/compare/name_rows.h"
#include "core/diagnosis/gpu/gpu_run.h"
#include "core/diagnosis/threads/thread_code.h"
#include "core/formats/registry.h"
#include "core/import/states.h"

#include <cassert>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

std::uint64_t unitsIn(const DiagnosedRuns& runs) {
    std::uint64_t units = 0;
    for (const auto& run : runs)
        units += run.second.pace.units;
    return units;
}

void requireComparable(const Trace& a, const Trace& b) {
    const auto describe = [](const Trace& trace) {
        const std::filesystem::path path = trace.sources.empty() ? "" : trace.sources.front().path;
        return fmt::format("{} is {}", path.filename().string(), formatOf(trace).title());
    };
    if (!areComparable(a, b))
        throw Error(fmt::format("runs of unrelated formats cannot be compared: {} and {}.",
                                describe(a), describe(b)));
}

ComparedRun summaryOf(const RunProfile& profile) {
    return {profile.units, profile.steady / static_cast<Nanos>(profile.units), profile.length(),
            profile.apart, profile.bytesPerSecond};
}

/// Fills in one run's side of the budget, rounded so that it adds up.
void addSide(std::vector<BudgetChange>& changes, const RunProfile& run, Nanos BudgetChange::*side) {
    Nanos sum = 0;
    Nanos given = 0;
    for (const BudgetPart& part : run.budget.parts) {
        auto same = std::ranges::find(changes, part.kind, &BudgetChange::kind);
        if (same == changes.end())
            same = changes.insert(same, {part.kind, part.lost});
        sum = saturatingAdd(sum, part.total);
        (*same).*side = sum / static_cast<Nanos>(run.units) - given;
        given += (*same).*side;
    }
}

std::vector<BudgetChange> compareBudgets(const RunProfile& a, const RunProfile& b) {
    std::vector<BudgetChange> changes;
    addSide(changes, a, &BudgetChange::a);
    addSide(changes, b, &BudgetChange::b);
    std::erase_if(changes, [](const BudgetChange& part) { return part.a == 0 && part.b == 0; });
    stableSort(changes, std::less(), [](const BudgetChange& part) {
        return std::pair(part.lost, -std::max(part.a, part.b));
    });
    return changes;
}

/// Returns the warnings and problems of `run` that `other` lacks, or has with under half the gain.
std::vector<Finding> findingsOnlyIn(const RunProfile& run, const RunProfile& other) {
    const auto identityOf = [](const Finding& finding) {
        std::set<std::string> names;
        for (const std::string& member : membersOf(culpritOf(finding)))
            names.insert(member.substr(member.rfind('/') + 1));
        return std::pair(finding.key, names);
    };
    std::map<std::pair<std::string, std::set<std::string>>, double> knownGains;
    for (const Finding& finding : other.findings)
        knownGains.try_emplace(identityOf(finding), finding.speedup.value_or(1) - 1);
    std::vector<Finding> own;
    for (const Finding& finding : run.findings) {
        const double gain = finding.speedup.value_or(1) - 1;
        const auto [known, isNew] = knownGains.try_emplace(identityOf(finding), gain);
        if (finding.severity > Finding::Severity::Information &&
            (isNew || known->second < gain / 2))
            own.push_back(finding);
        known->second = std::max(known->second, gain);
    }
    return own;
}

/// Returns the start-up, the shut-down and the time between steps, for as much work as `like` did.
double timeOutside(const RunProfile& run, const RunProfile& like) {
    const auto gapsOf = [](const RunProfile& profile) {
        return static_cast<double>(profile.units - std::min(profile.units, profile.runs));
    };
    return static_cast<double>(saturatingAdd(run.apart.startUp, run.apart.shutDown)) *
               static_cast<double>(like.runs) / static_cast<double>(run.runs) +
           static_cast<double>(run.apart.betweenSteps) * gapsOf(like) / std::max(1.0, gapsOf(run));
}

} // namespace

std::optional<double> Change::ratio() const noexcept {
    return a > 0 ? std::optional((b - a) / a) : std::nullopt;
}

bool Change::exceeds(double percent) const noexcept {
    // Half a nanosecond keeps rounding from failing a change of exactly the limit.
    return b - a > a * percent / 100 + 0.5;
}

Change Comparison::headline() const noexcept {
    return {static_cast<double>(a.timePerUnit), static_cast<double>(b.timePerUnit)};
}

bool Comparison::isClearlyFaster() const noexcept {
    constexpr double kClearGain = -0.05;
    return headline().ratio().value_or(0) <= kClearGain;
}

bool areComparable(const Trace& a, const Trace& b) {
    return a.format == b.format || (a.states == b.states && a.states == eventStates());
}

Comparison compareProfiles(RunProfile a, RunProfile b, const Job& job) {
    assert(a.unit == b.unit && a.units > 0 && b.units > 0);
    Comparison result{.unit = a.unit,
                      .a = summaryOf(a),
                      .b = summaryOf(b),
                      .unitTimes = {a.unitTimes, b.unitTimes, a.units, b.units},
                      .outside = {timeOutside(a, a), timeOutside(b, a)},
                      .budget = compareBudgets(a, b)};
    result.length = {static_cast<double>(a.length()),
                     static_cast<double>(b.steady) * result.unitTimes.scale() + result.outside.b +
                         static_cast<double>(b.apart.warmUp)};
    result.a.ownFindings = findingsOnlyIn(a, b);
    result.b.ownFindings = findingsOnlyIn(b, a);
    addNameRows(result, std::move(a), std::move(b), job);
    return result;
}

Comparison compareTraces(const TracePtr& a, const TracePtr& b, const CompareSettings& settings,
                         const Job& job) {
    requireComparable(*a, *b);
    const DiagnosedRuns runsA = diagnoseEachRun(a, job);
    const DiagnosedRuns runsB = diagnoseEachRun(b, job);
    const std::string unit = commonUnitOf(runsA);
    const bool shareUnit = unit == commonUnitOf(runsB);
    const bool isUneven = shareUnit && unit != "job" && unitsIn(runsA) != unitsIn(runsB);
    const bool asJobs = !shareUnit || (isUneven && !settings.normalise);
    // The stretch in which one run uses its GPU is no match for the whole of a run that has none.
    const ProfileSettings alike{settings.threshold, asJobs,
                                hasRole(*a, SliceRole::Operator) &&
                                    hasRole(*b, SliceRole::Operator),
                                hasDevices(*a) != hasDevices(*b)};
    Comparison result =
        compareProfiles(profileRuns(runsA, alike, job), profileRuns(runsB, alike, job), job);
    // Each profiler records other things on the host, and from another moment on.
    if (a->format != b->format) {
        std::erase_if(result.gated, [](const GatedSum& sum) {
            return !sum.isOnDevice && !sum.samples.isInBoth();
        });
        result.outside = {};
    }
    result.unevenUnit = isUneven ? unit : "";
    result.a.earlyEnd = earlyEndOf(*a, runsA);
    result.b.earlyEnd = earlyEndOf(*b, runsB);
    if (!result.b.earlyEnd)
        result.b.earlyEnd = earlyEndBeside(*a, runsA, *b, runsB);
    return result;
}

} // namespace stallview
