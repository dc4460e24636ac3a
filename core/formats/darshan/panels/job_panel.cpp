#include "core/base/units.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/records/io_figures.h"
#include "core/panels/cells.h"

#include <algorithm>

namespace stallview::darshan {
namespace {

const std::vector<Column> kJobColumns{{"jobid", "Job", ColumnKind::Id},
                                      {"nprocs", "Processes", ColumnKind::Integer},
                                      {"start", "Started", ColumnKind::Text},
                                      {"run_time_ns", "Run time", ColumnKind::Duration},
                                      {"names", "Names", ColumnKind::Integer},
                                      {"uid", "User", ColumnKind::Id},
                                      {"log_version", "Log version", ColumnKind::Text},
                                      {"exe", "Command", ColumnKind::Text}};

std::vector<Value> jobCells(const Log& log) {
    const JobInfo& job = log.job;
    return {job.id,
            job.ranks,
            job.start > 0 ? Value(formatWallClock(job.start)) : Value(),
            log.health.unfinished ? log.health.window.length() : job.runTime,
            static_cast<std::int64_t>(log.names.size()),
            job.uid,
            job.logVersion,
            job.command};
}

Table tableOfJobs(const std::vector<LogRef>& logs) {
    Table table{kJobColumns};
    table.columns.insert(table.columns.begin(), {"log", "Log"});
    for (const LogRef& log : logs) {
        std::vector<Value>& row = table.rows.emplace_back(jobCells(*log.log));
        row.insert(row.begin(), log.title);
    }
    table.link = [logs](std::size_t row) { return Link{"job", {{"log", logs.at(row).title}}}; };
    return table;
}

Facts factsOfJob(const Log& log) {
    Facts facts;
    const std::vector<Value> cells = jobCells(log);
    for (std::size_t i = 0; i < cells.size(); ++i)
        facts.entries.emplace_back(kJobColumns[i], cells[i]);
    for (const auto& entry : log.job.metadata) {
        const std::string& key = entry.first;
        const std::string title = key == "lib_ver" ? "Darshan release"
                                  : key == "h"     ? "Hints for writing the log"
                                                   : key;
        if (std::ranges::none_of(facts.entries,
                                 [&](const auto& known) { return known.first.key == key; }))
            facts.entries.emplace_back(Column{key, title}, entry.second);
    }
    return facts;
}

Table tableOfModules(const LogRef& log) {
    Table table{{{"module", "Module"},
                 {"version", "Version", ColumnKind::Id},
                 {"data", "Data"},
                 {"records", "Records", ColumnKind::Integer},
                 {"files", "Files", ColumnKind::Integer},
                 {"bytes_read", "Read", ColumnKind::Bytes},
                 {"bytes_written", "Written", ColumnKind::Bytes},
                 {"mib_per_second", "MiB/s", ColumnKind::Real},
                 {"read_mib_per_second", "Read MiB/s", ColumnKind::Real},
                 {"write_mib_per_second", "Write MiB/s", ColumnKind::Real}}};
    std::vector<Link> links;
    for (const Module& module : log.log->modules) {
        if (!module.present)
            continue;
        std::vector<Value> row{std::string(module.name()), std::int64_t{module.version},
                               module.partial ? "partial" : "complete",
                               static_cast<std::int64_t>(module.recordCount())};
        const IoCounters io(module);
        if (io.metaTime != 0)
            row.emplace_back(std::ssize(totalsByFile(module, log.log->job.ranks)));
        row.resize(5);
        for (const CounterId bytes : io.bytes) {
            const auto total = recordedTotal(module, {&bytes, 1});
            row.push_back(total ? Value(clampedInteger(*total)) : Value());
        }
        if (io.slowestTime != 0 && std::ranges::count(kRatedModules, module.id) > 0) {
            row.emplace_back(estimateRate(module).mebibytesPerSecond());
            for (const Direction direction : kDirections) {
                const IoRate rate = estimateRate(module, direction);
                row.push_back(rate.bytes > 0 ? Value(rate.mebibytesPerSecond()) : Value());
            }
        }
        row.resize(table.columns.size());
        table.rows.push_back(std::move(row));
        links.push_back(module.entries.empty() ? Link{"heatmap", {{"log", log.title}}}
                                               : linkToRecords(log, module));
    }
    table.link = linksTo(std::move(links));
    return table;
}

BarChart chartOfIoCost(const LogRef& log) {
    BarChart chart{
        .series = {{"Read", Hue::Orange}, {"Write", Hue::Blue}, {"Metadata", Hue::Green}},
        .categoryTitle = "Module",
        .value = {"Mean time for each process", ColumnKind::Duration},
        .stacked = true,
        .horizontal = true};
    for (const Module& module : log.log->modules) {
        const IoCounters io(module);
        ByTimer seconds{};
        for (const Record& record : module.records()) {
            const ByTimer usable = usableSeconds(*log.log, io, record);
            for (const Timer timer : kTimers)
                seconds[timer] += usable[timer] / static_cast<double>(log.log->job.ranks);
        }
        if (sumOf(seconds) <= 0)
            continue;
        chart.categories.emplace_back(module.name());
        for (const Timer timer : kTimers)
            chart.series[timer].values.push_back(static_cast<double>(clampedNanos(seconds[timer])));
    }
    chart.link = [title = log.title, modules = chart.categories](std::size_t bar) {
        return Link{"files", {{"log", title}, {"module", modules.at(bar)}}};
    };
    return chart;
}

/// Only those that the job used: a compute node has dozens.
Table tableOfMounts(const Log& log) {
    std::map<std::pair<std::string_view, std::string_view>, std::array<double, 3>> used;
    for (const ModuleId id : {ModuleId::Posix, ModuleId::Stdio, ModuleId::Dfs}) {
        for (const FileTotals& file : totalsByFile(log.module(id), log.job.ranks)) {
            auto& sums = used[{log.strings[file.first->mount], log.strings[file.first->fsType]}];
            sums = {sums[0] + 1, sums[1] + file.bytes[0], sums[2] + file.bytes[1]};
        }
    }
    Table table{{{"mount", "Mount point"},
                 {"fs_type", "Type"},
                 {"files", "Files", ColumnKind::Integer},
                 {"bytes_read", "Read", ColumnKind::Bytes},
                 {"bytes_written", "Written", ColumnKind::Bytes}}};
    for (const auto& [mount, sums] : used)
        table.rows.push_back({std::string(mount.first), std::string(mount.second),
                              clampedInteger(sums[0]), clampedInteger(sums[1]),
                              clampedInteger(sums[2])});
    return table;
}

} // namespace

void fillJobPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange /*range*/) {
    const std::vector<LogRef> logs = chooseLogs(panel, *trace);
    if (logs.size() > 1)
        return panel.add("jobs", "", tableOfJobs(logs));
    const LogRef& log = logs.front();
    panel.add("job", "", factsOfJob(*log.log));
    if (Table modules = tableOfModules(log); !modules.rows.empty())
        panel.add("modules", "Modules", std::move(modules));
    else
        panel.addParagraph("modules_note", "Darshan recorded no I/O in this job.");
    panel.job().checkpoint();
    if (BarChart cost = chartOfIoCost(log); !cost.categories.empty())
        panel.add("io_cost", "Time in I/O", std::move(cost));
    if (Table mounts = tableOfMounts(*log.log); !mounts.rows.empty())
        panel.add("mounts", "File systems used", std::move(mounts));
}

} // namespace stallview::darshan
