#include "core/diagnosis/gpu/code_profile.h"

#include "core/analysis/canonical_name.h"
#include "core/analysis/self_time.h"
#include "core/import/producers/short_name.h"
#include "core/model/slice_arguments.h"

#include <array>
#include <utility>

namespace stallview {
namespace {

constexpr std::array kProfiledRoles = {SliceRole::Operator, SliceRole::Module, SliceRole::OwnCode};

using CostsByName = std::map<std::pair<std::string, std::string>, CodeCost>;
using CostsByRole = std::array<CostsByName, kProfiledRoles.size()>;

void addCost(CostsByName& costs, const CodeCost& added) {
    const auto [place, isNew] = costs.try_emplace({added.name, added.shapes}, added);
    if (isNew)
        return;
    CodeCost& cost = place->second;
    cost.calls += added.calls;
    for (const auto member :
         {&CodeCost::host, &CodeCost::gpu, &CodeCost::ownGpu, &CodeCost::idle, &CodeCost::ownIdle})
        cost.*member = saturatingAdd(cost.*member, added.*member);
    cost.floatingPointOperations += added.floatingPointOperations;
    if (added.exampleTime > cost.exampleTime) {
        cost.example = added.example;
        cost.exampleTime = added.exampleTime;
    }
}

std::vector<CodeCost> listOf(CostsByName costs) {
    std::vector<CodeCost> list;
    list.reserve(costs.size());
    for (auto& entry : costs)
        list.push_back(std::move(entry.second));
    return list;
}

/// Profiles the host threads of the devices of one file.
class FileProfiler {
public:
    FileProfiler(const GpuRun& gpus, std::span<const DeviceTime> times)
        : m_trace(gpus.trace()), m_times(times), m_arguments(m_trace) {
        for (const DeviceTime& time : times) {
            const GapAttribution attribution = gpus.attribution(*time.device);
            for (const DeviceSlice& work : time.device->work.all) {
                if (const std::optional<Launch> launch =
                        work.range.touches(time.span) ? attribution.launchOf(work) : std::nullopt) {
                    m_launched[launch->slice] =
                        saturatingAdd(m_launched[launch->slice], work.range.overlap(time.span));
                    m_range = m_range.value_or(time.span).united({launch->start, launch->start});
                }
            }
            m_range = m_range.value_or(time.span).united(time.span);
        }
    }

    CostsByRole profile(const Job& job) {
        for (const LaneId lane : m_times.front().device->hosts) {
            m_below.assign(m_trace.lanes[lane].rows.size(), {});
            walkNested(m_trace.lanes[lane], *m_range, job,
                       [&](const WalkedSlice& slice) { visit(lane, slice); });
        }
        return std::move(m_costs);
    }

private:
    struct DeviceCost {
        Nanos gpu = 0;
        Nanos idle = 0;
    };
    /// What the finished children of a slice have handed up to it.
    struct Below {
        Nanos gpu = 0;
        std::array<DeviceCost, kProfiledRoles.size()> claimed{}; // by code of each role
    };

    void visit(LaneId lane, const WalkedSlice& slice) {
        Below below = std::exchange(m_below[slice.row], {});
        const Label& label = m_trace.labels[slice.label];
        if (const auto launched = m_launched.find(slice.id); launched != m_launched.end())
            below.gpu = saturatingAdd(below.gpu, launched->second);
        const auto role = static_cast<std::size_t>(
            std::find(kProfiledRoles.begin(), kProfiledRoles.end(), label.role) -
            kProfiledRoles.begin());
        if (role < kProfiledRoles.size()) {
            const DeviceCost all{below.gpu, idleDuring(lane, slice.range())};
            book(role, lane, slice, all, std::exchange(below.claimed[role], all));
        }
        if (slice.parent == nullptr)
            return;
        Below& parent = m_below[slice.parent->row];
        parent.gpu = saturatingAdd(parent.gpu, below.gpu);
        for (std::size_t i = 0; i < kProfiledRoles.size(); ++i) {
            parent.claimed[i] = {saturatingAdd(parent.claimed[i].gpu, below.claimed[i].gpu),
                                 saturatingAdd(parent.claimed[i].idle, below.claimed[i].idle)};
        }
    }

