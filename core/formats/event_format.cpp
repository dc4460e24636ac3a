#include "core/formats/event_format.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/diagnosis/event_waits.h"
#include "core/diagnosis/gpu/gap_names.h"
#include "core/diagnosis/gpu/gpu_diagnosis.h"
#include "core/diagnosis/gpu/gpu_explainer.h"
#include "core/diagnosis/threads/thread_diagnosis.h"
#include "core/diagnosis/threads/worker_explainer.h"
#include "core/import/runs.h"
#include "core/model/building/merge.h"
#include "core/panels/gpu/gpu_panels.h"
#include "core/panels/step_panel.h"
#include "core/panels/threads/build_panels.h"
#include "core/panels/threads/thread_panels.h"

#include <fmt/format.h>
#include <set>

namespace stallview {
namespace {

/// A converted file has each wait's name and class, but not what they were worked out from.
class RecordedExplainer final : public Explainer {
public:
    explicit RecordedExplainer(TracePtr run) : m_run(std::move(run)) {}

    Explanation explain(const Stall& stall, Detail detail) const override {
        return {{{stall.range(), std::string(m_run->category(stall.label)),
                  std::string(m_run->name(stall.label)), Evidence::Coincident, stall.cause}},
                detail == Detail::Full
                    ? "This file was converted. Open the original to see why it stalled."
                    : ""};
    }

private:
    TracePtr m_run;
};

RunSource runSourceOf(const TracePtr& trace) {
    return [trace] { return splitIntoRuns(trace, runsOfEventFiles(*trace)); };
}

void noteMissingRanks(const Trace& run, Diagnostics& diagnostics) {
    std::set<std::string_view> ranks;
    for (const Source& source : run.sources)
        ranks.insert(source.node);
    if (const std::int64_t all = worldSizeOf(run.sources.front());
        all > static_cast<std::int64_t>(ranks.size()))
        diagnostics.note({"missing_ranks", "the traces of some of the job's ranks are missing"},
                         fmt::format("{} of {} are here", ranks.size(), all));
}

} // namespace

std::optional<std::string> convertedFrom(const Trace& run) {
    for (const auto& [key, value] : run.sources.front().meta) {
        if (const auto* text = std::get_if<std::string>(&value);
            text != nullptr && key == kConvertedFromKey)
            return *text;
    }
    return {};
}

EventSink eventSinkFor(std::string_view format, const Input& input) {
    return {std::string(format),
            input.path,
            {input.options.waitNames, input.options.communicationNames},
            eventWaitRules()};
}

Trace events::combine(std::vector<Trace> traces, const Job& job) {
    joinRotatedFiles(traces, job);
    // Profilers name their files by host and time, which is not the order of the ranks.
    const auto node = [](const Trace& trace) -> const std::string& {
        return trace.sources.front().node;
    };
    if (std::all_of(traces.begin(), traces.end(),
                    [&](const Trace& trace) { return node(trace).starts_with("rank "); }))
        stableSort(traces,
                   [&](const Trace& a, const Trace& b) { return naturalLess(node(a), node(b)); });
    Trace merged = mergeTraces(std::move(traces));
    if (merged.sources.size() == 1 && findDevices(merged).size() < 2) {
        noteMissingRanks(merged, merged.diagnostics);
        return merged;
    }
    std::vector<Run> runs = runSourceOf(std::make_shared<const Trace>(merged))();
    std::erase_if(runs, [](const Run& run) { return convertedFrom(*run.trace).has_value(); });
    for (const Run& run : runs)
        noteMissingRanks(*run.trace, merged.diagnostics);
    nameGaps(merged, runs, GapsToName::WithStragglers, job);
    return merged;
}

std::vector<std::uint32_t> events::runOfSources(const Trace& trace) {
    return runsOfEventFiles(trace);
}

Diagnosis events::diagnose(const TracePtr& run, TimeRange range, const Job& job) {
    if (const std::optional<std::string> original = convertedFrom(*run)) {
        return {
            .verdict = fmt::format(
                "This file was converted from {}, and has its stalls but not all that a verdict "
                "needs. Open the original, or a SQLite export of it.",
                *original),
            .pace = paceOf(findSteps(*run, job), run->extent().clipped(range), range)};
    }
    Diagnosis diagnosis =
        hasDevices(*run) ? diagnoseGpus(run, range, job) : diagnoseThreads(run, range, job);
    diagnosis.unfinished = diagnosis.unfinished || hasCutFile(*run);
    return diagnosis;
}

std::shared_ptr<const Explainer> events::explainer(const TracePtr& run, const Job& job) {
    if (convertedFrom(*run))
        return std::make_shared<RecordedExplainer>(run);
    return hasDevices(*run) ? gpuExplainer(run, job) : workerExplainer(run, job);
}

std::vector<Panel> events::panels(const TracePtr& trace, const PanelScope& scope) {
    const bool hasGpu = hasDevices(*trace);
    std::vector<Panel> all = hasGpu ? gpuPanels(runSourceOf(trace), scope) : std::vector<Panel>();
    if (hasSteps(*trace))
        all.push_back(stepPanel(runSourceOf(trace), scope));
    for (Panel& panel : buildPanels(*trace, runSourceOf(trace), scope))
        all.push_back(std::move(panel));
    for (Panel& panel : threadPanels(trace, scope)) {
        panel.inReport = !hasGpu;
        all.push_back(std::move(panel));
    }
    return all;
}

std::vector<SqlTable> events::tables(const TracePtr& trace) {
    return hasDevices(*trace) ? gpuSqlTables(runSourceOf(trace)) : std::vector<SqlTable>();
}

std::vector<ExampleQuery> events::exampleQueries() {
    return {
        {"Time by name", "SELECT name, count(*) AS count, sum(dur) / 1e6 AS total_ms\n"
                         "FROM slice GROUP BY name ORDER BY total_ms DESC LIMIT 20"},
        {"Stalled time by class of cause",
         "SELECT kind, count(*) AS count, sum(dur) / 1e6 AS total_ms\n"
         "FROM stall GROUP BY kind ORDER BY total_ms DESC"},
        {"Longest slices, with their arguments",
         "SELECT slice.id, process, lane.name AS thread, slice.name, dur / 1e6 AS ms, args\n"
         "FROM slice JOIN lane ON lane.id = lane_id ORDER BY dur DESC LIMIT 20"},
        {"Longest waits along a flow, such as from launch to kernel",
         "SELECT b.id, a.name AS source, b.name AS target, (b.ts - a.ts) / 1e3 AS delay_us\n"
         "FROM flow JOIN slice a ON a.id = from_slice_id JOIN slice b ON b.id = to_slice_id\n"
         "ORDER BY delay_us DESC LIMIT 20"},
    };
}

} // namespace stallview
