#pragma once

#include "core/model/panel.h"

#include <cmath>

// Made-up sections of every kind, for the tests of what shows them.
namespace stallview::test {

inline constexpr const char* kHostileName = "<b>x</b> & \x1b[31m=1+1";

inline Link linkToName(std::string name) {
    return {.name = std::move(name)};
}

inline Section sampleTable(std::size_t rows = 30) {
    Table table;
    table.columns = {{"name", "Name"},
                     {"count", "Count", ColumnKind::Integer},
                     {"total_ns", "Total", ColumnKind::Duration}};
    for (std::size_t row = 0; row < rows; ++row) {
        const auto number = static_cast<std::int64_t>(row);
        table.rows.push_back({row == 0 ? kHostileName : "module " + std::to_string(row),
                              number * 7919 % 10007, (number + 1) * 13 * kMillisecond});
    }
    table.link = [](std::size_t row) { return linkToName("row " + std::to_string(row)); };
    return {"modules", "Time by module", std::move(table)};
}

inline Section sampleBars(bool horizontal = false) {
    BarChart chart{.categories = {"0-100", "101-1K", "1K-10K", "10K-100K", "100K-1M", kHostileName},
                   .series = {{"Read", Hue::Orange, {1200, 40, 0, 310, 22, 5}},
                              {"Write", Hue::Blue, {80, 950, 410, 3, 0, 140}}},
                   .categoryTitle = "Size",
                   .value = {"Operations", ColumnKind::Integer},
                   .stacked = horizontal,
                   .horizontal = horizontal};
    chart.link = [](std::size_t bar) { return linkToName("bar " + std::to_string(bar)); };
    return {horizontal ? "stacked" : "sizes", "Access sizes", std::move(chart)};
}

inline Section sampleLines() {
    LineChart chart{.series = {{"Events", Hue::Green}},
                    .xAxis = {"Time", ColumnKind::Time},
                    .yAxis = {"Events per second"}};
    for (int i = 0; i < 100; ++i) {
        chart.x.push_back(i * 1e8);
        chart.series[0].values.push_back(20 + 8 * std::sin(i / 6.0));
    }
    return {"rate", "Throughput", std::move(chart)};
}

/// Cell (0, 0) is 0, the top left is absent, and the top right is the highest.
inline Section sampleMap(std::size_t side = 8) {
    HeatMap map{.width = side,
                .height = side,
                .xAxis = {"x"},
                .yAxis = {"y"},
                .value = {"Dropped packets", ColumnKind::Integer}};
    for (std::size_t y = 0; y < side; ++y) {
        for (std::size_t x = 0; x < side; ++x)
            map.cells.push_back(y > x + side / 2 ? std::nan("") : static_cast<double>(x * y));
    }
    map.link = [](std::size_t x, std::size_t y) {
        return linkToName(std::to_string(x) + "," + std::to_string(y));
    };
    return {"map", "Routers", std::move(map)};
}

/// Sizes over six powers of ten, with a row of zeros.
inline Section sampleLogMap() {
    return {"bytes", "Bytes by rank",
            HeatMap{.width = 3,
                    .height = 2,
                    .cells = {0, 0, 0, 1, 1e3, 1e6},
                    .xAxis = {"Time", ColumnKind::Time},
                    .yAxis = {"Rank"},
                    .value = {"Moved", ColumnKind::Integer},
                    .columnWidth = 1e9,
                    .logarithmic = true,
                    .edgeTotals = true}};
}

inline Section sampleScatter() {
    return {"offsets", "Offset against time",
            ScatterChart{{{"Read", Hue::Orange, {{0, 0, 1e9, 4096}, {3e9, 100, 3e9, 100}}},
                          {"Write", Hue::Blue, {{2e9, 8192, 4e9, 16384}}}},
                         {"Time", ColumnKind::Time},
                         {"Offset", ColumnKind::Bytes},
                         [](std::size_t series, std::size_t mark) {
                             return linkToName(std::to_string(series) + "/" + std::to_string(mark));
                         }}};
}

inline Section sampleShares() {
    return {"budget", "Budget",
            ShareBar{{{"compute", Hue::Green, 1e9, false, linkToName("compute")},
                      {"host", Hue::Vermilion, 3e9, true, linkToName("host")}},
                     {"Time", ColumnKind::Duration}}};
}

inline Section sampleFlames() {
    return {
        "flame", "Stacks",
        FlameGraph{{{"main", 0, 100}, {"solve", 1, 60}, {kHostileName, 2, 10}, {"read", 1, 30}},
                   "Time",
                   [](std::size_t frame) { return linkToName("frame " + std::to_string(frame)); }}};
}

inline Section sampleFacts() {
    return {"job", "Job",
            Facts{{{{"threads", "Threads", ColumnKind::Integer}, std::int64_t{8}},
                   {{"length_ns", "Length", ColumnKind::Duration}, 1500 * kMillisecond},
                   {{"efficiency", "CPU efficiency", ColumnKind::Share}, 0.875},
                   {{"host", "Host"}, kHostileName},
                   {{"power", "Power", ColumnKind::Real}, Value()}}}};
}

inline Section sampleFindings() {
    return {
        "findings", "Findings",
        Findings{{{"small", Finding::Severity::Problem, "Many small reads",
                   "1,200 of 1,577 reads (76%) are under 100 bytes.", linkToName("reads")},
                  {"rate", Finding::Severity::Information, kHostileName, "It moved 3 MiB/s."}}}};
}

inline std::vector<Section> sampleSections() {
    return {{"note", "", Paragraph{"These numbers are simulated."}},
            sampleFacts(),
            sampleFindings(),
            sampleTable(),
            sampleBars(),
            sampleBars(true),
            sampleLines(),
            sampleMap(),
            sampleLogMap(),
            sampleScatter(),
            sampleShares(),
            sampleFlames()};
}

} // namespace stallview::test
