#include "core/compare/compare.h"

#include "core/analysis/stall_set.h"
#include "core/base/text.h"
#include "core/compare/compare_table.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace stallview {
namespace {

constexpr double kLeastGatedShare = 0.01;

/// Calls `visit(lane, row, index, slice)` for each finished slice. A stream's event spans are left
/// out: they grow with whatever is inside them, and would rank above the module to blame.
template <class Visit>
void forEachComparedSlice(const Trace& trace, const Job& job, Visit visit) {
    constexpr std::size_t kPiece = 1 << 16;
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            for (std::size_t first = 0; first < row.size(); first += kPiece) {
                job.checkpoint();
                row.forEach({first, std::min(row.size(), first + kPiece)}, [&](const Slice& slice,
                                                                               std::size_t index) {
                    const bool encloses = lane.kind == LaneKind::Concurrent &&
                                          trace.state(slice.label).role == StateRole::Span;
                    if (!encloses && !trace.isUnfinished(slice.label))
                        visit(lane, row, index, slice);
                });
            }
        }
    }
}

NameTotals totalsOfDurations(std::span<Nanos> durations) {
    NameTotals totals{.count = durations.size()};
    for (const Nanos duration : durations)
        totals.total = saturatingAdd(totals.total, duration);
    const auto count = static_cast<double>(durations.size());
    const double mean = static_cast<double>(totals.total) / count;
    for (const Nanos duration : durations)
        totals.variance +=
            (static_cast<double>(duration) - mean) * (static_cast<double>(duration) - mean);
    totals.variance /= std::max(1.0, count - 1);

    const auto middle = durations.begin() + static_cast<std::ptrdiff_t>(durations.size() / 2);
    std::nth_element(durations.begin(), middle, durations.end());
    const Nanos below =
        durations.size() % 2 ? *middle : *std::max_element(durations.begin(), middle);
    totals.median = below + (*middle - below) / 2;
    return totals;
}

/// Whether durations that vary as these do would differ so much in one pair of runs in twenty.
bool isWithinSpread(const ComparedName& row) {
    const auto countA = static_cast<double>(row.a.count);
    const auto countB = static_cast<double>(row.b.count);
    if (countA < 2 || countB < 2)
        return false;
    const double spreadA = countA * row.a.variance;
    const double spreadB = countB * row.b.variance * row.scale * row.scale;
    if (spreadA + spreadB <= 0)
        return false;
    // Welch's degrees of freedom, and Student's t at 95% as a series in their inverse.
    const double inverse = (spreadA * spreadA / (countA - 1) + spreadB * spreadB / (countB - 1)) /
                           ((spreadA + spreadB) * (spreadA + spreadB));
    const double t = 1.96 + inverse * (2.372 + inverse * (2.823 + inverse * (2.556 + inverse * 3)));
    return std::abs(row.total().difference()) <= t * std::sqrt(spreadA + spreadB);
}

Verdict verdictOn(const ComparedName& row) {
    if (row.a.exists() != row.b.exists())
        return row.b.exists() ? Verdict::New : Verdict::Vanished;
    // Some stalls are named after no slice, and have only stalled time to go by.
    const bool ran = row.a.count + row.b.count > 0;
    const double difference = (ran ? row.total() : row.stalled()).difference();
    if (std::abs(difference) < 1)
        return Verdict::Same;
    if (isWithinSpread(row))
        return Verdict::WithinSpread;
    return difference > 0 ? Verdict::Slower : Verdict::Faster;
}

template <class Number>
Change changeOf(Number a, Number b, double scale) noexcept {
    return {static_cast<double>(a), static_cast<double>(b) * scale};
}

} // namespace

