#include "core/panels/verdict_panel.h"

#include "core/base/stable_sort.h"
#include "core/diagnosis/diagnosis_tables.h"
#include "core/diagnosis/threads/thread_run.h"

#include <array>
#include <fmt/format.h>

namespace stallview {

ShareBar budgetBar(const Budget& budget) {
    constexpr std::array kUsefulHues = {Hue::Green, Hue::SkyBlue, Hue::Blue, Hue::Teal, Hue::Olive};
    constexpr std::array kLostHues = {Hue::Vermilion, Hue::Orange, Hue::Pink,  Hue::Violet,
                                      Hue::Brown,     Hue::Yellow, Hue::Slate, Hue::Grey};
    ShareBar bar{.value = {"Time", ColumnKind::Duration}};
    const auto resources = static_cast<double>(std::max<std::uint64_t>(1, budget.resources));
    for (const BudgetPart& part : budget.parts) {
        auto same = std::find_if(bar.parts.begin(), bar.parts.end(), [&](const auto& known) {
            return known.name == part.kind && known.hatched == part.lost;
        });
        if (same == bar.parts.end())
            same =
                bar.parts.insert(same, {part.kind, {}, 0, part.lost, part.link.value_or(Link{})});
        same->value += static_cast<double>(part.total) / resources;
    }
    stableSort(bar.parts, [](const auto& a, const auto& b) {
        return a.hatched != b.hatched ? b.hatched : a.value > b.value;
    });
    std::size_t useful = 0;
    std::size_t lost = 0;
    for (ShareBar::Part& part : bar.parts) {
        if (part.hatched)
            part.hue = kLostHues[lost++ % kLostHues.size()];
        else if (part.name == kind::kUntraced)
            part.hue = Hue::Slate;
        else if (part.name == kind::kAbsent)
            part.hue = Hue::Grey;
        else
            part.hue = kUsefulHues[useful++ % kUsefulHues.size()];
    }
    return bar;
}

std::vector<Section> verdictSections(const std::vector<Diagnosis>& runs) {
    const Diagnosis& worst = runs.front();
    std::vector<Section> sections;
    if (runs.size() > 1) {
        sections.push_back(
            {"worst_run", "",
             Paragraph{fmt::format("These are {} separate runs. The most time is lost in {}.",
                                   runs.size(), namesOfRuns(runs).front())}});
    }
    sections.push_back({"verdict", "", Paragraph{worst.verdict}});
    if (!worst.budget.parts.empty()) {
        sections.push_back({"budget_bar", describeSpan(worst.budget), budgetBar(worst.budget)});
        sections.push_back({"budget", "", budgetTable(worst.budget)});
    }
    sections.push_back({"findings", "Findings", Findings{worst.findings}});
    if (runs.size() > 1)
        sections.push_back({"runs", "Each run", runTable(runs)});
    return sections;
}

Panel verdictPanel(std::function<std::vector<Diagnosis>(const Job&)> diagnose) {
    return {"verdict", "Verdict",
            [compute = std::move(diagnose)](const PanelSettings&, const Job& job) {
                return PanelContent{{}, verdictSections(compute(job))};
            }};
}

} // namespace stallview
