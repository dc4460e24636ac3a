#include "core/diagnosis/threads/worker_explainer.h"

#include "core/base/units.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/diagnosis/phrases.h"
#include "core/import/launch_index.h"
#include "core/import/states.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>

namespace stallview {
namespace {

/// Keeps the cost of a stall the same in a trace of very many threads.
constexpr std::size_t kMostLanesCompared = 512;
/// A slice far longer than the stall runs through everything, and says nothing about it.
constexpr double kLeastLikeness = 0.25;

struct Coincidence {
    SliceRef ref;
    double likeness = 0; ///< the time that it shares with the stall, over the time that both span
};

class WorkerExplainer final : public Explainer {
public:
    WorkerExplainer(const TracePtr& trace, const Job& job)
        : m_owner(trace), m_trace(*trace), m_directory(m_trace, job) {
        for (LaneId id = 0; id < m_trace.lanes.size(); ++id) {
            const Lane& lane = m_trace.lanes[id];
            if (lane.kind == LaneKind::Nested && !lane.rows.empty())
                m_threadsOfNode[nodeOf(id)].push_back(id);
        }
        // The reader has looked at the flows into gaps, but not at those into waiting slices.
        if (const auto wait = m_trace.strings.find(kind::kWait);
            wait && std::any_of(m_trace.labels.begin(), m_trace.labels.end(),
                                [&](const Label& label) { return label.category == *wait; }))
            m_flows = flowsByTarget(m_trace);
    }

    [[nodiscard]] Explanation explain(const Stall& stall, Detail detail) const override {
        Explanation out;
        const bool full = detail == Detail::Full;
        const bool inSlice = m_trace.category(stall.label) == kind::kWait;
        if (full) {
            out.sentence =
                fmt::format("{} {} for {} {} {}. ", m_trace.lanes[stall.lane].name,
                            inSlice ? "waited" : "was idle", formatDuration(stall.duration),
                            inSlice ? "in" : "before", mention(m_trace, stall.label));
        }
        if (!(inSlice && explainNegotiation(stall, full, out)) && !explainFlow(stall, full, out)) {
            if (inSlice)
                out.causes.push_back({stall.range(), std::string(kind::kWait),
                                      std::string(m_trace.name(stall.label)), Evidence::Proven});
            if (full || !inSlice)
                explainByCoincidence(stall, !inSlice, full, out);
        }
        return out;
    }

private:
    /// A node's name or, for a file that names none, its number.
    using Node = std::pair<std::string_view, SourceId>;

    [[nodiscard]] Node nodeOf(LaneId lane) const {
        const SourceId source = m_trace.lanes[lane].source;
        const std::string_view name = m_trace.sources[source].node;
        return {name, name.empty() ? source : 0};
    }

    /// Horovod marks each rank's arrival with a slice of no length that is named by its number.
    bool explainNegotiation(const Stall& stall, bool full, Explanation& out) const {
        const std::optional<SliceRef> own = m_directory.find(stall.slice);
        if (!own || m_trace.labels[m_trace.slice(*own).label].role != SliceRole::Negotiation)
            return false;
        std::optional<SliceRef> last;
        Nanos arrival = stall.start;
        const std::vector<Row>& rows = m_trace.lanes[stall.lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            rows[row].forEach(
                rows[row].touching(stall.range()), [&](const Slice& mark, auto index) {
                    const std::string_view name = m_trace.name(mark.label);
                    if (mark.duration == 0 && mark.start > arrival && !name.empty() &&
                        name.find_first_not_of("0123456789") == std::string_view::npos) {
                        arrival = mark.start;
                        last = {stall.lane, row, static_cast<std::uint32_t>(index)};
                    }
                });
        }
        if (!last)
            return false;
        const std::string rank = fmt::format("rank {}", m_trace.name(m_trace.slice(*last).label));
        out.causes.push_back(
            {{stall.start, arrival}, std::string(kind::kStraggler), rank, Evidence::Proven});
        if (arrival < stall.end())
            out.causes.push_back({{arrival, stall.end()},
                                  std::string(kind::kWait),
                                  std::string(m_trace.name(stall.label)),
                                  Evidence::Proven});
        if (full) {
            out.sentence += fmt::format("The last to arrive was {}, after {}.", rank,
                                        formatDuration(arrival - stall.start));
            out.blamed.push_back(*last);
        }
        return true;
    }

    [[nodiscard]] std::optional<SliceRef> flowSource(const Stall& stall) const {
        if (m_trace.category(stall.label) != kind::kWait)
            return stall.cause != 0 ? m_directory.find(stall.cause) : std::nullopt;
        std::optional<SliceRef> last;
        Nanos end = stall.start;
        for (const Flow& flow : flowsInto(m_flows, stall.slice)) {
            const std::optional<SliceRef> from = m_directory.find(flow.from);
            if (from && from->lane != stall.lane && m_trace.slice(*from).end() > end) {
                end = m_trace.slice(*from).end();
                last = from;
            }
        }
        return last;
    }

