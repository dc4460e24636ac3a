#include "core/base/quantile.h"
#include "core/base/units.h"
#include "core/panels/cells.h"
#include "core/panels/gpu/gpu_panels.h"

#include <array>
#include <fmt/format.h>

namespace stallview {
namespace {

/// The windows of each rank, in order of rank.
std::map<std::size_t, std::vector<const DeviceTime*>> windowsByRank(const GpuView& view) {
    std::map<std::size_t, std::vector<const DeviceTime*>> ranks;
    for (const DeviceTime& time : view.times)
        ranks[time.device->rank].push_back(&time);
    return ranks;
}

template <class Visit>
void forEachKernel(const std::vector<const DeviceTime*>& windows, const Visit& visit) {
    for (const DeviceTime* time : windows) {
        for (const DeviceSlice& kernel : time->device->work.all) {
            if (kernel.state != state::Transfer && kernel.range.touches(time->span))
                visit(*time, kernel);
        }
    }
}

/// Compute, exposed communication, exposed memory and idle time add up to the span.
struct RankBreakdown {
    std::string rank;
    TimeRange firstSpan;
    Nanos span = 0;
    Nanos compute = 0;
    Nanos communication = 0;
    Nanos exposedCommunication = 0;
    Nanos memory = 0;
    Nanos exposedMemory = 0;

    [[nodiscard]] Nanos idle() const {
        return span - compute - exposedCommunication - exposedMemory;
    }

