#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/model/panel.h"

namespace stallview {

/// The budget as one bar with a part for each kind, in the colours of the timeline.
[[nodiscard]] ShareBar budgetBar(const Budget& budget);

/// The verdict, budget and findings of the first run, and a line on each run if there are several.
[[nodiscard]] std::vector<Section> verdictSections(const std::vector<Diagnosis>& runs);

/// The panel "verdict". `diagnose` returns every run, worst first.
[[nodiscard]] Panel verdictPanel(std::function<std::vector<Diagnosis>(const Job&)> diagnose);

} // namespace stallview