RunProfile profileRun(const Trace& trace, Nanos threshold, const Job& job) {
    RunProfile profile{.length = trace.extent().length()};
    // One array holds every duration, grouped by name: ends[name] is where a group ends.
    std::vector<std::size_t> ends(trace.strings.size());
    Nanos outlineTime = 0;
    forEachComparedSlice(
        trace, job, [&](const Lane& lane, const Row& row, std::size_t index, const Slice& slice) {
            ++ends[trace.labels[slice.label].name];
            const bool outermost =
                lane.kind == LaneKind::Concurrent || row.nesting(index).depth == 0;
            Nanos& time = lane.kind == LaneKind::Outline ? outlineTime : profile.time;
            time = saturatingAdd(time, outermost ? slice.duration : 0);
        });
    if (profile.time == 0)
        profile.time = outlineTime;

    std::vector<std::size_t> used;
    std::size_t count = 0;
    for (std::size_t name = 0; name < ends.size(); ++name) {
        if (ends[name] > 0)
            used.push_back(name);
        count += std::exchange(ends[name], count);
    }
    job.requireMemory(count * sizeof(Nanos));
    std::vector<Nanos> durations(count);
    forEachComparedSlice(trace, job, [&](const Lane&, const Row&, std::size_t, const Slice& slice) {
        durations[ends[trace.labels[slice.label].name]++] = slice.duration;
    });
    std::vector<NameTotals> totals(used.size());
    parallelFor(job, used.size(), [&](std::size_t i) {
        const std::size_t first = i == 0 ? 0 : ends[used[i - 1]];
        totals[i] = totalsOfDurations(std::span(durations).subspan(first, ends[used[i]] - first));
    });
    for (std::size_t i = 0; i < used.size(); ++i)
        profile.names.emplace(trace.strings[static_cast<StringId>(used[i])], totals[i]);

    const StallSet stalls = findStalls(trace, threshold, TimeRange::all(), job);
    profile.stalled = stalls.total;
    for (const StallGroup& group : stalls.groups)
        profile.names[std::string(trace.strings[group.name])].stalled = group.total;
    return profile;
}

std::optional<WorkDone> WorkDone::ifDifferent(const Count& a, const Count& b) {
    if (!a || !b || a->second != b->second || a->first == 0 || b->first == 0 ||
        a->first == b->first)
        return {};
    return WorkDone{a->first, b->first, a->second};
}

std::optional<double> Change::ratio() const noexcept {
    return a > 0 ? std::optional((b - a) / a) : std::nullopt;
}

bool Change::exceeds(double percent) const noexcept {
    // Half a nanosecond keeps rounding from failing a change of exactly the limit.
    return b - a > a * percent / 100 + 0.5;
}

Change ComparedName::count() const noexcept {
    return changeOf(a.count, b.count, scale);
}

Change ComparedName::total() const noexcept {
    return changeOf(a.total, b.total, scale);
}

Change ComparedName::median() const noexcept {
    return changeOf(a.median, b.median, 1);
}

Change ComparedName::stalled() const noexcept {
    return changeOf(a.stalled, b.stalled, scale);
}

Comparison compareRuns(const RunProfile& a, const RunProfile& b,
                       const std::optional<WorkDone>& work) {
    const double scale = work ? static_cast<double>(work->a) / static_cast<double>(work->b) : 1;
    Comparison result{a.length, b.length, changeOf(a.length, b.length, scale),
                      changeOf(a.stalled, b.stalled, scale), work};
    for (const auto& [name, totals] : a.names) {
        const auto other = b.names.find(name);
        result.rows.push_back(
            {name, totals, other == b.names.end() ? NameTotals{} : other->second});
    }
    for (const auto& [name, totals] : b.names) {
        if (!a.names.contains(name))
            result.rows.push_back({name, {}, totals});
    }
    const auto shareOf = [](const NameTotals& totals, const RunProfile& run) {
        return static_cast<double>(totals.total) /
               static_cast<double>(std::max<Nanos>(1, run.time));
    };
    for (ComparedName& row : result.rows) {
        row.scale = row.a.count > 0 && row.a.count == row.b.count ? 1 : scale;
        row.share = std::max(shareOf(row.a, a), shareOf(row.b, b));
        row.verdict = verdictOn(row);
    }
    const auto rank = [](const ComparedName& row) {
        return std::tuple(row.total().difference(), row.stalled().difference(), row.a.total);
    };
    std::stable_sort(
        result.rows.begin(), result.rows.end(),
        [&](const ComparedName& x, const ComparedName& y) { return rank(x) > rank(y); });
    return result;
}

std::vector<std::string> regressionsOver(const Comparison& comparison, double percent) {
    std::vector<std::string> sentences;
    const auto check = [&](const std::string& subject, Change change) {
        if (change.exceeds(percent))
            sentences.push_back(fmt::format("{}: {}, over the limit of {}%", subject,
                                            describeChange(change), percent));
    };
    check("the run's length", comparison.length);
    for (const ComparedName& row : comparison.rows) {
        if (row.share >= kLeastGatedShare)
            check(elided(row.name, 120), row.total());
    }
    return sentences;
}

} // namespace stallview
