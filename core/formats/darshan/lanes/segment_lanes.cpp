#include "core/base/interval_set.h"
#include "core/formats/darshan/lanes/slice_ids.h"
#include "core/formats/darshan/lanes/timeline.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace stallview::darshan {
namespace {

/// With more than this, ranks that did no traced I/O get no lanes.
constexpr std::int64_t kMostIdleLanes = 1024;

/// One record's reads or its writes, which Darshan stores in order of time.
struct SegmentRun {
    const Module* module = nullptr;
    std::size_t next = 0;
    std::size_t end = 0;
    SliceId firstId = 0; ///< of the module's segments
    LabelId label = 0;
    LabelId waitLabel = 0;
};

struct RankPlan {
    StringId host = 0;
    std::vector<SegmentRun> runs;
    std::vector<std::int64_t> threads; ///< sorted; a lane for each
    LaneId firstLane = 0;

    [[nodiscard]] std::size_t threadIndex(std::int64_t thread) const noexcept {
        if (threads.size() < 2)
            return 0;
        return std::lower_bound(threads.begin(), threads.end(), thread) - threads.begin();
    }
};

std::map<std::int64_t, RankPlan> planRanks(const Log& log, TraceBuilder& builder, const Job& job) {
    std::map<std::int64_t, RankPlan> plans;
    for (const ModuleId id : {ModuleId::DxtMpiIo, ModuleId::DxtPosix}) {
        const Module& module = log.module(id);
        for (const DxtRecord& record : module.traced) {
            job.checkpoint();
            RankPlan& plan = plans[record.rank];
            plan.host = plan.host ? plan.host : record.host;
            const std::string file = log.title(record);
            for (const Direction direction : kDirections) {
                const IndexRange range = record.segmentsOf(direction);
                if (range.size() == 0)
                    continue;
                const auto state = static_cast<StateId>(
                    (id == ModuleId::DxtPosix ? PosixRead : MpiIoRead) + indexOf(direction));
                plan.runs.push_back({&module, range.first, range.last, firstSegmentId(log, id),
                                     builder.label(file, layerOf(id), state),
                                     builder.label(file, nameOf(direction), state)});
            }
        }
    }
    return plans;
}

void findThreads(RankPlan& plan, const Job& job) {
    std::set<std::int64_t> threads;
    for (const SegmentRun& run : plan.runs) {
        job.checkpoint();
        if (!run.module->segments.hasThreads()) {
            threads.insert(0);
            continue;
        }
        for (std::size_t i = run.next; i < run.end; ++i)
            threads.insert(run.module->segments.at(i).thread);
    }
    // A layer that records no thread belongs with the only one that the other layer has.
    if (threads.size() == 2 && threads.count(0) > 0)
        threads.clear();
    plan.threads.assign(threads.begin(), threads.end());
}

/// Merges the runs by time, since slices that arrive in order are laid out quickest. Returns how
/// many segments end before they start.
std::uint64_t fillRank(const RankPlan& plan, TraceBuilder& builder, const Job& job) {
    struct Cursor {
        Segment segment;
        SegmentRun run;
    };
    std::vector<Cursor> cursors;
    std::vector<std::vector<TimeRange>> mpiCalls(std::max<std::size_t>(plan.threads.size(), 1));
    for (const SegmentRun& run : plan.runs) {
        cursors.push_back({run.module->segments.at(run.next), run});
        for (std::size_t i = run.next; run.module->id == ModuleId::DxtMpiIo && i < run.end; ++i) {
            const Segment call = run.module->segments.at(i);
            mpiCalls[plan.threadIndex(call.thread)].push_back(call.range());
        }
    }
    std::vector<IntervalSet> inMpi;
    inMpi.reserve(mpiCalls.size());
    for (std::vector<TimeRange>& calls : mpiCalls)
        inMpi.emplace_back(std::move(calls));

    std::vector<Cursor*> heap;
    heap.reserve(cursors.size());
    for (Cursor& cursor : cursors)
        heap.push_back(&cursor);
    const auto later = [](const Cursor* a, const Cursor* b) {
        return a->segment.start != b->segment.start ? a->segment.start > b->segment.start : a > b;
    };
    std::make_heap(heap.begin(), heap.end(), later);

    std::uint64_t backwards = 0;
    std::size_t done = 0;
    while (!heap.empty()) {
        std::pop_heap(heap.begin(), heap.end(), later);
        Cursor& cursor = *heap.back();
        SegmentRun& run = cursor.run;
        do {
            if (++done % 4096 == 0)
                job.checkpoint();
            const TimeRange time = cursor.segment.range();
            const std::size_t thread = plan.threadIndex(cursor.segment.thread);
            const auto lane = static_cast<LaneId>(plan.firstLane + thread);
            const auto id = static_cast<SliceId>(run.firstId + run.next);
            backwards += cursor.segment.duration < 0;
            builder.addSlice(lane, {time.begin, time.length(), run.label, id, id});
            if (time.length() > 0 && (run.module->id == ModuleId::DxtMpiIo ||
                                      !inMpi[thread].contains(time.begin + time.length() / 2)))
                builder.addWait(lane, {time.begin, time.length(), run.waitLabel, id});
            if (++run.next == run.end)
                break;
            cursor.segment = run.module->segments.at(run.next);
        } while (heap.size() == 1 || later(heap.front(), &cursor));
        if (run.next == run.end)
            heap.pop_back();
        else
            std::push_heap(heap.begin(), heap.end(), later);
    }
    return backwards;
}

} // namespace

