#include "core/diagnosis/threads/wake_ups.h"

#include "core/base/sorting.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/import/launch_index.h"

namespace stallview {
namespace {

/// Keeps the cost of a wait the same in a trace of very many threads.
constexpr std::size_t kMostLanesCompared = 512;

bool isSignal(const Label& label) {
    using enum SliceRole;
    return label.role == LockRelease || label.role == Notify || label.role == QueuePut ||
           label.role == QueueGet;
}

} // namespace

WakeUps::WakeUps(const Trace& trace, const Job& job)
    : m_trace(trace), m_nodeOf(trace.lanes.size()) {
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
    m_flows = flowsByTarget(trace);
    if (!m_flows.empty())
        m_directory.emplace(trace, job);
}

void WakeUps::indexSignals(const Job& job) {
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

std::size_t WakeUps::lanesCompared() const noexcept {
    std::size_t most = 1;
    for (const Node& node : m_nodes)
        most = std::max(most, node.threads.size());
    return std::min(most, kMostLanesCompared);
}

std::span<const LaneId> WakeUps::neighboursOf(LaneId lane) const {
    const std::vector<LaneId>& lanes = m_nodes[m_nodeOf[lane]].threads;
    const auto own = static_cast<std::size_t>(std::lower_bound(lanes.begin(), lanes.end(), lane) -
                                              lanes.begin());
    const std::size_t first = own - std::min(own, kMostLanesCompared / 2);
    return std::span(lanes).subspan(first, std::min(lanes.size() - first, kMostLanesCompared));
}

std::optional<WakeUp> WakeUps::flowInto(LaneId lane, const Wait& wait) const {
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

std::optional<WakeUp> WakeUps::signalFor(LaneId lane, TimeRange range, SliceRole role) const {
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

std::optional<WakeUp> WakeUps::workEndingWith(LaneId lane, TimeRange range, bool orThread) const {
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

} // namespace stallview
