#include "core/import/producers/short_name.h"
#include "core/panels/cells.h"
#include "core/panels/gpu/gpu_panels.h"

namespace stallview {
namespace {

/// Visits the collectives that have a call within the span of a device in the view.
template <class Visit>
void forEachCollective(const GpuView& view, const Visit& visit) {
    std::unordered_map<const GpuRun::Device*, TimeRange> spans;
    for (const DeviceTime& time : view.times)
        spans[time.device] = time.span;
    const auto isShown = [&](const CollectiveCall& call) {
        const auto span = spans.find(view.gpus.deviceOf(call.lane));
        return span != spans.end() && span->second.touches(call.range);
    };
    for (const Collective& collective : view.gpus.collectives().all()) {
        if (std::any_of(collective.calls.begin(), collective.calls.end(), isShown))
            visit(collective);
    }
}

/// How long each rank joined after the first, summed over the collectives of each of its steps.
/// Without steps, the collectives are cut into equal runs.
HeatMap latenessMap(const GpuView& view) {
    constexpr std::size_t kMostColumns = 200;
    std::vector<const Collective*> all;
    forEachCollective(view, [&all](const Collective& each) { all.push_back(&each); });
    std::map<std::string_view, const std::vector<Slice>*> stepsOfRank;
    std::size_t steps = 0;
    for (const RankSteps& rank : view.steps) {
        stepsOfRank[rank.rank] = &rank.steps;
        steps = std::max(steps, rank.steps.size());
    }
    const std::size_t units = steps > 1 ? steps : all.size();
    HeatMap map{.width = std::min(units, kMostColumns),
                .height = view.gpus.ranks().size(),
                .xAxis = {steps > 1 ? "Step" : "Collective", ColumnKind::Integer},
                .yAxis = {"Rank, in order", ColumnKind::Id},
                .value = {"Joined late by", ColumnKind::Duration}};
    map.columnWidth = static_cast<double>(units) / static_cast<double>(map.width);
    map.cells.resize(map.width * map.height);
    std::vector<std::pair<Nanos, SliceId>> latest(map.cells.size());
    for (std::size_t number = 0; number < all.size(); ++number) {
        for (const CollectiveCall& call : all[number]->calls) {
            std::size_t unit = number;
            if (steps > 1) {
                const auto own = stepsOfRank.find(view.gpus.ranks()[call.rank]);
                const std::vector<Slice>& marks =
                    own != stepsOfRank.end() ? *own->second : view.steps.front().steps;
                unit = static_cast<std::size_t>(std::partition_point(marks.begin() + 1, marks.end(),
                                                                     [&call](const Slice& step) {
                                                                         return step.start <=
                                                                                call.range.begin;
                                                                     }) -
                                                marks.begin() - 1);
            }
            const std::size_t cell = call.rank * map.width + unit * map.width / units;
            const Nanos late = std::max<Nanos>(0, all[number]->skew() - call.waited);
            map.cells[cell] += static_cast<double>(late);
            latest[cell] = std::max(latest[cell], {late, call.slice});
        }
    }
    map.link = [examples = std::move(latest), width = map.width](std::size_t x, std::size_t y) {
        return Link{.slice = examples[y * width + x].second};
    };
    return map;
}

} // namespace

Table collectiveTable(const GpuView& view, const Job& job) {
    Table table{{{"name", "Collective"},
                 {"group", "Group"},
                 countColumn("ranks", "Ranks"),
                 {"start_ns", "Start", ColumnKind::Time},
                 {"bytes", "Size", ColumnKind::Bytes},
                 durationColumn("duration_ns", "Duration"),
                 {"bus_gb_per_s", "Bus GB/s", ColumnKind::Real},
                 durationColumn("skew_ns", "Skew"),
                 {"last_rank", "Last rank"}}};
    std::vector<Link> links;
    std::map<StringId, std::string> shortNames;
    forEachCollective(view, [&](const Collective& collective) {
        job.checkpoint();
        // The last member did not wait, so its time is that of the communication itself.
        const CollectiveCall& last = collective.last();
        const CollectiveFacts& facts = last.facts;
        const auto [name, isNew] = shortNames.try_emplace(last.name);
        if (isNew)
            name->second = shortName(view.gpus.trace().strings[last.name]);
        const bool isMatched = collective.calls.size() > 1;
        const Value bandwidth = facts.bytes && last.range.length() > 0
                                    ? Value(static_cast<double>(*facts.bytes) * facts.busFactor() /
                                            static_cast<double>(last.range.length()))
                                    : Value();
        table.rows.push_back(
            {facts.operation.empty() ? name->second : facts.operation, facts.group,
             isMatched || facts.members > 0
                 ? countValue(std::max<std::uint64_t>(facts.members, collective.calls.size()))
                 : Value(),
             collective.calls.back().range.begin, facts.bytes ? Value(*facts.bytes) : Value(),
             last.range.length(), bandwidth, isMatched ? Value(collective.skew()) : Value(),
             isMatched ? Value(view.gpus.ranks()[last.rank]) : Value()});
        links.push_back({.slice = last.slice});
    });
    table.link = linksTo(std::move(links));
    return table;
}

void fillCollectives(const GpuView& view, PanelBuilder& panel) {
    constexpr std::size_t kFewestRanksToMap = 3;
    Table table = collectiveTable(view, panel.job());
    if (!table.rows.empty() && view.gpus.ranks().size() >= kFewestRanksToMap)
        panel.add("lateness", "Lateness by rank", latenessMap(view));
    panel.addTable("collectives", {}, std::move(table), "No GPU communicates.");
}

} // namespace stallview
