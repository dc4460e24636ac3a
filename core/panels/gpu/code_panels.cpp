#include "core/base/stable_sort.h"
#include "core/diagnosis/call_stack.h"
#include "core/panels/cells.h"
#include "core/panels/gpu/gpu_panels.h"

#include <array>
#include <tuple>
#include <unordered_set>

namespace stallview {
namespace {

/// Returns a row for each cost that `wanted` accepts, with the most of `order` first.
template <class Wanted, class Cells>
Table costTable(std::vector<Column> columns, std::vector<CodeCost> costs, Nanos CodeCost::*order,
                const Wanted& wanted, const Cells& cellsOf) {
    std::erase_if(costs, [&wanted](const CodeCost& cost) { return !wanted(cost); });
    stableSort(costs, [order](const CodeCost& a, const CodeCost& b) {
        return std::tie(a.*order, a.host) > std::tie(b.*order, b.host);
    });
    Table table{std::move(columns)};
    std::vector<Link> links;
    for (const CodeCost& cost : costs) {
        table.rows.push_back(cellsOf(cost));
        links.push_back({.slice = cost.example});
    }
    table.link = linksTo(std::move(links));
    return table;
}

Table idleTable(const char* title, std::vector<CodeCost> costs, Nanos allIdle) {
    return costTable(
        {{"name", title},
         countColumn("calls", "Calls"),
         durationColumn("own_idle_ns", "Idle in itself"),
         shareColumn("share", "Share"),
         durationColumn("idle_ns", "With what it calls")},
        std::move(costs), &CodeCost::ownIdle,
        [](const CodeCost& cost) { return cost.idle > 0 || cost.ownIdle > 0; },
        [allIdle](const CodeCost& cost) -> std::vector<Value> {
            return {cost.name, cost.calls, cost.ownIdle, shareValue(cost.ownIdle, allIdle),
                    cost.idle};
        });
}

Table operatorsOf(std::vector<CodeCost> costs) {
    return costTable(
        {{"name", "Operator"},
         {"shapes", "Input shapes"},
         countColumn("calls", "Calls"),
         durationColumn("host_ns", "Host"),
         durationColumn("gpu_ns", "GPU"),
         durationColumn("own_gpu_ns", "Own GPU"),
         durationColumn("own_idle_ns", "Own idle"),
         {"tflops", "TFLOP/s", ColumnKind::Real}},
        std::move(costs), &CodeCost::ownGpu, [](const CodeCost&) { return true; },
        [](const CodeCost& cost) -> std::vector<Value> {
            // Operations for each nanosecond are 10^9 a second.
            const Value rate =
                cost.floatingPointOperations > 0 && cost.ownGpu > 0
                    ? Value(cost.floatingPointOperations / static_cast<double>(cost.ownGpu) / 1000)
                    : Value();
            return {cost.name, cost.shapes, cost.calls,   cost.host,
                    cost.gpu,  cost.ownGpu, cost.ownIdle, rate};
        });
}

} // namespace

Table operatorTable(const GpuView& view, const Job& job) {
    return operatorsOf(view.profile(job).operators);
}

Table moduleTable(const GpuView& view, const Job& job) {
    return costTable(
        {{"name", "Module"},
         countColumn("calls", "Calls"),
         durationColumn("host_ns", "Host"),
         durationColumn("gpu_ns", "GPU"),
         durationColumn("own_gpu_ns", "Own GPU"),
         durationColumn("idle_ns", "Idle"),
         durationColumn("own_idle_ns", "Own idle")},
        view.profile(job).modules, &CodeCost::ownGpu, [](const CodeCost&) { return true; },
        [](const CodeCost& cost) -> std::vector<Value> {
            return {cost.name,   cost.calls, cost.host,   cost.gpu,
                    cost.ownGpu, cost.idle,  cost.ownIdle};
        });
}

void fillIdleTime(const GpuView& view, PanelBuilder& panel) {
    const CodeProfile& profile = view.profile(panel.job());
    Nanos idle = 0;
    for (const DeviceTime& time : view.times) {
        for (const auto& entry : time.waitedFor)
            idle = saturatingAdd(idle, entry.second.total());
    }
    panel.add("summary", {},
              Facts{{{durationColumn("host_ns", "The GPUs waited for the host, in all"), idle}}});
    panel.addTable("modules", "By module", idleTable("Module", profile.modules, idle),
                   "No module kept a GPU waiting. PyTorch records modules and Python lines only "
                   "with with_stack=True.");
    panel.addTable("operators", "By operator",
                   idleTable("Operator", withoutShapes(profile.operators), idle),
                   "No operator kept a GPU waiting.");
    if (!profile.lines.empty())
        panel.add("lines", "By the program's own Python line",
                  idleTable("Function", profile.lines, idle));
}

void fillOperators(const GpuView& view, PanelBuilder& panel) {
    const CodeProfile& profile = view.profile(panel.job());
    Table byName = operatorsOf(withoutShapes(profile.operators));
    byName.columns.erase(byName.columns.begin() + 1);
    for (std::vector<Value>& row : byName.rows)
        row.erase(row.begin() + 1);
    panel.addTable("operators", "By operator", std::move(byName),
                   "The trace records no operators.");
    std::vector<CodeCost> shaped = profile.operators;
    std::erase_if(shaped, [](const CodeCost& cost) { return cost.shapes.empty(); });
    if (!shaped.empty())
        panel.add("shapes", "By operator and input shape", operatorsOf(std::move(shaped)));
    if (!profile.modules.empty())
        panel.add("modules", "By module", moduleTable(view, panel.job()));
}

void fillSynchronisations(const GpuView& view, PanelBuilder& panel) {
    const Trace& trace = view.gpus.trace();
    const auto nameAt = [&trace](std::optional<SliceRef> ref) {
        return ref ? trace.name(trace.slice(*ref).label) : std::string_view();
    };
    TotalsBy<std::array<std::string_view, 3>, SliceId> sites;
    std::unordered_set<SliceId> counted; // A process with several devices lists each call for each.
    for (const DeviceTime& time : view.times) {
        for (const HostSynchronisation& wait : time.host.synchronisations) {
            panel.job().checkpoint();
            if (const SliceId id = trace.slice(wait.call).id;
                wait.range.touches(time.span) && counted.insert(id).second)
                sites.add({nameAt(wait.site), nameAt(wait.call),
                           nameAt(nearestInRole(trace, wait.site, SliceRole::OwnCode))},
                          wait.range.overlap(time.span), id);
        }
    }
    Table table{{{"site", "Call site"},
                 {"call", "Waits in"},
                 countColumn("count", "Count"),
                 durationColumn("total_ns", "Blocked"),
                 durationColumn("max_ns", "Longest"),
                 {"line", "Python line"}}};
    std::vector<Link> links;
    for (const auto& site : sites.ranked()) {
        table.rows.push_back({std::string(site.key[0]), std::string(site.key[1]),
                              countValue(site.count), site.total, site.longest,
                              std::string(site.key[2])});
        links.push_back({.slice = site.example});
    }
    table.link = linksTo(std::move(links));
    panel.addTable("sites", {}, std::move(table), "The host never waits for a GPU.");
}

} // namespace stallview
