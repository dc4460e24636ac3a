#include "core/panels/flame_stacks.h"

#include "core/analysis/canonical_name.h"
#include "core/base/json_members.h"
#include "core/base/quantile.h"
#include "core/import/launch_index.h"
#include "core/model/roles.h"
#include "core/model/slice_arguments.h"
#include "core/panels/cells.h"

#include <algorithm>
#include <utility>

namespace stallview {
namespace {

constexpr FlameTree::Name kLeftOut = UINT32_MAX;
constexpr std::size_t kSlicesBetweenChecks = 65536;
/// What a sample is worth on a lane that has only one.
constexpr Nanos kUsualSamplingPeriod = kMillisecond;

/// Lanes that repeat others, or that idle by design, count only when they are asked for.
bool addsOwnTime(const Lane& lane) {
    return lane.kind != LaneKind::Outline &&
           (lane.role == LaneRole::Worker || lane.role == LaneRole::Device ||
            lane.role == LaneRole::Host);
}

} // namespace

FlameStacks::FlameStacks(const Trace& trace, const PanelScope& scope, const Job& job,
                         bool allFrames)
    : m_trace(trace), m_scope(scope), m_job(job) {
    job.requireMemory((std::uint64_t{trace.lastSliceId} + 1) * sizeof(FlameTree::Node));
    m_nodes.resize(std::size_t{trace.lastSliceId} + 1);
    m_deviceName = numberOf("On the device");
    m_labelNames.reserve(trace.labels.size());
    for (const Label& label : trace.labels) {
        if (m_labelNames.size() % 4096 == 0)
            job.checkpoint();
        const bool isLeftOut = !allFrames && label.role == SliceRole::FrameworkCode;
        m_labelNames.push_back(isLeftOut ? kLeftOut
                                         : numberOf(canonicalName(trace.strings[label.name])));
    }
}

FlameTree::Name FlameStacks::numberOf(std::string text) {
    const auto [place, isNew] =
        m_numbers.try_emplace(text, static_cast<FlameTree::Name>(m_names.size()));
    if (isNew)
        m_names.push_back(std::move(text));
    return place->second;
}

/// Finds the node of each slice that touches `range`, and calls `visit(slice, node, parent's
/// node)`. It goes row by row, which needs no merging of rows as walkNested() does, since a parent
/// is always on an earlier row. Threads may place different lanes at once, each in its own tree.
template <class Visit>
void FlameStacks::placeSlices(FlameTree& tree, LaneId lane, TimeRange range, Visit visit) {
    const std::vector<Row>& rows = m_trace.lanes[lane].rows;
    const FlameTree::Node base = m_trace.lanes[lane].role == LaneRole::Device
                                     ? tree.child(FlameTree::kRoot, m_deviceName)
                                     : FlameTree::kRoot;
    for (const Row& row : rows) {
        const Row* parentRow = nullptr;
        std::size_t next = 0; // the first slice of `parentRow` that starts after the present one
        row.forEach(row.touching(range), [&](const Slice& slice, std::size_t index) {
            if (index % kSlicesBetweenChecks == 0)
                m_job.checkpoint();
            FlameTree::Node parent = base;
            if (const Nesting nesting = row.nesting(index); nesting.depth > 0) {
                const Row& above = rows[nesting.parentRow];
                const auto isPassed = [&] {
                    return next < above.size() && above.start(next) <= slice.start;
                };
                // The parent is nearly always the last slice's, or the one after that.
                const bool isOtherRow = std::exchange(parentRow, &above) != &above;
                if (isPassed())
                    ++next;
                if (isOtherRow || isPassed())
                    next = above.firstStartingFrom(slice.start + 1);
                parent = m_nodes[above.id(next - 1)];
            }
            const FlameTree::Name own = m_labelNames[slice.label];
            m_nodes[slice.id] = own == kLeftOut ? parent : tree.child(parent, own);
            visit(slice, m_nodes[slice.id], parent);
        });
    }
}

void FlameStacks::placeAllSlices(FlameTree& tree) {
    m_inScope.resize(m_nodes.size());
    for (LaneId lane = 0; lane < m_trace.lanes.size(); ++lane) {
        const bool inScope = isInScope(m_scope, lane);
        placeSlices(tree, lane, TimeRange::all(),
                    [&](const Slice& slice, FlameTree::Node, FlameTree::Node) {
                        m_inScope[slice.id] = inScope;
                    });
    }
}

void FlameStacks::addSamples(FlameTree& tree, LaneId lane) {
    std::vector<Slice> samples;
    std::vector<Nanos> gaps;
    m_trace.lanes[lane].instants.forEach([&](const Slice& instant, std::size_t) {
        if (!m_trace.labels[instant.label].has(Label::Sample))
            return;
        if (!samples.empty() && instant.start > samples.back().start)
            gaps.push_back(instant.start - samples.back().start);
        samples.push_back(instant);
    });
    if (samples.empty())
        return;
    const Nanos period = gaps.empty() ? kUsualSamplingPeriod : quantileOf(gaps, 0.5);
    const FlameTree::Node base = tree.child(FlameTree::kRoot, numberOf("Sampled"));
    SliceArguments arguments(m_trace);
    std::unordered_map<std::string, FlameTree::Node> known;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (i % 1024 == 0)
            m_job.checkpoint();
        if (samples[i].start < m_scope.range.begin || samples[i].start > m_scope.range.end)
            continue;
        const std::string_view stack = memberOf(arguments.json(lane, samples[i]), "stack");
        const auto [place, isNew] = known.try_emplace(std::string(stack), base);
        for (const JsonMember& frame : isNew ? membersOf(stack) : std::vector<JsonMember>())
            place->second = tree.child(place->second, numberOf(textOf(frame.value)));
        tree.addWeight(place->second, period);
    }
}