    [[nodiscard]] Nanos idleDuring(LaneId lane, TimeRange range) const {
        Nanos idle = 0;
        for (const DeviceTime& time : m_times) {
            if (const auto waited = time.waitedFor.find(lane); waited != time.waitedFor.end())
                idle = saturatingAdd(idle, waited->second.within(range));
        }
        return idle;
    }

    const std::string& nameOf(LabelId id) {
        const auto [name, isNew] = m_names.try_emplace(id);
        if (isNew) {
            // A function keeps its line, which is how its owner finds it.
            name->second = m_trace.labels[id].role == SliceRole::OwnCode
                               ? m_trace.name(id)
                               : shortName(canonicalName(m_trace.name(id)));
        }
        return name->second;
    }

    void book(std::size_t role, LaneId lane, const WalkedSlice& slice, DeviceCost all,
              DeviceCost claimed) {
        constexpr int kMostCallers = 64;
        CodeCost cost{nameOf(slice.label),
                      {},
                      1,
                      slice.duration,
                      all.gpu,
                      all.gpu - claimed.gpu,
                      all.idle,
                      std::max<Nanos>(0, all.idle - claimed.idle),
                      0,
                      slice.id};
        cost.exampleTime = saturatingAdd(cost.ownGpu, cost.ownIdle);
        // A call inside another of its name is part of that one's totals already.
        const WalkedSlice* caller = slice.parent;
        for (int level = 0; caller != nullptr && level < kMostCallers;
             caller = caller->parent, ++level) {
            if (m_trace.labels[caller->label].role == kProfiledRoles[role] &&
                nameOf(caller->label) == cost.name)
                cost.host = cost.gpu = cost.idle = 0;
        }
        // Only the shapes of calls that launch work matter, and reading arguments is slow.
        if (kProfiledRoles[role] == SliceRole::Operator && cost.ownGpu > 0) {
            OperatorFacts facts = operatorFactsIn(cost.name, m_arguments.json(lane, slice));
            cost.shapes = std::move(facts.shapes);
            cost.floatingPointOperations = facts.floatingPointOperations;
        }
        addCost(m_costs[role], cost);
    }

    const Trace& m_trace;
    std::span<const DeviceTime> m_times;
    SliceArguments m_arguments;
    std::optional<TimeRange> m_range;
    std::unordered_map<SliceId, Nanos> m_launched;
    std::unordered_map<LabelId, std::string> m_names;
    std::vector<Below> m_below; // for the open slice of each row
    CostsByRole m_costs;
};

} // namespace

CodeProfile profileCode(const GpuRun& gpus, const std::vector<DeviceTime>& times, const Job& job) {
    std::vector<std::span<const DeviceTime>> files;
    for (auto first = times.begin(); first != times.end();) {
        const auto last = std::find_if(first, times.end(), [first](const DeviceTime& time) {
            return time.device->source != first->device->source;
        });
        files.emplace_back(first, last);
        first = last;
    }
    std::vector<CostsByRole> ofFile(files.size());
    parallelFor(job, files.size(),
                [&](std::size_t i) { ofFile[i] = FileProfiler(gpus, files[i]).profile(job); });
    CostsByRole all;
    for (const CostsByRole& file : ofFile) {
        for (std::size_t role = 0; role < all.size(); ++role) {
            for (const auto& entry : file[role])
                addCost(all[role], entry.second);
        }
    }
    return {listOf(std::move(all[0])), listOf(std::move(all[1])), listOf(std::move(all[2]))};
}

std::vector<CodeCost> withoutShapes(const std::vector<CodeCost>& costs) {
    CostsByName byName;
    for (CodeCost cost : costs) {
        cost.shapes.clear();
        addCost(byName, cost);
    }
    return listOf(std::move(byName));
}

} // namespace stallview
