#include "widgets/inspect/statistics_view.h"

#include "core/analysis/range_statistics.h"
#include "core/base/units.h"
#include "widgets/state/navigation.h"

#include <fmt/format.h>
#include <numeric>

namespace stallview {
namespace {

Table nameTable(const TracePtr& trace, const std::vector<NameStatistics>& names) {
    const auto duration = [](const char* key, const char* title) {
        return Column{key, title, ColumnKind::Duration};
    };
    Table table{{{"name", "Name"},
                 {"count", "Count", ColumnKind::Integer},
                 duration("total_ns", "Total"),
                 duration("self_ns", "Self"),
                 duration("mean_ns", "Mean"),
                 duration("median_ns", "Median"),
                 duration("p99_ns", "p99"),
                 duration("max_ns", "Longest")}};
    std::vector<StringId> ids;
    for (const NameStatistics& entry : names) {
        const auto count = static_cast<std::int64_t>(entry.count);
        table.rows.push_back({std::string(trace->strings[entry.name]), count, entry.total,
                              entry.self, entry.total / count, entry.median, entry.p99,
                              entry.longest});
        ids.push_back(entry.name);
    }
    table.link = [trace, ids = std::move(ids)](std::size_t row) {
        return Link{.name = std::string(trace->strings[ids[row]])};
    };
    return table;
}

/// A bar's link has its durations in place of a range of time.
BarChart durationHistogram(const std::vector<DurationBin>& bins) {
    BarChart chart{.series = {{"Slices", Hue::Blue}},
                   .categoryTitle = "Duration, from",
                   .value = {"Slices", ColumnKind::Integer}};
    for (const DurationBin& bin : bins) {
        chart.categories.push_back(formatDuration(bin.durations.begin));
        chart.series[0].values.push_back(static_cast<double>(bin.count));
    }
    chart.link = [bins](std::size_t bar) { return Link{.range = bins[bar].durations}; };
    return chart;
}

Table busyTable(const AnalysedTrace& data, const Area& area, const Job& job) {
    const Trace& trace = *data.trace;
    Table table{{{"lane", "Lane"},
                 {"busy", "Busy", ColumnKind::Share},
                 {"stalled", "Stalled", ColumnKind::Share}}};
    const auto shareOf = [&area](const Row& row) {
        const auto times = timeInStates(row, area.range);
        return std::accumulate(times.begin(), times.end(), 0.0) /
               static_cast<double>(std::max<Nanos>(1, area.range.length()));
    };
    std::vector<LaneId> lanes;
    for (const Group& group : trace.groups) {
        for (const LaneId lane : group.lanes) {
            job.checkpoint();
            if (trace.lanes[lane].rows.empty() ||
                (!area.lanes.empty() &&
                 !std::binary_search(area.lanes.begin(), area.lanes.end(), lane)))
                continue;
            const std::vector<Row>& bands = data.activity->lanes[lane].bands;
            table.rows.push_back(
                {trace.groups.size() > 1 ? trace.lanePath(lane) : trace.lanes[lane].name,
                 bands.empty() ? 0.0 : shareOf(bands[0]), shareOf(data.marks.lanes[lane].covered)});
            lanes.push_back(lane);
        }
    }
    table.link = [lanes = std::move(lanes)](std::size_t row) { return Link{.lane = lanes[row]}; };
    return table;
}

PanelContent statisticsOf(const AnalysedTrace& data, const std::optional<Area>& measured,
                          const Job& job) {
    const Area area = measured.value_or(Area{data.trace->extent()});
    const RangeStatistics statistics = rangeStatistics(*data.trace, area.range, area.lanes, job);
    if (statistics.names.empty())
        return {.sections = {{"empty", "",
                              Paragraph{measured ? "No finished slice is in the measured range."
                                                 : "The trace has no finished slices."}}}};
    const std::string scope = measured ? fmt::format("in the measured {}, clipped to it",
                                                     formatDuration(area.range.length()))
                                       : "over the whole run; drag across the lanes for a range";
    return {.sections = {{"names", "By name, " + scope, nameTable(data.trace, statistics.names)},
                         {"durations", "Durations", durationHistogram(statistics.histogram)},
                         {"lanes", "Lanes", busyTable(data, area, job)}}};
}

} // namespace

StatisticsView::StatisticsView(ViewState& state, QWidget* parent)
    : PanelView(parent), m_state(state) {
    connect(&state, &ViewState::dataChanged, this, [this] { refresh(m_state.hasGrown()); });
    connect(&state, &ViewState::selectionChanged, this, [this] {
        // Going to one of the range's slices keeps the range; clearing the selection ends it.
        const auto* area = std::get_if<Area>(&m_state.selection());
        if (area == nullptr &&
            !(m_area && std::holds_alternative<std::monostate>(m_state.selection())))
            return;
        m_area = area != nullptr ? std::optional(*area) : std::nullopt;
        refresh(false);
    });
    connect(this, &PanelView::linkActivated, this, &StatisticsView::followLink);
}

void StatisticsView::refresh(bool hasGrown) {
    if (m_area)
        std::erase_if(m_area->lanes,
                      [this](LaneId lane) { return lane >= m_state.trace().lanes.size(); });
    setPanel({"statistics", "Statistics",
              [analysed = m_state.data(), area = m_area](const PanelSettings&, const Job& job) {
                  return statisticsOf(*analysed, area, job);
              }},
             m_state.trace().start(), hasGrown);
}

void StatisticsView::followLink(const Link& link) {
    if (link.lane) {
        follow(m_state, link);
        return;
    }
    const Area area = m_area.value_or(Area{m_state.trace().extent()});
    m_state.setSearch(SearchQuery{
        link.name, link.range ? SearchQuery::Match::Contains : SearchQuery::Match::WholeName, false,
        area.range, area.lanes, link.range});
}

} // namespace stallview
