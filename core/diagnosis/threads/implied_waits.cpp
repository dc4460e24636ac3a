#include "core/diagnosis/threads/implied_waits.h"

#include "core/base/sorting.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/import/states.h"

namespace stallview {
namespace {

/// Python may let another thread run for 5 ms before one that has been woken.
constexpr Nanos kSlowestHandOver = 6 * kMillisecond;
/// A thread that stays quiet for longer than this after a collective was not waiting for it.
constexpr Nanos kSlowestResumption = 20 * kMillisecond;
/// Shorter stretches are the interpreter's own time between two calls.
constexpr Nanos kShortestImpliedWait = 50 * kMicrosecond;

bool isAnchor(const Label& label) {
    return !label.has(Label::Unfinished) &&
           (label.role == SliceRole::LockRelease ||
            (label.role == SliceRole::Collective && label.state == state::Waiting));
}

/// Returns the function that released a lock, unless that is a library's own lock.
std::optional<Slice> callerOfRelease(const Trace& trace, SliceRef release) {
    const std::optional<SliceRef> parent = trace.parent(release);
    if (!parent || trace.labels[trace.slice(*parent).label].role != SliceRole::OwnCode)
        return {};
    return trace.slice(*parent);
}

struct QuietStretch {
    TimeRange range = TimeRange::all();
    std::optional<Slice> innermost;
    bool isInWait = false;
};

QuietStretch quietStretchAt(const Trace& trace, LaneId lane, Nanos time) {
    QuietStretch quiet;
    for (const Row& row : trace.lanes[lane].rows) {
        const std::size_t index = row.firstEndingAfter(time);
        if (index > 0)
            quiet.range.begin = std::max(quiet.range.begin, row.end(index - 1));
        if (index == row.size())
            continue;
        const Slice slice = row.at(index);
        quiet.range.end = std::min(quiet.range.end, slice.start > time ? slice.start : slice.end());
        if (slice.start > time)
            continue;
        quiet.range.begin = std::max(quiet.range.begin, slice.start);
        quiet.innermost = slice;
        const StateId id = trace.labels[slice.label].state;
        quiet.isInWait |= id == state::Waiting || id == state::Loading;
    }
    return quiet;
}

std::optional<Wait> waitForCollective(const Trace& trace, LaneId lane, const Slice& collective) {
    // The helper may record the end a little after the caller has gone on.
    const Nanos nearEnd = collective.end() - 1 - collective.duration / 8;
    const QuietStretch quiet = quietStretchAt(trace, lane, nearEnd);
    const TimeRange range = quiet.range.clipped(collective.range());
    const SliceRole role =
        quiet.innermost ? trace.labels[quiet.innermost->label].role : SliceRole::None;
    const bool computes = role == SliceRole::Operator || role == SliceRole::OwnCode;
    if (computes || quiet.isInWait || quiet.range.begin == -kTimeLimit ||
        quiet.range.end > collective.end() + kSlowestResumption ||
        range.length() < kShortestImpliedWait)
        return {};
    return {
        {range.begin, range.length(), 0, quiet.innermost ? quiet.innermost->id : 0, collective.id}};
}

/// Returns the releases and collectives of the lanes that end at `from` or later, in that order.
std::vector<std::pair<Slice, SliceRef>>
anchorsFrom(const Trace& trace, const std::vector<LaneId>& lanes, Nanos from, const Job& job) {
    std::vector<std::pair<Slice, SliceRef>> anchors;
    Checkpoints checkpoints(job);
    for (const LaneId lane : lanes) {
        const std::vector<Row>& rows = trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            for (std::size_t i = rows[row].firstEndingAfter(from - 1); i < rows[row].size(); ++i) {
                checkpoints.step();
                if (isAnchor(trace.labels[rows[row].label(i)]))
                    anchors.emplace_back(rows[row].at(i),
                                         SliceRef{lane, row, static_cast<std::uint32_t>(i)});
            }
        }
    }
    sortRecords(anchors, job,
                [](const auto& a, const auto& b) { return a.first.end() < b.first.end(); });
    return anchors;
}

} // namespace

void ImpliedWaits::update(TraceBuilder& builder, std::vector<Nanos>& changes, const Job& job) {
    const Trace& trace = builder.laidOut();
    m_waits.resize(trace.lanes.size());
    if (std::none_of(trace.labels.begin(), trace.labels.end(), isAnchor))
        return;
    std::map<GroupId, std::vector<LaneId>> processes;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (const LaneRole role = trace.lanes[lane].role;
            role == LaneRole::Worker || role == LaneRole::Background)
            processes[trace.lanes[lane].group].push_back(lane);
    }
    for (const auto& [group, lanes] : processes) {
        Nanos from = kEndless;
        for (const LaneId lane : lanes)
            from = std::min(from, changes[lane]);
        if (from != kEndless && lanes.size() > 1)
            updateProcess(builder, lanes, from - kSlowestResumption, changes, job);
    }
}

