#include "core/formats/answers.h"

#include "core/base/stable_sort.h"
#include "core/formats/registry.h"

#include <filesystem>
#include <map>

namespace stallview {
namespace {

/// Hands each stall to the explainer of its own run.
class RunExplainers final : public Explainer {
public:
    RunExplainers(const Trace& whole, std::vector<Run> runs, const Job& job)
        : m_runs(std::move(runs)), m_places(whole.lanes.size()) {
        for (std::size_t run = 0; run < m_runs.size(); ++run) {
            m_explainers.push_back(formatOf(whole).explainer(m_runs[run].trace, job));
            for (LaneId lane = 0; lane < m_runs[run].lanes.size(); ++lane)
                m_places[m_runs[run].lanes[lane]] = {run, lane};
        }
    }

    Explanation explain(const Stall& stall, Detail detail) const override {
        const auto [run, lane] = m_places[stall.lane];
        if (!m_explainers[run])
            return {};
        const Wait wait = m_runs[run].trace->lanes[lane].waits.at(stall.waitIndex);
        Explanation explanation = m_explainers[run]->explain({wait, lane, stall.waitIndex}, detail);
        for (SliceRef& blamed : explanation.blamed)
            blamed.lane = m_runs[run].lanes[blamed.lane];
        return explanation;
    }

    std::vector<std::pair<std::string, std::string>> originOf(SliceRef slice) const override {
        const auto [run, lane] = m_places[slice.lane];
        if (!m_explainers[run])
            return {};
        return m_explainers[run]->originOf({lane, slice.row, slice.index});
    }

private:
    std::vector<Run> m_runs;
    std::vector<std::shared_ptr<const Explainer>> m_explainers;
    std::vector<std::pair<std::size_t, LaneId>> m_places; // for each lane of the whole
};

/// The run's file, or the folder that holds all of its files, or else the first of them.
std::string sourceOf(const Trace& run) {
    if (run.sources.empty())
        return {};
    const std::string& first = run.sources.front().path;
    const std::string folder = std::filesystem::path(first).parent_path();
    const auto isElsewhere = [&](const Source& each) { return each.path != first; };
    const auto isInFolder = [&](const Source& each) { return each.path.starts_with(folder + "/"); };
    return std::any_of(run.sources.begin(), run.sources.end(), isElsewhere) &&
                   std::all_of(run.sources.begin(), run.sources.end(), isInFolder)
               ? folder
               : first;
}

} // namespace

std::vector<Run> runsOf(const TracePtr& trace) {
    return splitIntoRuns(trace, formatOf(*trace).runOfSources(*trace));
}

std::shared_ptr<const Explainer> explainerOf(const TracePtr& trace, const Job& job) {
    std::vector<Run> runs = runsOf(trace);
    if (runs.size() == 1)
        return formatOf(*trace).explainer(trace, job);
    return std::make_shared<RunExplainers>(*trace, std::move(runs), job);
}

Diagnosis diagnoseRun(const Run& run, TimeRange range, const Job& job) {
    Diagnosis diagnosis = formatOf(*run.trace).diagnose(run.trace, range, job);
    diagnosis.source = sourceOf(*run.trace);
    rankFindings(diagnosis.findings);
    for (Finding& finding : diagnosis.findings)
        run.widen(finding.link);
    std::erase_if(diagnosis.budget.parts, [](const BudgetPart& part) { return part.total == 0; });
    for (BudgetPart& part : diagnosis.budget.parts)
        run.widen(part.link);
    return diagnosis;
}

std::vector<Diagnosis> diagnoseRuns(const TracePtr& trace, TimeRange range, const Job& job) {
    const std::vector<Run> runs = runsOf(trace);
    std::vector<Diagnosis> diagnoses;
    diagnoses.reserve(runs.size());
    std::map<std::string, std::size_t> runsIn;
    for (const Run& run : runs)
        ++runsIn[diagnoses.emplace_back(diagnoseRun(run, range, job)).source];
    // A folder that holds several runs names none of them.
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (runsIn[diagnoses[i].source] > 1 && !runs[i].trace->sources.empty())
            diagnoses[i].source = runs[i].trace->sources.front().path;
    }

    stableSort(diagnoses,
               [](const auto& a, const auto& b) { return a.budget.lost() > b.budget.lost(); });
    return diagnoses;
}

} // namespace stallview
