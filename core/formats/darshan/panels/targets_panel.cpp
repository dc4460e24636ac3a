#include "core/formats/darshan/findings/storage_targets.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/panels/top_rows.h"
#include "core/panels/cells.h"

#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostTargetBars = 24;

/// Charts reads and writes apart for the first of `loads`.
template <class ValueOf>
BarChart targetChart(std::span<const TargetLoad> loads, Axis axis, ValueOf valueOf) {
    BarChart chart{.series = {{"Read", Hue::Orange}, {"Write", Hue::Blue}},
                   .categoryTitle = "OST",
                   .value = std::move(axis),
                   .stacked = true};
    for (const TargetLoad& load : loads.first(std::min(loads.size(), kMostTargetBars))) {
        chart.categories.push_back(std::to_string(load.target.index));
        for (std::size_t i = 0; i < chart.series.size(); ++i)
            chart.series[i].values.push_back(static_cast<double>(valueOf(load, i)));
    }
    return chart;
}

} // namespace

void fillTargetPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange range) {
    const RunIo run(chooseRun(panel, *trace), range, panel.job());
    const std::vector<TargetLoad> loads = loadsByTarget(run, panel.job());
    if (loads.empty())
        return panel.addParagraph("osts_note",
                                  "The log has no reads or writes of files with a Lustre layout.");
    TopRows rows(TopRows::Order::Largest, panel.rowLimit(kMostTargetBars));
    const std::string which =
        loads.size() > kMostTargetBars
            ? fmt::format("on the {} slowest of {} OSTs", kMostTargetBars, loads.size())
            : "by OST";
    panel.add("ost_time", "Time " + which,
              targetChart(loads, {"Time, all ranks", ColumnKind::Duration},
                          [](const TargetLoad& load, std::size_t i) {
                              return clampedNanos(load.seconds[i]);
                          }));
    panel.add(
        "ost_bytes", "Data " + which,
        targetChart(loads, {"Data", ColumnKind::Bytes}, [](const TargetLoad& load, std::size_t i) {
            return clampedInteger(load.bytes[i]);
        }));
    for (const TargetLoad& load : loads) {
        rows.offer(load.totalSeconds(), [&] {
            std::vector<Value> cells{load.target.index,
                                     std::string(load.target.mount),
                                     countValue(load.files),
                                     clampedNanos(load.totalSeconds()),
                                     clampedInteger(load.bytes[0]),
                                     clampedInteger(load.bytes[1])};
            for (std::size_t i = 0; i < load.bytes.size(); ++i)
                cells.push_back(load.seconds[i] > 0
                                    ? Value(load.bytes[i] / kMebibyte / load.seconds[i])
                                    : Value());
            return TopRows::LinkedRow{std::move(cells),
                                      load.slowestFile->link("F_(READ|WRITE)_TIME")};
        });
    }
    std::move(rows).appendTo(panel, "osts", "Storage targets",
                             {{"ost", "OST", ColumnKind::Id},
                              {"mount", "File system"},
                              countColumn("files", "Files"),
                              durationColumn("io_time_ns", "Time, all ranks"),
                              {"bytes_read", "Read", ColumnKind::Bytes},
                              {"bytes_written", "Written", ColumnKind::Bytes},
                              {"read_mib_per_second", "MiB/s in a read", ColumnKind::Real},
                              {"write_mib_per_second", "MiB/s in a write", ColumnKind::Real}});
}

} // namespace stallview::darshan
