#include "core/formats/cmssw/summaries/module_times.h"

#include "core/base/quantile.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/panels/cells.h"

namespace stallview::cmssw {
namespace {

/// Which total a label's slices add to; null if none.
Nanos ModuleTimes::*totalFor(const Trace& trace, LabelId id) {
    const Label& label = trace.labels[id];
    if (label.flags != 0 || trace.state(id).role == StateRole::Span)
        return nullptr;
    if (label.state == ExternalWork)
        return &ModuleTimes::external;
    if (trace.category(id) == kAcquireCategory)
        return &ModuleTimes::acquire;
    if (label.state == RunningOther && phaseNamed(trace.category(id)) != Phase::EventSetup)
        return &ModuleTimes::transitions;
    return &ModuleTimes::total;
}

} // namespace

std::vector<ModuleTimes> timeByModule(const Trace& trace, const PanelScope& scope, const Job& job) {
    std::vector<Nanos ModuleTimes::*> totals(trace.labels.size());
    for (LabelId label = 0; label < totals.size(); ++label)
        totals[label] = totalFor(trace, label);
    const auto chosen = labelsWhere(trace, [&](LabelId label) { return totals[label] != nullptr; });

    // By name. An entry whose name is still 0 is no module's.
    std::vector<ModuleTimes> modules(trace.strings.size());
    std::vector<std::vector<Nanos>> durations(modules.size());
    const auto add = [&](LabelId label, Nanos ModuleTimes::*total, Nanos duration) {
        ModuleTimes& module = modules[trace.labels[label].name];
        module.name = trace.labels[label].name;
        module.*total = saturatingAdd(module.*total, duration);
        if (total == &ModuleTimes::total)
            durations[module.name].push_back(duration);
    };
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (!isInScope(scope, lane))
            continue;
        forEachChosen(trace, lane, chosen, job, [&](const Row& row, SliceRef ref, LabelId label) {
            if (scope.range.contains(row.start(ref.index)))
                add(label, totals[label], row.duration(ref.index));
        });
        trace.lanes[lane].waits.forEach(scope.range, trace.rule.shortestStall(scope.threshold),
                                        [&](const Wait& wait, std::size_t) {
                                            if (scope.range.contains(wait.start))
                                                add(wait.label, &ModuleTimes::stalled,
                                                    wait.duration);
                                        });
    }

    std::erase_if(modules, [](const ModuleTimes& module) { return module.name == 0; });
    parallelFor(job, modules.size(), [&](std::size_t i) {
        std::vector<Nanos>& calls = durations[modules[i].name];
        modules[i].count = static_cast<std::int64_t>(calls.size());
        modules[i].p99 = calls.empty() ? 0 : quantileOf(calls, 0.99);
    });
    std::sort(modules.begin(), modules.end(), [&](const ModuleTimes& a, const ModuleTimes& b) {
        return a.total != b.total ? a.total > b.total
                                  : trace.strings[a.name] < trace.strings[b.name];
    });
    return modules;
}

} // namespace stallview::cmssw
