#include "core/diagnosis/threads/wait_attribution.h"

#include "core/diagnosis/cause_kinds.h"
#include "core/import/states.h"

namespace stallview {
namespace {

/// Returns the role of the slices that end a wait in `role`, or None.
SliceRole signalThatEnds(SliceRole role) {
    using enum SliceRole;
    switch (role) {
    case LockWait:
        return LockRelease;
    case QueueGet:
        return QueuePut;
    case QueuePut:
        return QueueGet;
    case SignalWait:
    case TaskWait:
    case Join:
        return Notify;
    default:
        return None;
    }
}

std::string_view kindOfRole(SliceRole role, std::string_view otherwise) {
    using enum SliceRole;
    switch (role) {
    case Collective:
    case MessageWait:
        return kind::kCommunication;
    case LockWait:
        return kind::kLock;
    case QueueGet:
    case TaskWait:
        return kind::kStarved;
    case QueuePut:
        return kind::kQueueFull;
    case Join:
        return kind::kJoin;
    case Sleep:
        return kind::kSleep;
    case FileRead:
    case FileWrite:
    case FileMetadata:
        return kind::kFileAccess;
    case Prefetch:
        return kind::kInput;
    default:
        // A converted trace that someone has edited may give a wait no kind.
        return otherwise.empty() ? kind::kUnknown : otherwise;
    }
}

bool isRankNumber(std::string_view name) {
    return !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
}

} // namespace

std::string_view kindAfterLastArrival(const WaitReason& reason) {
    return reason.collective.call != nullptr ? kind::kCommunication : kind::kWait;
}

WaitAttribution::WaitAttribution(const Trace& trace, const Job& job)
    : m_trace(trace), m_collectives(trace, job), m_wakeUps(trace, job) {
    if (hasRole(trace, SliceRole::Negotiation)) {
        for (const Label& label : trace.labels) {
            if (const std::string_view name = trace.strings[label.name]; isRankNumber(name))
                m_negotiatingRanks[label.name] = std::string("rank ").append(name);
        }
    }
}

std::optional<SliceRef> WaitAttribution::ownSlice(LaneId lane, const Wait& wait) const {
    const std::string_view category = m_trace.category(wait.label);
    if (category == kind::kIdle || category == kind::kFlow)
        return {};
    const std::vector<Row>& rows = m_trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        const std::size_t index = rows[row].firstEndingAfter(wait.start);
        if (index < rows[row].size() && rows[row].id(index) == wait.slice)
            return SliceRef{lane, row, static_cast<std::uint32_t>(index)};
    }
    return {};
}

SliceRole WaitAttribution::roleOf(const Wait& wait, std::optional<SliceRef> own) const {
    const std::string_view category = m_trace.category(wait.label);
    if (category == kind::kLock || category == kind::kCollective)
        return category == kind::kLock ? SliceRole::LockWait : SliceRole::Collective;
    if (!own)
        return SliceRole::None;
    const Label& label = labelAt(m_trace, *own);
    return label.state == state::Loading ? SliceRole::Prefetch : label.role;
}

std::string_view WaitAttribution::kindOf(LaneId lane, const Wait& wait) const {
    return kindOfRole(roleOf(wait, ownSlice(lane, wait)), m_trace.category(wait.label));
}

std::optional<SliceRef> WaitAttribution::rootCodeAt(LaneId lane, Nanos time) const {
    constexpr int kMostHops = 6;
    for (int hop = 0; hop < kMostHops; ++hop) {
        const std::optional<Wait> wait = waitAt(m_trace.lanes[lane], time);
        if (!wait)
            return codeAt(m_trace, lane, time);
        const SliceRole role = roleOf(*wait, ownSlice(lane, *wait));
        std::optional<WakeUp> wakeUp =
            m_wakeUps.signalFor(lane, wait->range(), signalThatEnds(role));
        if (!wakeUp && role == SliceRole::Join)
            wakeUp = m_wakeUps.workEndingWith(lane, wait->range(), true);
        if (!wakeUp)
            return codeAt(m_trace, lane, time);
        lane = wakeUp->slice.lane;
    }
    return {};
}

void WaitAttribution::blame(WaitReason& reason, TimeRange range) const {
    constexpr Nanos kSamples = 7;
    const WakeUp& wakeUp = *reason.wakeUp;
    CodeTimes profile;
    forEachSample({range.begin, wakeUp.time}, kSamples, [&](Nanos time, Nanos weight) {
        if (const std::optional<SliceRef> code = rootCodeAt(wakeUp.slice.lane, time))
            profile.add(labelAt(m_trace, *code).name, weight, *code);
    });
    reason.blamed =
        profile.empty() ? tellingFrame(m_trace, wakeUp.slice) : profile.ranked().front().example;
    reason.name = m_trace.strings[labelAt(m_trace, *reason.blamed).name];
    reason.evidence = wakeUp.evidence;
}

void WaitAttribution::blameLastRank(WaitReason& reason, const Wait& wait) const {
    reason.collective = m_collectives.matched().of(wait.cause != 0 ? wait.cause : wait.slice);
    const CollectiveCall* call = reason.collective.call;
    if (call == nullptr || call->range.begin + call->waited <= wait.start)
        return;
    reason.kind = kind::kStraggler;
    reason.name = m_collectives.rankName(reason.collective.collective->last().rank);
    reason.until = std::min(wait.end(), call->range.begin + call->waited);
    // The calls are matched by their order and times, and not by anything that they record.
    reason.evidence = Evidence::Coincident;
}

