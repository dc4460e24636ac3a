#include "core/diagnosis/diagnosis.h"

#include "core/base/stable_sort.h"

#include <fmt/format.h>
#include <tuple>

namespace stallview {
namespace {

template <class Counts>
Nanos totalOfParts(const Budget& budget, const Counts& counts) noexcept {
    Nanos total = 0;
    for (const BudgetPart& part : budget.parts)
        total = saturatingAdd(total, counts(part) ? part.total : 0);
    return total;
}

Finding::Severity deservedSeverity(const Finding& finding) {
    const double speedup = finding.speedup.value_or(1);
    if (finding.resultsInDoubt || speedup >= 1.2)
        return Finding::Severity::Problem;
    return speedup >= 1.1 ? Finding::Severity::Warning : Finding::Severity::Information;
}

} // namespace

Nanos Budget::total() const noexcept {
    return totalOfParts(*this, [](const BudgetPart&) { return true; });
}

Nanos Budget::lost() const noexcept {
    return totalOfParts(*this, [](const BudgetPart& part) { return part.lost; });
}

double Budget::shareOf(std::string_view kind) const noexcept {
    const Nanos own = totalOfParts(*this, [&](const BudgetPart& p) { return p.kind == kind; });
    return own == 0 ? 0 : static_cast<double>(own) / static_cast<double>(total());
}

void rankFindings(std::vector<Finding>& findings) {
    for (Finding& finding : findings)
        finding.severity = std::max(finding.severity, deservedSeverity(finding));
    const auto rank = [](const Finding& finding) {
        return std::tuple(finding.resultsInDoubt, finding.severity, finding.speedup.value_or(1),
                          finding.cost);
    };
    stableSort(findings, [&](const Finding& a, const Finding& b) { return rank(a) > rank(b); });
}

double speedupFrom(Nanos length, Nanos saved) noexcept {
    constexpr double kLargest = 1000;
    if (length <= 0 || saved <= 0)
        return 1;
    const auto left = static_cast<double>(std::max<Nanos>(1, length - saved));
    return std::min(kLargest, static_cast<double>(length) / left);
}

std::string describeGain(const Finding& finding) {
    if (!finding.speedup)
        return {};
    const double speedup = *finding.speedup;
    if (speedup < 1.01)
        return "under 1% faster";
    return (finding.bound ? "at most " : "") +
           (speedup < 1.495 ? fmt::format("{:.0f}% faster", (speedup - 1) * 100)
                            : fmt::format("{:.{}f}× faster", speedup, speedup < 9.95 ? 1 : 0));
}

std::string_view severityName(Finding::Severity severity) noexcept {
    switch (severity) {
    case Finding::Severity::Information:
        return "information";
    case Finding::Severity::Warning:
        return "warning";
    case Finding::Severity::Problem:
        break;
    }
    return "problem";
}

std::string_view evidenceName(Evidence evidence) noexcept {
    return evidence == Evidence::Proven       ? "proven"
           : evidence == Evidence::Coincident ? "coincident"
                                              : "none";
}

} // namespace stallview