void addSegmentLanes(const Log& log, TraceBuilder& builder, const Job& job) {
    std::map<std::int64_t, RankPlan> plans = planRanks(log, builder, job);
    std::vector<RankPlan*> ranks;
    ranks.reserve(plans.size());
    for (auto& entry : plans)
        ranks.push_back(&entry.second);
    parallelFor(job, ranks.size(), [&](std::size_t i) { findThreads(*ranks[i], job); });

    std::unordered_map<StringId, GroupId> hosts;
    for (auto& [rank, plan] : plans) {
        if (hosts.count(plan.host) == 0)
            hosts[plan.host] = builder.addGroup(
                {plan.host ? std::string(log.strings[plan.host]) : "unknown host", rank});
        plan.firstLane = static_cast<LaneId>(builder.laneCount());
        LaneInfo lane{hosts[plan.host], rankTitle(rank), std::to_string(rank)};
        lane.sortIndex = rank;
        if (plan.threads.size() < 2)
            builder.addLane(lane);
        for (std::size_t i = 0; plan.threads.size() > 1 && i < plan.threads.size(); ++i) {
            lane.name = fmt::format("{}, thread {}", rankTitle(rank), i + 1);
            lane.tid = std::to_string(static_cast<std::uint64_t>(plan.threads[i]));
            builder.addLane(lane);
        }
    }
    // Only DXT names a rank's host, so the others have a group of their own.
    if (log.job.ranks - std::ssize(plans) <= kMostIdleLanes) {
        const GroupId idle = builder.addGroup({"no traced I/O", INT64_MAX - 1});
        for (std::int64_t rank = 0; rank < log.job.ranks; ++rank)
            if (plans.count(rank) == 0)
                builder.addLane({.group = idle,
                                 .name = rankTitle(rank),
                                 .pid = std::to_string(rank),
                                 .sortIndex = rank});
    }

    std::vector<std::uint64_t> backwards(ranks.size());
    parallelFor(job, ranks.size(),
                [&](std::size_t i) { backwards[i] = fillRank(*ranks[i], builder, job); });
    for (const std::uint64_t count : backwards)
        if (count > 0)
            builder.diagnostics().note({"backward_segments",
                                        "DXT segments that end before they start are drawn with no "
                                        "duration"},
                                       {}, count);
}

} // namespace stallview::darshan