/// Horovod marks each rank's arrival with a slice of no length that is named by its number.
void WaitAttribution::blameLastToNegotiate(WaitReason& reason, LaneId lane,
                                           const Wait& wait) const {
    Nanos arrival = wait.start;
    const std::vector<Row>& rows = m_trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        rows[row].forEach(
            rows[row].touching(wait.range()), [&](const Slice& mark, std::size_t index) {
                const auto rank = m_negotiatingRanks.find(m_trace.labels[mark.label].name);
                if (mark.duration != 0 || mark.start <= arrival || rank == m_negotiatingRanks.end())
                    return;
                reason.kind = kind::kStraggler;
                reason.name = rank->second;
                reason.until = arrival = mark.start;
                reason.blamed = {lane, row, static_cast<std::uint32_t>(index)};
            });
    }
}

WaitReason WaitAttribution::reasonFor(LaneId lane, const Wait& wait) const {
    const std::optional<SliceRef> own = ownSlice(lane, wait);
    const SliceRole role = roleOf(wait, own);
    const std::string_view category = m_trace.category(wait.label);
    const bool isGap = category == kind::kIdle || category == kind::kFlow;
    WaitReason reason{kindOfRole(role, isGap ? kind::kIdle : category),
                      isGap ? "" : m_trace.name(wait.label), wait.end(),
                      isGap ? Evidence::None : Evidence::Proven, own};
    // The ranks that have yet to arrive have left no mark, and nothing has ended the wait.
    if (m_trace.isUnfinished(wait.label))
        return reason;
    if (role == SliceRole::Negotiation) {
        blameLastToNegotiate(reason, lane, wait);
    } else if (role != SliceRole::Collective && (reason.wakeUp = m_wakeUps.flowInto(lane, wait))) {
        reason.kind = kind::kFlow;
        reason.until = reason.wakeUp->time;
        reason.blamed = reason.wakeUp->slice;
        reason.name = m_trace.strings[labelAt(m_trace, *reason.blamed).name];
        reason.evidence = Evidence::Proven;
    } else if (role == SliceRole::Collective || role == SliceRole::MessageWait) {
        blameLastRank(reason, wait);
    } else if (isGap || signalThatEnds(role) != SliceRole::None) {
        // Threads notify each other all the time, so a thread that ends says more about a join.
        if (role == SliceRole::Join || isGap)
            reason.wakeUp = m_wakeUps.workEndingWith(lane, wait.range(), !isGap);
        if (!reason.wakeUp)
            reason.wakeUp = m_wakeUps.signalFor(lane, wait.range(), signalThatEnds(role));
        if (!reason.wakeUp)
            return reason;
        // The last to hold a lock has had it only since its own wait ended.
        TimeRange held = wait.range();
        const WaitList& waits = m_trace.lanes[reason.wakeUp->slice.lane].waits;
        const std::size_t next = waits.firstStartingFrom(reason.wakeUp->time);
        if (role == SliceRole::LockWait && next > 0 &&
            waits.at(next - 1).end() < reason.wakeUp->time &&
            kindOf(reason.wakeUp->slice.lane, waits.at(next - 1)) == kind::kLock)
            held.begin = std::max(held.begin, waits.at(next - 1).end());
        blame(reason, held);
    }
    return reason;
}

WaitReason WaitAttribution::reasonForLateStart(LaneId lane, TimeRange range) const {
    WaitReason reason{kind::kIdle, {}, range.end};
    reason.wakeUp = m_wakeUps.signalFor(lane, range, SliceRole::Notify);
    if (!reason.wakeUp)
        reason.wakeUp = m_wakeUps.workEndingWith(lane, range, false);
    if (reason.wakeUp)
        blame(reason, range);
    return reason;
}

WaitReason WaitAttribution::reasonForEarlyEnd(TimeRange range, LaneId other) const {
    WaitReason reason{kind::kIdle, {}, range.end};
    const auto last = static_cast<std::uint32_t>(m_trace.lanes[other].rows.front().size() - 1);
    reason.wakeUp = {{other, 0, last}, range.end};
    blame(reason, range);
    return reason;
}

std::vector<Cause> WaitAttribution::causesOf(const Wait& wait, const WaitReason& reason) const {
    if (reason.evidence == Evidence::None)
        return {};
    SliceId blamed = reason.blamed ? m_trace.slice(*reason.blamed).id : 0;
    if (reason.kind == kind::kStraggler && reason.collective.collective != nullptr)
        blamed = reason.collective.collective->last().slice;
    std::vector<Cause> causes{{{wait.start, reason.until},
                               std::string(reason.kind),
                               std::string(reason.name),
                               reason.evidence,
                               blamed}};
    if (reason.kind == kind::kStraggler && reason.until < wait.end())
        causes.push_back({{reason.until, wait.end()},
                          std::string(kindAfterLastArrival(reason)),
                          std::string(m_trace.name(wait.label)),
                          Evidence::Proven});
    return causes;
}

} // namespace stallview