FlameTree FlameStacks::byTime() {
    std::vector<LaneId> lanes = m_scope.lanes;
    for (LaneId lane = 0; m_scope.lanes.empty() && lane < m_trace.lanes.size(); ++lane) {
        if (addsOwnTime(m_trace.lanes[lane]))
            lanes.push_back(lane);
    }
    std::vector<FlameTree> parts(
        std::min<std::size_t>(lanes.size(), std::size_t{4} * m_job.threadCount()));
    parallelFor(m_job, parts.size(), [&](std::size_t part) {
        FlameTree& own = parts[part];
        bool isDevice = false;
        const auto weigh = [&](const Slice& slice, FlameTree::Node node, FlameTree::Node parent) {
            if (node == parent)
                return;
            const Nanos time = m_scope.range.overlap(slice.range());
            // A device is idle for the part of an annotation that no work covers.
            if (!isDevice || m_trace.state(slice.label).isBusy())
                own.addWeight(node, time);
            own.addWeight(parent, -time);
            own.offerExample(node, {time, slice.id});
        };
        for (std::size_t i = part; i < lanes.size(); i += parts.size()) {
            isDevice = m_trace.lanes[lanes[i]].role == LaneRole::Device;
            placeSlices(own, lanes[i], m_scope.range, weigh);
        }
    });
    FlameTree tree;
    for (const FlameTree& part : parts)
        tree.merge(part);
    for (const LaneId lane : lanes)
        addSamples(tree, lane);
    return tree;
}

void FlameStacks::addDeviceWork(FlameTree& tree, const LaunchIndex& launches, LaneId lane) {
    const FlameTree::Node unknown = tree.child(FlameTree::kRoot, numberOf("Launch not recorded"));
    const std::vector<Row>& rows = m_trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        rows[row].forEach(rows[row].touching(m_scope.range), [&](const Slice& work,
                                                                 std::size_t index) {
            if (index % kSlicesBetweenChecks == 0)
                m_job.checkpoint();
            const FlameTree::Name own = m_labelNames[work.label];
            if (own == kLeftOut || !m_trace.state(work.label).isBusy())
                return;
            const auto launch = launches.launchOf({lane, row, static_cast<std::uint32_t>(index)});
            if (!isInScope(m_scope, lane) && !(launch && isInScope(m_scope, launch->lane)))
                return;
            const FlameTree::Node caller = launch ? m_nodes[m_trace.slice(*launch).id] : unknown;
            tree.charge(tree.child(caller, own), m_scope.range.overlap(work.range()), work.id);
        });
    }
}

FlameTree FlameStacks::byDeviceTime() {
    FlameTree tree;
    placeAllSlices(tree);
    const LaunchIndex launches(m_trace, m_job);
    for (LaneId lane = 0; lane < m_trace.lanes.size(); ++lane) {
        if (m_trace.lanes[lane].role == LaneRole::Device)
            addDeviceWork(tree, launches, lane);
    }
    return tree;
}

FlameTree FlameStacks::byStalledTime(const Explainer* explainer) {
    FlameTree tree;
    placeAllSlices(tree);
    const auto under = [&](FlameTree::Node parent, const std::string& text) {
        return text.empty() ? parent : tree.child(parent, numberOf(text));
    };
    for (const Stall& stall : findStalls(m_trace, m_scope.threshold, m_scope.range, m_job).stalls) {
        m_job.checkpoint();
        const bool isOwn = isInScope(m_scope, stall.lane);
        const Explanation why =
            explainer ? explainer->explain(stall, Explainer::Detail::CausesOnly) : Explanation{};
        Nanos unexplained = m_scope.range.overlap(stall.range());
        for (const Cause& cause : why.causes) {
            const Nanos time = m_scope.range.overlap(cause.range);
            unexplained -= time;
            if (!isOwn && !m_inScope[cause.slice])
                continue;
            if (m_nodes[cause.slice] != FlameTree::kRoot)
                tree.charge(m_nodes[cause.slice], time, cause.slice);
            else
                tree.charge(under(under(FlameTree::kRoot, cause.kind), cause.name), time,
                            stall.slice);
        }
        if (isOwn && unexplained > 0)
            tree.charge(under(FlameTree::kRoot, "unexplained"), unexplained, stall.slice);
    }
    return tree;
}

} // namespace stallview