void ImpliedWaits::updateProcess(TraceBuilder& builder, const std::vector<LaneId>& lanes,
                                 Nanos from, std::vector<Nanos>& changes, const Job& job) {
    // Collectives are called from a process's first few threads.
    constexpr std::size_t kMostCallers = 16;
    const Trace& trace = builder.laidOut();
    std::vector<LaneId> callers;
    for (const LaneId lane : lanes) {
        for (auto& waits = m_waits[lane]; !waits.empty() && waits.back().anchor >= from;
             waits.pop_back())
            changes[lane] = std::min(changes[lane], waits.back().wait.start);
        if (trace.lanes[lane].role == LaneRole::Worker && callers.size() < kMostCallers)
            callers.push_back(lane);
    }
    Releases& releases = m_releases[trace.lanes[lanes.front()].group];
    while (!releases.empty() && releases.back().time >= from)
        releases.pop_back();
    const auto add = [&](LaneId lane, Nanos anchor, Wait wait, StringId name,
                         std::string_view kind) {
        wait.label = builder.label({name, builder.intern(kind), state::Waiting});
        m_waits[lane].push_back({anchor, wait});
        changes[lane] = std::min(changes[lane], wait.start);
    };
    Checkpoints checkpoints(job);
    for (const auto& [slice, ref] : anchorsFrom(trace, lanes, from, job)) {
        checkpoints.step();
        const Label label = trace.labels[slice.label];
        if (label.role == SliceRole::Collective) {
            if (trace.lanes[ref.lane].role != LaneRole::Background)
                continue;
            for (const LaneId lane : callers) {
                std::optional<Wait> wait = waitForCollective(trace, lane, slice);
                if (!wait)
                    continue;
                // One stretch can span several collectives, which then share it.
                const Nanos end = wait->end();
                if (!m_waits[lane].empty())
                    wait->start = std::max(wait->start, m_waits[lane].back().wait.end());
                wait->duration = end - wait->start;
                if (wait->duration > 0)
                    add(lane, slice.end(), *wait, label.name, kind::kCollective);
            }
        } else if (const std::optional<Slice> caller = callerOfRelease(trace, ref)) {
            const StringId name = trace.labels[caller->label].name;
            if (const std::optional<TimeRange> wait = lockWaitBefore(trace, ref, releases))
                add(ref.lane, slice.end(), {wait->begin, wait->length(), 0, caller->id}, name,
                    kind::kLock);
            releases.push_back({slice.end(), ref.lane, label.name, name});
        }
    }
}

std::optional<TimeRange> ImpliedWaits::lockWaitBefore(const Trace& trace, SliceRef release,
                                                      const Releases& releases) {
    constexpr std::size_t kMostCallsUnderLock = 256;
    constexpr std::size_t kMostReleasesMeanwhile = 256;
    const Row& row = trace.row(release);
    const Slice caller = trace.slice(*trace.parent(release));
    const StringId lock = trace.labels[row.label(release.index)].name;
    auto other = releases.rbegin();
    // The calls before the release are walked backward, and so are the other threads' releases.
    for (std::size_t call = release.index;
         call-- > 0 && release.index - call <= kMostCallsUnderLock;) {
        const SliceRole role = trace.labels[row.label(call)].role;
        if (row.start(call) < caller.start || role == SliceRole::LockWait ||
            role == SliceRole::LockRelease)
            break;
        const TimeRange gap{std::max(caller.start, call > 0 ? row.end(call - 1) : caller.start),
                            row.start(call)};
        for (; other != releases.rend() && other->time > gap.begin; ++other) {
            if (static_cast<std::size_t>(other - releases.rbegin()) > kMostReleasesMeanwhile)
                return {};
            if (other->name != lock || other->lane == release.lane)
                continue;
            // A thread that left the same function meanwhile cannot have had the same lock.
            if (other->time > gap.end + kShortestImpliedWait) {
                if (other->caller == trace.labels[caller.label].name)
                    return {};
            } else if (gap.length() >= kShortestImpliedWait &&
                       gap.end - other->time <= std::min(kSlowestHandOver, gap.length() / 2)) {
                return gap;
            }
        }
    }
    return {};
}

std::vector<Wait> ImpliedWaits::startingFrom(LaneId lane, Nanos time) const {
    std::vector<Wait> waits;
    for (auto each = m_waits[lane].rbegin(); each != m_waits[lane].rend() && each->anchor >= time;
         ++each) {
        if (each->wait.start >= time)
            waits.push_back(each->wait);
    }
    std::reverse(waits.begin(), waits.end());
    return waits;
}

} // namespace stallview
