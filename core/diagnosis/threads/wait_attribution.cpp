#include "core/diagnosis/threads/wait_attribution.h"

#include "core/base/sorting.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/import/launch_index.h"
#include "core/import/states.h"

namespace stallview {
namespace {

/// Keeps the cost of a wait the same in a trace of very many threads.
constexpr std::size_t kMostLanesCompared = 512;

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

bool isSignal(const Label& label) {
    using enum SliceRole;
    return label.role == LockRelease || label.role == Notify || label.role == QueuePut ||
           label.role == QueueGet;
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
        return otherwise;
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
    : m_trace(trace), m_collectives(trace, job), m_nodeOf(trace.lanes.size()) {
    std::map<std::pair<std::string_view, SourceId>, std::size_t> nodes;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        const std::string_view name = trace.sources[lane.source].node;
        m_nodeOf[id] =
            nodes.try_emplace({name, name.empty() ? lane.source : 0}, nodes.size()).first->second;
        m_nodes.resize(nodes.size());
        if (lane.kind == LaneKind::Nested && !lane.rows.empty())
            m_nodes[m_nodeOf[id]].threads.push_back(id);
    }
    indexSignals(job);
    if (hasRole(trace, SliceRole::Negotiation)) {
        for (const Label& label : trace.labels) {
            if (const std::string_view name = trace.strings[label.name]; isRankNumber(name))
                m_negotiatingRanks[label.name] = std::string("rank ").append(name);
        }
    }
    m_flows = flowsByTarget(trace);
    if (!m_flows.empty())
        m_directory.emplace(trace, job);
}

void WaitAttribution::indexSignals(const Job& job) {
    if (std::none_of(m_trace.labels.begin(), m_trace.labels.end(), isSignal))
        return;
    Checkpoints checkpoints(job);
    for (Node& node : m_nodes) {
        for (const LaneId lane : node.threads) {
            const std::vector<Row>& rows = m_trace.lanes[lane].rows;
            for (std::uint32_t row = 0; row < rows.size(); ++row) {
                for (std::uint32_t i = 0; i < rows[row].size(); ++i) {
                    checkpoints.step();
                    const Label& label = m_trace.labels[rows[row].label(i)];
                    // A get makes room only once it has its item. The others act as they begin.
                    if (isSignal(label))
                        node.signals[label.role].push_back({{lane, row, i},
                                                            label.role == SliceRole::QueueGet
                                                                ? rows[row].end(i)
                                                                : rows[row].start(i)});
                }
            }
        }
        for (auto& [role, signals] : node.signals)
            sortRecords(signals, job,
                        [](const WakeUp& a, const WakeUp& b) { return a.time < b.time; });
    }
}

std::size_t WaitAttribution::lanesCompared() const noexcept {
    std::size_t most = 1;
    for (const Node& node : m_nodes)
        most = std::max(most, node.threads.size());
    return std::min(most, kMostLanesCompared);
}

std::span<const LaneId> WaitAttribution::neighboursOf(LaneId lane) const {
    const std::vector<LaneId>& lanes = m_nodes[m_nodeOf[lane]].threads;
    const auto own = static_cast<std::size_t>(std::lower_bound(lanes.begin(), lanes.end(), lane) -
                                              lanes.begin());
    const std::size_t first = own - std::min(own, kMostLanesCompared / 2);
    return std::span(lanes).subspan(first, std::min(lanes.size() - first, kMostLanesCompared));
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

std::optional<WakeUp> WaitAttribution::flowInto(LaneId lane, const Wait& wait) const {
    std::optional<WakeUp> last;
    const auto consider = [&](SliceId source) {
        const std::optional<SliceRef> from = m_directory ? m_directory->find(source) : std::nullopt;
        if (from && from->lane != lane &&
            m_trace.slice(*from).end() > (last ? last->time : wait.start))
            last = {*from, m_trace.slice(*from).end(), Evidence::Proven};
    };
    // The reader has looked at the flows into gaps, but not at those into waiting slices.
    if (const std::string_view category = m_trace.category(wait.label); category == kind::kFlow) {
        consider(wait.cause);
    } else if (category == kind::kWait) {
        for (const Flow& flow : flowsInto(m_flows, wait.slice))
            consider(flow.from);
    }
    if (last)
        last->time = std::min(last->time, wait.end());
    return last;
}

std::optional<WakeUp> WaitAttribution::signalFor(LaneId lane, TimeRange range,
                                                 SliceRole role) const {
    // A wait that goes on for longer than this after a signal was not ended by it.
    const Nanos slowest = std::max(20 * kMillisecond, range.length() / 10);
    constexpr int kMostOwnSignals = 16;
    const auto& all = m_nodes[m_nodeOf[lane]].signals;
    const auto signals = all.find(role);
    if (signals == all.end())
        return {};
    auto next =
        std::partition_point(signals->second.begin(), signals->second.end(),
                             [&](const WakeUp& signal) { return signal.time <= range.end; });
    for (int tried = 0; next != signals->second.begin() && tried < kMostOwnSignals; ++tried) {
        if ((--next)->time <= range.begin || range.end - next->time > slowest)
            break;
        if (next->slice.lane != lane)
            return *next;
    }
    return {};
}

std::optional<WakeUp> WaitAttribution::workEndingWith(LaneId lane, TimeRange range,
                                                      bool orThread) const {
    // Some slice of a busy thread ends near any instant. So one counts only if it is of a size with
    // the wait, and the wait ends very soon after it.
    constexpr Nanos kLargestRatio = 32;
    constexpr Nanos kSoonness = 16;
    constexpr std::size_t kMostRows = 4;
    std::optional<WakeUp> latest;
    for (const LaneId other : neighboursOf(lane)) {
        const std::vector<Row>& rows = m_trace.lanes[other].rows;
        for (std::uint32_t row = 0; other != lane && row < std::min(rows.size(), kMostRows);
             ++row) {
            const std::size_t after = rows[row].firstEndingAfter(range.end);
            if (after == 0 || rows[row].end(after - 1) <= (latest ? latest->time : range.begin))
                continue;
            const Slice slice = rows[row].at(after - 1);
            const Nanos lag = range.end - slice.end();
            const bool endsThread = orThread && row == 0 && after == rows[0].size();
            const bool isAlike = m_trace.state(slice.label).role == StateRole::Work &&
                                 slice.duration >= range.length() / kLargestRatio &&
                                 lag <= std::min(slice.duration, range.length()) / kSoonness;
            // A build starts a step only when another has ended.
            const bool isStep = m_trace.labels[slice.label].role == SliceRole::BuildStep;
            if (isAlike || ((endsThread || isStep) && lag <= range.length() / 2))
                latest = {{other, row, static_cast<std::uint32_t>(after - 1)}, slice.end()};
        }
    }
    return latest;
}

std::optional<SliceRef> WaitAttribution::rootCodeAt(LaneId lane, Nanos time) const {
    constexpr int kMostHops = 6;
    for (int hop = 0; hop < kMostHops; ++hop) {
        const std::optional<Wait> wait = waitAt(m_trace.lanes[lane], time);
        if (!wait)
            return codeAt(m_trace, lane, time);
        const SliceRole role = roleOf(*wait, ownSlice(lane, *wait));
        std::optional<WakeUp> wakeUp = signalFor(lane, wait->range(), signalThatEnds(role));
        if (!wakeUp && role == SliceRole::Join)
            wakeUp = workEndingWith(lane, wait->range(), true);
        if (!wakeUp)
            return codeAt(m_trace, lane, time);
        lane = wakeUp->slice.lane;
    }
    return {};
}

void WaitAttribution::blame(WaitReason& reason, TimeRange range) const {
    constexpr Nanos kSamples = 7;
    const WakeUp& wakeUp = *reason.wakeUp;
    CodeProfile profile;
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
    if (role == SliceRole::Collective) {
        blameLastRank(reason, wait);
    } else if (role == SliceRole::Negotiation) {
        blameLastToNegotiate(reason, lane, wait);
    } else if ((reason.wakeUp = flowInto(lane, wait))) {
        reason.kind = kind::kFlow;
        reason.until = reason.wakeUp->time;
        reason.blamed = reason.wakeUp->slice;
        reason.name = m_trace.strings[labelAt(m_trace, *reason.blamed).name];
        reason.evidence = Evidence::Proven;
    } else if (isGap || signalThatEnds(role) != SliceRole::None) {
        // Threads notify each other all the time, so a thread that ends says more about a join.
        if (role == SliceRole::Join || isGap)
            reason.wakeUp = workEndingWith(lane, wait.range(), !isGap);
        if (!reason.wakeUp)
            reason.wakeUp = signalFor(lane, wait.range(), signalThatEnds(role));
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
    reason.wakeUp = signalFor(lane, range, SliceRole::Notify);
    if (!reason.wakeUp)
        reason.wakeUp = workEndingWith(lane, range, false);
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
