#include "core/compare/compare_text.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/compare/compare_table.h"
#include "core/compare/gate.h"
#include "core/diagnosis/phrases.h"

#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview {
namespace {

using Sentences = std::vector<std::string>;

std::string joined(Sentences sentences) {
    std::erase(sentences, "");
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string signedTime(double time) {
    return signedText(time, ColumnKind::Duration);
}

/// Returns " a step", " an event" or nothing, to follow a time.
std::string_view perUnit(const Comparison& comparison) {
    return comparison.unit == "step" ? " a step" : comparison.unit == "event" ? " an event" : "";
}

std::string describeRate(const Comparison& comparison) {
    if (!comparison.a.bytesPerSecond || !comparison.b.bytesPerSecond)
        return {};
    const auto rate = [](double bytes) {
        return formatBytes(static_cast<std::uint64_t>(nearestNanos(bytes)));
    };
    return fmt::format("I/O rate: {}/s to {}/s.", rate(*comparison.a.bytesPerSecond),
                       rate(*comparison.b.bytesPerSecond));
}

bool callsChangedMuch(const ComparedName& row) {
    return std::max(row.count.a, row.count.b) >= 2 * std::min(row.count.a, row.count.b) &&
           std::abs(row.count.difference()) > 1;
}

std::string describeRow(const Comparison& comparison, const ComparedName& row) {
    constexpr std::size_t kLongestName = 70;
    const std::string calls =
        callsChangedMuch(row)
            ? fmt::format("; {} to {}", formatCount(static_cast<std::int64_t>(row.a.count)),
                          formatCount(row.b.count, "call"))
            : "";
    return fmt::format("“{}” ({}{}{})", elided(row.name, kLongestName),
                       signedTime(row.cost.difference() / static_cast<double>(comparison.a.units)),
                       perUnit(comparison), calls);
}

/// Names the first rows, as long as each holds a fair part of the change.
std::string describeLeadingRows(const Comparison& comparison) {
    constexpr std::size_t kMostNamed = 3;
    constexpr double kLeastOfFirst = 0.4;
    constexpr double kLeastOfWhole = 0.002;
    const double sign = comparison.isClearlyFaster() ? -1 : 1;
    double least =
        kLeastOfWhole * comparison.headline().a * static_cast<double>(comparison.a.units);
    Sentences named;
    const ComparedName* unsure = nullptr; // the first row, if noise may explain it
    for (const ComparedName& row : comparison.rows) {
        const double change = sign * row.cost.difference();
        if (named.size() == kMostNamed || change <= least)
            break;
        if (row.verdict == Verdict::WithinSpread) {
            unsure = &row == comparison.rows.data() ? &row : unsure;
            continue;
        }
        least = std::max(least, kLeastOfFirst * change);
        named.push_back(describeRow(comparison, row));
    }
    const char* moved = sign > 0 ? "grew" : "shrank";
    const auto explainsHeadline = [&](const ComparedName& row) {
        return sign * comparison.headline().difference() > 0 &&
               sign * row.cost.difference() > sign * comparison.headline().difference() *
                                                  static_cast<double>(comparison.a.units) / 2 &&
               !isHeadlineWithinNoise(comparison);
    };
    if (unsure != nullptr && (!named.empty() || explainsHeadline(*unsure)))
        return fmt::format("What {} most: {}, though its times vary too much to be sure.{}", moved,
                           describeRow(comparison, *unsure),
                           named.empty() ? "" : fmt::format(" Next: {}.", listed(named)));
    if (named.empty())
        return comparison.rows.empty() || sign < 0 ? "" : "No name stands out as slower.";
    return fmt::format("What {} most: {}.", moved, listed(named));
}

std::string describeBudgetChange(const Comparison& comparison) {
    constexpr std::size_t kMostNamed = 3;
    constexpr Nanos kLeastShare = 50;
    std::vector<BudgetChange> parts = comparison.budget;
    const auto size = [](const BudgetChange& part) { return std::abs(part.b - part.a); };
    stableSort(parts, std::greater(), size);
    Sentences named;
    for (const BudgetChange& part : parts) {
        if (named.size() < kMostNamed && size(part) > comparison.a.timePerUnit / kLeastShare)
            named.push_back(fmt::format("{} {}", kindInWords(part),
                                        signedTime(static_cast<double>(part.b - part.a))));
    }
    return named.empty() || parts.size() < 2
               ? ""
               : fmt::format("In the budget: {}.", fmt::join(named, ", "));
}

std::string describeFindings(std::string_view label, const std::vector<Finding>& findings) {
    if (findings.empty())
        return {};
    return fmt::format("{}: {}{}.", label, findings.front().title,
                       findings.size() > 1 ? fmt::format(" (and {} more)", findings.size() - 1)
                                           : "");
}

} // namespace

std::string metricOf(const Comparison& comparison) {
    return comparison.unit == "job" ? "job's time" : fmt::format("time for{}", perUnit(comparison));
}

std::string describeChange(Change change) {
    const std::optional<double> ratio = change.ratio();
    return fmt::format("{} to {}", formatDuration(nearestNanos(change.a)),
                       formatDuration(nearestNanos(change.b))) +
           (ratio ? " (" + signedText(*ratio, ColumnKind::Share) + ')' : "");
}

std::string describeHeadline(const Comparison& comparison) {
    if (comparison.b.earlyEnd)
        return fmt::format("B {}.", comparison.b.earlyEnd->phrase);
    const Change change = comparison.headline();
    const std::string_view subject = comparison.unit == "step"    ? "A step"
                                     : comparison.unit == "event" ? "An event"
                                                                  : "The job";
    if (change.a == change.b)
        return fmt::format("{} takes {} in both runs.", subject,
                           formatDuration(comparison.a.timePerUnit));
    return fmt::format("{} is {} in B{}: {}.", subject, change.b > change.a ? "slower" : "faster",
                       isHeadlineWithinNoise(comparison) ? ", but within the noise" : "",
                       describeChange(change));
}

std::string describeCauses(const Comparison& comparison) {
    if (comparison.b.earlyEnd)
        return "Its numbers cover only what it recorded, so they do not show whether it is faster.";
    return joined({comparison.a.earlyEnd ? fmt::format("A {}.", comparison.a.earlyEnd->phrase) : "",
                   describeRate(comparison), describeLeadingRows(comparison),
                   describeBudgetChange(comparison),
                   describeFindings("New finding", comparison.b.ownFindings),
                   describeFindings("Gone", comparison.a.ownFindings)});
}

std::string describeScope(const Comparison& comparison) {
    constexpr Nanos kLeastShare = 200;
    Sentences parts;
    for (const ApartKind& kind : kApartKinds) {
        const Nanos a = comparison.a.apart.*kind.time;
        const Nanos b = comparison.b.apart.*kind.time;
        if (std::max(a, b) > comparison.a.length / kLeastShare)
            parts.push_back(
                fmt::format("{} {} to {}", kind.title, formatDuration(a), formatDuration(b)));
    }
    const std::string unitsOfA = formatCount(comparison.a.units, comparison.unit);
    return joined(
        {comparison.isScaled()
             ? fmt::format("A did {} and B {}, so changes are for B scaled to {}.", unitsOfA,
                           formatCount(static_cast<std::int64_t>(comparison.b.units)), unitsOfA)
         : comparison.unit != "job" ? fmt::format("Each run did {}.", unitsOfA)
                                    : "",
         parts.empty() ? "" : fmt::format("Counted apart: {}.", fmt::join(parts, ", "))});
}

} // namespace stallview
