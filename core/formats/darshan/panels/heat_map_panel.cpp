#include "core/base/units.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/records/transfers.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostHeatRows = 512;
constexpr std::size_t kDxtHeatBins = 200;

/// The lane of each row's first rank, where the timeline has one.
std::vector<std::optional<LaneId>> lanesOfRows(const Trace& trace, SourceId source,
                                               const TransferGrid& grid) {
    std::map<std::string_view, LaneId> byRank;
    for (LaneId id = 0; id < trace.lanes.size(); ++id)
        if (trace.lanes[id].source == source)
            byRank.try_emplace(trace.lanes[id].pid, id);
    std::vector<std::optional<LaneId>> lanes(grid.rows);
    for (std::size_t row = 0; row < grid.rows; ++row)
        if (const auto found = byRank.find(std::to_string(row * grid.ranksPerRow));
            found != byRank.end())
            lanes[row] = found->second;
    return lanes;
}

} // namespace

void fillHeatMapPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange /*range*/) {
    const Job& job = panel.job();
    const LogRef log = chooseLogs(panel, *trace, false).front();
    std::vector<TransferSource> sources = transferSources(*log.log, TransferSource::Kind::Dxt);
    for (TransferSource& source : sources)
        source.layer += " (DXT)";
    for (TransferSource& source : transferSources(*log.log, TransferSource::Kind::HeatMap))
        sources.push_back(std::move(source));
    if (sources.empty())
        return panel.addParagraph(
            "heat_map_note", "This log has neither a heat map, which Darshan records from release "
                             "3.4 on, nor a DXT trace to make one from.");

    std::vector<std::string> layers;
    layers.reserve(sources.size());
    for (const TransferSource& source : sources)
        layers.push_back(source.layer);
    const TransferSource source = sources[panel.choiceIndex("layer", "Layer", layers)];
    const std::string operation = panel.choice("op", "Operation", {"both", "read", "write"});

    // The layers of one kind share a time axis, so that they can be compared.
    const TimeBins bins = binsFor(transferSources(*log.log, source.kind), kDxtHeatBins, job);
    if (bins.count == 0)
        return panel.addParagraph("heat_map_note", "This layer moved no data.");
    const TransferGrid grid = gridOf({&source, 1}, bins, log.log->job.ranks, kMostHeatRows, job);
    HeatMap map{
        .width = bins.count,
        .height = grid.rows,
        .cells = std::vector<double>(bins.count * grid.rows),
        .xAxis = {"Time from the start of the job", ColumnKind::Time},
        .yAxis = {grid.ranksPerRow == 1 ? "Rank" : fmt::format("Rank / {}", grid.ranksPerRow),
                  ColumnKind::Id},
        .value = {fmt::format("Data moved in {}", formatDuration(bins.width)), ColumnKind::Bytes},
        .columnWidth = static_cast<double>(bins.width),
        .colourMap =
            panel.choice("colours", "Colours", {std::begin(kColourMaps), std::end(kColourMaps)})};
    map.logarithmic = panel.choice("scale", "Scale", {"logarithmic", "linear"}) == "logarithmic";
    map.edgeTotals = true;
    for (const Direction direction : kDirections)
        if (operation == "both" || operation == nameOf(direction))
            std::transform(map.cells.begin(), map.cells.end(),
                           grid.bytes[indexOf(direction)].begin(), map.cells.begin(),
                           std::plus<>());
    map.link = [start = log.start, width = bins.width,
                lanes = lanesOfRows(*trace, log.source, grid)](std::size_t x, std::size_t y) {
        const Nanos begin = start + static_cast<Nanos>(x) * width;
        return Link{.range = TimeRange{begin, begin + width}, .lane = lanes.at(y)};
    };

    if (source.module->partial)
        panel.addParagraph("heat_map_note",
                           "This data is partial: where it stops, the ranks may not "
                           "have been idle.");
    panel.add("heat_map",
              fmt::format("{} {} by rank and time", source.layer,
                          operation == "both" ? "reads and writes" : operation + "s"),
              std::move(map));
}

} // namespace stallview::darshan
