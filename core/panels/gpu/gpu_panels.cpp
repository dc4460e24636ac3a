#include "core/panels/gpu/gpu_panels.h"

#include "core/base/text.h"
#include "core/panels/cells.h"

#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

/// The runs that have devices, and a view of each that a panel has asked for.
class GpuViews {
public:
    GpuViews(RunSource runs, PanelScope scope)
        : m_source(std::move(runs)), m_scope(std::move(scope)) {}

    const std::vector<Run>& runs() {
        std::call_once(m_runsFound, [this] {
            m_runs = m_source();
            std::erase_if(m_runs, [](const Run& run) { return !hasDevices(*run.trace); });
        });
        return m_runs;
    }

    const GpuView& view(std::size_t run, const Job& job) {
        const std::scoped_lock lock(m_mutex);
        return m_views.try_emplace(run, runs()[run], m_scope, job).first->second;
    }

    const GpuView& chosen(PanelBuilder& panel) {
        std::vector<std::string> names;
        for (const Run& run : runs()) {
            const std::filesystem::path path = run.trace->sources.front().path;
            names.push_back(
                fmt::format("{}: {}", names.size() + 1, validUtf8(path.filename().string())));
        }
        return view(names.size() > 1 ? panel.choiceIndex("run", "Run", names) : 0, panel.job());
    }

private:
    RunSource m_source;
    PanelScope m_scope;
    std::once_flag m_runsFound;
    std::vector<Run> m_runs;
    std::mutex m_mutex;
    std::map<std::size_t, GpuView> m_views;
};

/// The rows of every run, each after the path of its run's first file.
SqlTable sqlTableOf(std::string name, std::vector<std::string> columns,
                    const std::shared_ptr<GpuViews>& views,
                    Table (*tableOf)(const GpuView&, const Job&)) {
    using Rows = std::vector<std::vector<Value>>;
    const auto rows = [views, tableOf,
                       cache = std::make_shared<std::optional<Rows>>()]() -> const Rows& {
        if (*cache)
            return **cache;
        Rows all;
        for (std::size_t run = 0; run < views->runs().size(); ++run) {
            Table table = tableOf(views->view(run, {}), {});
            for (std::size_t row = 0; row < table.rows.size(); ++row) {
                std::vector<Value>& cells = all.emplace_back(std::move(table.rows[row]));
                cells.insert(cells.begin(),
                             validUtf8(views->runs()[run].trace->sources.front().path));
                cells.emplace_back(std::int64_t{table.link(row).slice});
            }
        }
        return cache->emplace(std::move(all));
    };
    columns.insert(columns.begin(), "source");
    columns.emplace_back("slice_id");
    return {std::move(name), std::move(columns), [rows] { return rows().size(); },
            [rows](std::size_t row, std::size_t column) { return rows()[row][column]; }};
}

} // namespace

GpuView::GpuView(const Run& run, const PanelScope& scope, const Job& job)
    : gpus(run.trace, job), steps(findSteps(*run.trace, job)),
      times(measureDevices(gpus, steps, scope.range, job)) {
    const auto isChosen = [&](LaneId lane) { return isInScope(scope, run.lanes[lane]); };
    std::erase_if(times, [&](const DeviceTime& time) {
        return std::none_of(time.device->streams.begin(), time.device->streams.end(), isChosen) &&
               std::none_of(time.device->hosts.begin(), time.device->hosts.end(), isChosen);
    });
}

const CodeProfile& GpuView::profile(const Job& job) const {
    const std::scoped_lock lock(m_mutex);
    if (!m_profile)
        m_profile = profileCode(gpus, times, job);
    return *m_profile;
}

std::vector<Panel> gpuPanels(const RunSource& runs, const PanelScope& scope) {
    const auto views = std::make_shared<GpuViews>(runs, scope);
    const auto panel = [&views](const char* key, const char* title,
                                void (*fill)(const GpuView&, PanelBuilder&)) {
        return makePanel(key, title, [views, fill](PanelBuilder& builder) {
            fill(views->chosen(builder), builder);
        });
    };
    return {panel("gpu", "GPU time", fillGpuTime),
            panel("idle", "Idle time", fillIdleTime),
            panel("operators", "Operators", fillOperators),
            panel("kernels", "Top kernels", fillKernels),
            panel("synchronisations", "Synchronisations", fillSynchronisations),
            panel("collectives", "Collectives", fillCollectives),
            panel("launches", "Launch delay", fillLaunchDelays)};
}

std::vector<SqlTable> gpuSqlTables(const RunSource& runs) {
    const auto views = std::make_shared<GpuViews>(runs, PanelScope());
    return {
        sqlTableOf(
            "operator",
            {"name", "shapes", "calls", "host_ns", "gpu_ns", "own_gpu_ns", "own_idle_ns", "tflops"},
            views, operatorTable),
        sqlTableOf("module",
                   {"name", "calls", "host_ns", "gpu_ns", "own_gpu_ns", "idle_ns", "own_idle_ns"},
                   views, moduleTable),
        sqlTableOf("collective",
                   {"name", "process_group", "ranks", "ts", "bytes", "dur", "bus_gb_per_s",
                    "skew_ns", "last_rank"},
                   views, collectiveTable)};
}

} // namespace stallview