    bool explainFlow(const Stall& stall, bool full, Explanation& out) const {
        const std::optional<SliceRef> ref = flowSource(stall);
        if (!ref || m_trace.slice(*ref).end() <= stall.start)
            return false;
        const Slice source = m_trace.slice(*ref);
        const TimeRange part{stall.start, std::min(source.end(), stall.end())};
        out.causes.push_back({part, std::string(kind::kFlow),
                              std::string(m_trace.name(source.label)), Evidence::Proven});
        if (full) {
            out.sentence +=
                fmt::format("A flow shows that it needed {} on {}, which {}.",
                            mention(m_trace, source.label), m_trace.lanePath(ref->lane),
                            source.end() > stall.end()
                                ? "was still running"
                                : "ended " + formatDuration(part.length()) + " into that time");
            out.blamed.push_back(*ref);
        }
        return true;
    }

    /// The busy slice on `lane` that is most like `range`, if one covers more than half of it.
    [[nodiscard]] std::optional<Coincidence> closestOn(LaneId lane, TimeRange range) const {
        std::optional<Coincidence> best;
        const std::vector<Row>& rows = m_trace.lanes[lane].rows;
        for (std::uint32_t row = 0; row < rows.size(); ++row) {
            const std::size_t index = rows[row].firstEndingAfter(range.begin + range.length() / 2);
            if (index == rows[row].size())
                continue;
            const Slice slice = rows[row].at(index);
            const Nanos shared = slice.range().overlap(range);
            if (shared <= range.length() / 2)
                continue;
            if (m_trace.state(slice.label).role == StateRole::Waiting)
                return {};
            const double likeness = static_cast<double>(shared) /
                                    static_cast<double>(slice.range().united(range).length());
            if (m_trace.state(slice.label).isBusy() && (!best || likeness >= best->likeness))
                best = {{lane, row, static_cast<std::uint32_t>(index)}, likeness};
        }
        return best;
    }

    /// Only lanes of the same node are compared, since the clocks of hosts differ.
    [[nodiscard]] std::vector<Coincidence> coincidences(const Stall& stall) const {
        const auto node = m_threadsOfNode.find(nodeOf(stall.lane));
        if (node == m_threadsOfNode.end())
            return {};
        const std::vector<LaneId>& lanes = node->second;
        const auto own = static_cast<std::size_t>(
            std::lower_bound(lanes.begin(), lanes.end(), stall.lane) - lanes.begin());
        const std::size_t first = own - std::min(own, kMostLanesCompared / 2);
        std::vector<Coincidence> found;
        for (std::size_t i = first; i < std::min(lanes.size(), first + kMostLanesCompared); ++i) {
            if (const auto closest = i != own ? closestOn(lanes[i], stall.range()) : std::nullopt)
                found.push_back(*closest);
        }
        std::stable_sort(found.begin(), found.end(),
                         [](const auto& a, const auto& b) { return a.likeness > b.likeness; });
        return found;
    }

    /// A gap under a tenth of the thread's usual slice is the cost of switching, and any slice that
    /// matches it does so by chance.
    [[nodiscard]] bool isOverhead(const Stall& stall) const {
        const std::vector<Row>& rows = m_trace.lanes[stall.lane].rows;
        if (rows.empty() || rows[0].empty())
            return false;
        std::array<Nanos, 15> sample{};
        for (std::size_t i = 0; i < sample.size(); ++i)
            sample[i] = rows[0].duration(i * rows[0].size() / sample.size());
        std::sort(sample.begin(), sample.end());
        return stall.duration < sample[sample.size() / 2] / 10;
    }

    void explainByCoincidence(const Stall& stall, bool asCause, bool full, Explanation& out) const {
        const std::vector<Coincidence> found = coincidences(stall);
        if (found.empty()) {
            if (full)
                out.sentence +=
                    "The trace records no dependency, and no other thread spent most of "
                    "that time in one slice.";
            return;
        }
        const Slice slice = m_trace.slice(found[0].ref);
        if (asCause && found[0].likeness >= kLeastLikeness && !isOverhead(stall))
            out.causes.push_back({slice.range().clipped(stall.range()), std::string(kind::kIdle),
                                  std::string(m_trace.name(slice.label)), Evidence::Coincident});
        if (!full)
            return;
        out.sentence += fmt::format(
            "The trace records no dependency. Meanwhile {} spent {} in {}{}, which may be chance.",
            m_trace.lanePath(found[0].ref.lane),
            formatDuration(slice.range().overlap(stall.range())), mention(m_trace, slice.label),
            found.size() > 1 ? ", with " + formatCount(found.size() - 1, "other thread") + " busy"
                             : "");
        for (std::size_t i = 0; i < std::min<std::size_t>(found.size(), 12); ++i)
            out.blamed.push_back(found[i].ref);
    }

    TracePtr m_owner;
    const Trace& m_trace;
    SliceDirectory m_directory;
    std::map<Node, std::vector<LaneId>> m_threadsOfNode;
    std::vector<Flow> m_flows;
};

} // namespace

std::shared_ptr<const Explainer> workerExplainer(const TracePtr& run, const Job& job) {
    return std::make_shared<WorkerExplainer>(run, job);
}

} // namespace stallview
