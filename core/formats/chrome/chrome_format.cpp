#include "core/formats/chrome/chrome_format.h"

#include "core/base/text.h"
#include "core/formats/chrome/chrome_reader.h"
#include "core/formats/chrome/container.h"
#include "core/formats/chrome/explainers.h"
#include "core/formats/chrome/gpu_index.h"
#include "core/formats/chrome/panels.h"
#include "core/formats/chrome/rotation.h"
#include "core/formats/chrome/simulation.h"
#include "core/io/output_file.h"
#include "core/model/merge.h"

#include <algorithm>
#include <filesystem>

namespace stallview {
namespace {

std::string writeTrainingDemo(const std::string& parent) {
    std::string folder = parent + "/simulated-training";
    // If this fails, OutputFile says why.
    std::error_code ignored;
    std::filesystem::create_directory(folder, ignored);
    int rank = 0;
    for (const std::string& json : chrome::simulateTraining({.ranks = 2,
                                   .steps = 6,
                                   .slowLoader = true,
                                   .slowPython = true,
                                   .largeCopies = true,
                                   .slowRank = 1})) {
        OutputFile file(folder + "/rank-" + std::to_string(rank++) + ".pt.trace.json");
        file.write(json);
        file.commit();
    }
    return folder;
}

class ChromeFormat final : public Format {
public:
    std::string_view id() const override { return "chrome"; }
    std::string_view title() const override { return "Chrome Trace JSON"; }
    bool recognises(std::string_view head) const override { return chrome::looksLikeTrace(head); }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return chrome::openReader(input);
    }

    Trace combine(std::vector<Trace> traces, const Job& job) const override {
        chrome::joinRotatedFiles(traces, job);
        // Kineto names its files by host and time, which is not the order of the ranks.
        const auto node = [](const Trace& trace) -> const std::string& {
            return trace.sources.front().node;
        };
        if (std::all_of(traces.begin(), traces.end(),
                        [&](const Trace& trace) { return node(trace).starts_with("rank "); }))
            std::stable_sort(traces.begin(), traces.end(), [&](const Trace& a, const Trace& b) {
                return naturalLess(node(a), node(b));
            });
        return mergeTraces(std::move(traces));
    }

    std::vector<std::uint32_t> runOfSources(const Trace& trace) const override {
        return std::vector<std::uint32_t>(trace.sources.size());
    }

    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope) const override {
        const bool hasGpu = chrome::hasGpuCompute(*trace);
        std::vector<Panel> panels = hasGpu ? chrome::gpuPanels(trace) : std::vector<Panel>();
        if (chrome::hasSteps(*trace))
            panels.push_back(chrome::stepPanel(trace));
        for (Panel& panel : chrome::threadPanels(trace, scope.threshold)) {
            panel.inReport = !hasGpu;
            panels.push_back(std::move(panel));
        }
        return panels;
    }

    std::vector<ExampleQuery> exampleQueries() const override {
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

    std::shared_ptr<const Explainer> explainer(const TracePtr& trace,
                                               const Job& job) const override {
        return chrome::hasGpuCompute(*trace) ? chrome::gpuExplainer(trace, job)
                                             : chrome::workerExplainer(trace, job);
    }

    std::optional<std::pair<std::uint64_t, std::string>>
    workDone(const Trace& trace) const override {
        const std::uint64_t steps = chrome::countSteps(trace);
        if (steps == 0)
            return {};
        return {{steps, "step"}};
    }

    std::optional<Demo> demo() const override {
        return Demo{"PyTorch training, 2 GPUs",
                    "Run under torch.profiler.profile() and call export_chrome_trace().",
                    writeTrainingDemo};
    }
};

} // namespace

const Format& chromeFormat() {
    static const ChromeFormat format;
    return format;
}

} // namespace stallview
