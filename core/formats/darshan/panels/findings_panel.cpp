#include "core/formats/answers.h"
#include "core/formats/darshan/panels/panels.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace stallview::darshan {

void fillFindingPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range) {
    std::set<const Log*> chosen;
    for (const LogRef& log : chooseLogs(panel, *trace))
        chosen.insert(log.log);
    std::map<const Log*, std::string> titles;
    for (const LogRef& log : logsOf(*trace))
        titles[log.log] = log.title;
    std::vector<Run> runs = runsOf(trace);
    std::erase_if(runs, [&](const Run& run) {
        const std::vector<LogRef> logs = logsOf(*run.trace);
        return std::none_of(logs.begin(), logs.end(),
                            [&](const LogRef& log) { return chosen.contains(log.log); });
    });

    // Runs of different lengths are ordered by the time that they lose, and not by their gains.
    std::multimap<Nanos, std::vector<Finding>, std::greater<>> byLostTime;
    for (const Run& run : runs) {
        Diagnosis diagnosis = diagnoseRun(run, range, panel.job());
        if (runs.size() > 1)
            for (Finding& finding : diagnosis.findings)
                finding.title +=
                    fmt::format(" (log {})", titles.at(logsOf(*run.trace).front().log));
        byLostTime.emplace(diagnosis.budget.lost(), std::move(diagnosis.findings));
    }
    Findings all;
    for (const auto& [lost, findings] : byLostTime)
        all.entries.insert(all.entries.end(), findings.begin(), findings.end());
    if (all.entries.empty())
        return panel.addParagraph("findings_note", "Nothing in this log's I/O needs fixing.");
    panel.add("findings", "", std::move(all));
}

} // namespace stallview::darshan