    void add(const DeviceTime& time) {
        std::array<std::vector<TimeRange>, 3> ranges;
        for (const DeviceSlice& work : time.device->work.all)
            ranges[work.state].push_back(work.range.clipped(time.span));
        const IntervalSet kernels(std::move(ranges[state::Compute]));
        const IntervalSet collectives(std::move(ranges[state::Communication]));
        const IntervalSet copies(std::move(ranges[state::Transfer]));
        for (const auto& [sum, part] :
             {std::pair(&span, time.span.length()), std::pair(&compute, kernels.total()),
              std::pair(&communication, collectives.total()),
              std::pair(&exposedCommunication, collectives.without(kernels).total()),
              std::pair(&memory, copies.total()),
              std::pair(&exposedMemory, copies.without(kernels).without(collectives).total())})
            *sum = saturatingAdd(*sum, part);
    }
};

void addSlowest(const GpuView& view, const std::vector<RankBreakdown>& ranks, PanelBuilder& panel) {
    if (ranks.size() < 2)
        return;
    const auto [fastest, slowest] =
        std::minmax_element(ranks.begin(), ranks.end(),
                            [](const auto& a, const auto& b) { return a.compute < b.compute; });
    const std::optional<Losses::Entry> late = latestRank(view.times);
    panel.add("slowest", {},
              Facts{{{{"slowest_rank", "Slowest rank"}, late ? late->key.name : slowest->rank}}});
    panel.addParagraph(
        "slowest_reason",
        late ? fmt::format("The other ranks wait longest for {} in collectives: {} together.",
                           late->key.name, formatDuration(late->total))
             : fmt::format("Of all ranks, {} computes longest: {}, against {} on {}.",
                           slowest->rank, formatDuration(slowest->compute),
                           formatDuration(fastest->compute), fastest->rank));
}

std::string_view kindOfKernel(const Label& label) {
    static const std::map<SliceRole, std::string_view> kKinds = {
        {SliceRole::MatrixMultiply, "matrix multiply"},
        {SliceRole::Attention, "attention"},
        {SliceRole::Convolution, "convolution"},
        {SliceRole::ElementWise, "element-wise"},
        {SliceRole::Reduction, "reduction"}};
    const auto kind = kKinds.find(label.role);
    return label.state == state::Communication ? "communication"
           : kind != kKinds.end()              ? kind->second
                                               : "other";
}

Table kernelKindTable(const TotalsBy<std::string_view, SliceId>& kinds) {
    Table table{{{"kind", "Kind"},
                 countColumn("count", "Count"),
                 durationColumn("total_ns", "Total"),
                 shareColumn("share", "Share")}};
    std::vector<Link> links;
    for (const auto& kind : kinds.ranked()) {
        table.rows.push_back({std::string(kind.key), countValue(kind.count), kind.total,
                              shareValue(kind.total, kinds.total())});
        links.push_back({.slice = kind.example});
    }
    table.link = linksTo(std::move(links));
    return table;
}

} // namespace

void fillGpuTime(const GpuView& view, PanelBuilder& panel) {
    std::vector<RankBreakdown> ranks;
    for (const auto& [rank, windows] : windowsByRank(view)) {
        ranks.push_back({view.gpus.ranks()[rank], windows.front()->span});
        for (const DeviceTime* time : windows) {
            panel.job().checkpoint();
            ranks.back().add(*time);
        }
    }
    Table table{{{"rank", "Rank"},
                 durationColumn("span_ns", "Span"),
                 durationColumn("compute_ns", "Compute"),
                 durationColumn("communication_ns", "Communication"),
                 durationColumn("exposed_communication_ns", "Exposed"),
                 shareColumn("communication_overlap", "Overlap"),
                 durationColumn("memory_ns", "Memory"),
                 durationColumn("idle_ns", "Idle"),
                 shareColumn("idle_share", "Idle share")}};
    BarChart chart{.series = {{"Compute", Hue::Green},
                              {"Exposed communication", Hue::Pink},
                              {"Exposed memory", Hue::Orange},
                              {"Idle", Hue::Grey}},
                   .value = {"GPU time", ColumnKind::Duration},
                   .stacked = true,
                   .horizontal = true};
    std::vector<Link> links;
    for (const RankBreakdown& time : ranks) {
        table.rows.push_back(
            {time.rank, time.span, time.compute, time.communication, time.exposedCommunication,
             shareValue(time.communication - time.exposedCommunication, time.communication),
             time.memory, time.idle(), shareValue(time.idle(), time.span)});
        chart.categories.push_back(time.rank);
        auto series = chart.series.begin();
        for (const Nanos part :
             {time.compute, time.exposedCommunication, time.exposedMemory, time.idle()})
            (series++)->values.push_back(static_cast<double>(part));
        links.push_back({.range = time.firstSpan});
    }
    table.link = chart.link = linksTo(std::move(links));
    addSlowest(view, ranks, panel);
    panel.add("ranks", "Time per rank", std::move(table));
    panel.add("ranks_chart", "Where the time goes", std::move(chart));
}

void fillKernels(const GpuView& view, PanelBuilder& panel) {
    const Trace& trace = view.gpus.trace();
    const auto ranks = windowsByRank(view);
    std::vector<std::string> choices{"all"};
    for (const auto& entry : ranks)
        choices.push_back(view.gpus.ranks()[entry.first]);
    const std::string chosen = panel.choice("rank", "Rank", std::move(choices));
    const std::size_t shown = panel.rowLimit(chosen != "all" ? 100 : ranks.size() > 2 ? 5 : 10);

    Table table{{{"rank", "Rank"},
                 {"name", "Kernel"},
                 countColumn("count", "Count"),
                 durationColumn("total_ns", "Total"),
                 durationColumn("mean_ns", "Mean"),
                 durationColumn("max_ns", "Longest"),
                 shareColumn("share", "Share")}};
    std::vector<Link> links;
    TotalsBy<std::string_view, SliceId> kinds;
    bool isCut = false;
    for (const auto& [rank, windows] : ranks) {
        panel.job().checkpoint();
        if (chosen != "all" && chosen != view.gpus.ranks()[rank])
            continue;
        TotalsBy<StringId> names;
        forEachKernel(windows, [&](const DeviceTime& time, const DeviceSlice& kernel) {
            names.add(trace.labels[kernel.label].name, kernel.range.overlap(time.span));
            kinds.add(kindOfKernel(trace.labels[kernel.label]), kernel.range.overlap(time.span),
                      kernel.id);
        });
        auto ranked = names.ranked();
        isCut = isCut || ranked.size() > shown;
        ranked.resize(std::min(ranked.size(), shown));
        for (const auto& sum : ranked) {
            const std::string name(trace.strings[sum.key]);
            table.rows.push_back({view.gpus.ranks()[rank], name, countValue(sum.count), sum.total,
                                  sum.total / static_cast<Nanos>(sum.count), sum.longest,
                                  shareValue(sum.total, names.total())});
            links.push_back({.name = name});
        }
    }
    table.link = linksTo(std::move(links));
    panel.add("kinds", "By kind", kernelKindTable(kinds));
    panel.add("kernels", "By name", std::move(table));
    if (isCut)
        panel.addParagraph("kernels_note",
                           fmt::format("Only the {} with the most time on each rank.",
                                       formatCount(shown, "kernel")));
}

void fillLaunchDelays(const GpuView& view, PanelBuilder& panel) {
    Table table{{{"rank", "Rank"},
                 countColumn("launches", "Launches"),
                 durationColumn("median_ns", "Median"),
                 durationColumn("p95_ns", "95th percentile"),
                 durationColumn("max_ns", "Longest")}};
    std::vector<Link> links;
    for (const auto& [rank, windows] : windowsByRank(view)) {
        std::vector<Nanos> delays;
        std::pair<Nanos, SliceId> longest;
        forEachKernel(windows, [&](const DeviceTime&, const DeviceSlice& kernel) {
            panel.job().checkpoint();
            if (const std::optional<SliceRef> launch = view.gpus.launchOf(kernel)) {
                delays.push_back(std::max<Nanos>(0, kernel.range.begin -
                                                        view.gpus.trace().slice(*launch).end()));
                longest = std::max(longest, {delays.back(), kernel.id});
            }
        });
        const auto quantile = [&delays](double share) {
            return delays.empty() ? Value() : quantileOf(delays, share);
        };
        table.rows.push_back({view.gpus.ranks()[rank], countValue(delays.size()), quantile(0.5),
                              quantile(0.95), quantile(1)});
        links.push_back({.slice = longest.second});
    }
    table.link = linksTo(std::move(links));
    panel.addParagraph("about",
                       "From the end of the host's call to the start of its kernel. A long delay "
                       "means that the GPU "
                       "has a queue of work; one near zero, that it is waiting for the host.");
    panel.add("delays", {}, std::move(table));
}

} // namespace stallview
