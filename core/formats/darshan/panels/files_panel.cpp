#include "core/formats/darshan/panels/filters.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/panels/top_rows.h"
#include "core/formats/darshan/records/io_figures.h"

namespace stallview::darshan {

void fillFilePanel(PanelBuilder& panel, const TracePtr& trace, TimeRange /*range*/) {
    const Job& job = panel.job();
    const auto modules = chooseModule(panel, chooseLogs(panel, *trace), [](const Module& module) {
        return module.counter("F_META_TIME") != 0;
    });
    if (modules.empty())
        return panel.addParagraph("files_note", "This log has no counters for any file.");
    const auto names = NameFilter::ofRecords(panel.text("name", "Name", "pattern"), modules);
    const std::string order = panel.choice("order", "Order", {"time", "bytes", "log"});
    TopRows rows(order == "log" ? TopRows::Order::AsGiven : TopRows::Order::Largest,
                 panel.rowLimit(100));

    // These name a part of a file: "out.h5:/group/dataset".
    const ModuleId id = modules.front().module->id;
    const bool hasParts = id == ModuleId::H5D || id == ModuleId::PnetcdfVar;
    bool countsCalls = false;
    bool countsBytes = false;
    for (const ModuleRef& one : modules) {
        const IoCounters io(*one.module);
        countsCalls |= recordedTotal(*one.module, io.calls[0]).has_value();
        countsBytes |= recordedTotal(*one.module, io.bytes).has_value();
    }
    std::vector<Column> columns{{"file", "File"}};
    if (hasParts)
        columns.push_back({"dataset", id == ModuleId::H5D ? "Dataset" : "Variable"});
    columns.push_back({"ranks", "Ranks", ColumnKind::Integer});
    columns.push_back({"io_time_ns", "I/O time, all ranks", ColumnKind::Duration});
    if (countsBytes)
        columns.insert(columns.end(), {{"bytes_read", "Read", ColumnKind::Bytes},
                                       {"bytes_written", "Written", ColumnKind::Bytes}});
    if (countsCalls)
        columns.insert(columns.end(), {{"reads", "Reads", ColumnKind::Integer},
                                       {"writes", "Writes", ColumnKind::Integer}});
    columns.push_back({"fs_type", "File system"});

    std::int64_t matching = 0;
    for (const ModuleRef& one : modules) {
        const Log& log = *one.ref.log;
        for (const FileTotals& file : totalsByFile(*one.module, log.job.ranks)) {
            job.checkpoint();
            const std::string name = log.title(*file.first);
            if (!names.accepts(name))
                continue;
            ++matching;
            rows.offer(order == "time" ? file.seconds : file.bytes[0] + file.bytes[1], [&] {
                const std::size_t cut = !hasParts             ? std::string::npos
                                        : id == ModuleId::H5D ? name.rfind(":/")
                                                              : name.rfind(':');
                std::vector<Value> cells{name.substr(0, cut)};
                if (hasParts)
                    cells.emplace_back(cut == std::string::npos ? "" : name.substr(cut + 1));
                cells.insert(cells.end(), {file.ranks, clampedNanos(file.seconds)});
                if (countsBytes)
                    cells.insert(cells.end(),
                                 {clampedInteger(file.bytes[0]), clampedInteger(file.bytes[1])});
                if (countsCalls)
                    cells.insert(cells.end(),
                                 {clampedInteger(file.calls[0]), clampedInteger(file.calls[1])});
                cells.emplace_back(std::string(log.strings[file.first->fsType]));
                return TopRows::LinkedRow{
                    std::move(cells),
                    linkToRecords(one.ref, *one.module,
                                  {{"name", std::string(log.strings[file.first->name])},
                                   {"layout", "long"}})};
            });
        }
    }
    noteIfPartial(panel, modules);
    const Column count{"count", hasParts ? columns[1].title + "s" : "Files", ColumnKind::Integer};
    panel.add("matching", "", Facts{{{count, matching}}});
    std::move(rows).appendTo(panel, "files", "", std::move(columns));
}

} // namespace stallview::darshan
