#include "core/analysis/drawing/trace_changes.h"

#include "core/analysis/lane_identity.h"

#include <map>

namespace stallview {
namespace {

/// Compares the rows of a source with those of its earlier self.
class RowComparer {
public:
    RowComparer(const Trace& earlier, const Trace& later, SourceId oldSource, SourceId source)
        : m_labels(std::span(later.labels).subspan(later.sources[source].labelBase)) {
        const LabelId oldBase = earlier.sources[oldSource].labelBase;
        const LabelId base = later.sources[source].labelBase;
        const std::size_t count =
            std::min(labelCount(earlier, oldSource), labelCount(later, source));
        for (; m_sameLabels < count; ++m_sameLabels) {
            const LabelId was = oldBase + m_sameLabels;
            const LabelId is = base + m_sameLabels;
            if (earlier.labels[was].state != later.labels[is].state ||
                earlier.labels[was].flags != later.labels[is].flags ||
                earlier.name(was) != later.name(is) || earlier.category(was) != later.category(is))
                break;
        }
    }

    [[nodiscard]] Nanos slicesFrom(const std::vector<Row>& before, const std::vector<Row>& now) {
        const Row none;
        Nanos from = kEndless;
        m_firstGrowth = kEndless;
        m_allowsGrowth = true;
        for (std::size_t i = 0; i < std::max(before.size(), now.size()); ++i)
            from = firstDifference(i < before.size() ? before[i] : none,
                                   i < now.size() ? now[i] : none, from);
        // What ended together with an unfinished slice may have seemed to enclose it.
        for (std::size_t i = 0; i < before.size() && m_firstGrowth < kEndless; ++i) {
            const Row& row = before[i];
            const std::size_t last = row.firstEndingAfter(m_firstGrowth - 1);
            if (last < row.size() && !isStillUnfinished(row.label(last) - row.shift().label))
                from = std::min(from, row.start(last));
        }
        return from;
    }

    /// A wait that has grown differs from its start on, because it is listed there with its length.
    [[nodiscard]] Nanos waitsFrom(const WaitList& before, const WaitList& now) {
        m_allowsGrowth = false;
        return firstDifference(before.stored(), now.stored(), kEndless);
    }

private:
    /// The time of the first difference, or `limit` if that is earlier.
    [[nodiscard]] Nanos firstDifference(const Row& before, const Row& now, Nanos limit) {
        const std::size_t common =
            before.shift().time == now.shift().time ? std::min(before.size(), now.size()) : 0;
        for (std::size_t first = 0; first < common && now.start(first) < limit;
             first += Block::kCapacity) {
            const Block& old = *before.blocks()[first / Block::kCapacity];
            const Block& block = *now.blocks()[first / Block::kCapacity];
            if (&old != &block)
                limit = firstDifference(old, block, now.shift().time, limit);
        }
        for (const Row* row : {&before, &now}) {
            // A slice that has gone may have started before any that is there now.
            const std::size_t unread = std::min(common, now.firstStartingFrom(limit));
            if (unread < row->size())
                limit = std::min(limit, row->start(unread));
        }
        return limit;
    }

    static std::size_t labelCount(const Trace& trace, SourceId source) {
        const LabelId base = trace.sources[source].labelBase;
        const bool hasNext =
            source + 1 < trace.sources.size() && trace.sources[source + 1].labelBase > base;
        return (hasNext ? trace.sources[source + 1].labelBase : trace.labels.size()) - base;
    }

    [[nodiscard]] bool isStillUnfinished(LabelId stored) const {
        return stored < m_sameLabels && m_labels[stored].has(Label::Unfinished);
    }

    Nanos firstDifference(const Block& before, const Block& now, Nanos shift, Nanos limit) {
        const std::size_t count = std::min(before.size(), now.size());
        std::array<Slice, 64> was;
        std::array<Slice, 64> is;
        for (std::size_t first = 0; first < count; first += was.size()) {
            const std::size_t batch = std::min(was.size(), count - first);
            before.unpack(first, std::span(was).first(batch));
            now.unpack(first, std::span(is).first(batch));
            for (std::size_t i = 0; i < batch; ++i) {
                if (was[i] == is[i] && is[i].label < m_sameLabels)
                    continue;
                const Nanos sharedEnd = std::min(was[i].end(), is[i].end()) + shift;
                was[i].duration = is[i].duration;
                if (!m_allowsGrowth || was[i] != is[i] || !isStillUnfinished(is[i].label))
                    return std::min(limit, std::min(was[i].start, is[i].start) + shift);
                // An unfinished slice grows with the trace, which changes nothing before its end.
                m_firstGrowth = std::min(m_firstGrowth, sharedEnd);
                limit = std::min(limit, sharedEnd);
            }
        }
        return limit;
    }

    std::span<const Label> m_labels; // by stored id
    LabelId m_sameLabels = 0;        // the stored ids below this mean what they did
    Nanos m_firstGrowth = kEndless;
    bool m_allowsGrowth = true;
};

void compareLanes(const Trace& earlier, const Trace& later, TraceChanges& changes) {
    if (earlier.states != later.states)
        return;
    const std::vector<std::optional<LaneId>> matches = matchLanes(earlier, later);
    std::map<SourceId, RowComparer> comparers;
    for (LaneId old = 0; old < matches.size(); ++old) {
        const Lane& was = earlier.lanes[old];
        if (!matches[old] || later.lanes[*matches[old]].kind != was.kind)
            continue;
        const Lane& lane = later.lanes[*matches[old]];
        RowComparer& comparer =
            comparers.try_emplace(lane.source, earlier, later, was.source, lane.source)
                .first->second;
        changes.lanes[*matches[old]] = {old, comparer.slicesFrom(was.rows, lane.rows),
                                        comparer.waitsFrom(was.waits, lane.waits)};
    }
}

std::optional<GroupId> earlierGroup(const Trace& earlier, const Group& group,
                                    const TraceChanges& changes) {
    std::optional<GroupId> found;
    std::size_t kept = 0;
    for (const LaneId lane : group.lanes) {
        const std::optional<LaneId> old = changes.lanes[lane].earlier;
        if (!old)
            continue;
        if (found && *found != earlier.lanes[*old].group)
            return {};
        found = earlier.lanes[*old].group;
        ++kept;
    }
    return found && kept == earlier.groups[*found].lanes.size() ? found : std::nullopt;
}

} // namespace

Nanos TraceChanges::waitsFrom() const noexcept {
    Nanos from = keepsLanes ? kEndless : -kTimeLimit;
    for (const OfLane& lane : lanes)
        from = std::min(from, lane.waitsFrom);
    return from;
}

TraceChanges changesBetween(const Trace& earlier, const Trace& later) {
    TraceChanges changes;
    changes.lanes.resize(later.lanes.size());
    compareLanes(earlier, later, changes);
    LaneId inOrder = 0;
    for (LaneId id = 0; id < later.lanes.size(); ++id) {
        const Lane& lane = later.lanes[id];
        TraceChanges::OfLane& change = changes.lanes[id];
        if (change.earlier == inOrder)
            ++inOrder;
        if (!change.earlier) {
            change.slicesFrom = lane.rows.empty() ? kEndless : lane.rows[0].start(0);
            change.waitsFrom = lane.waits.empty() ? kEndless : lane.waits.at(0).start;
        }
    }
    changes.keepsLanes = inOrder == earlier.lanes.size();
    for (const Group& group : later.groups)
        changes.earlierGroups.push_back(earlierGroup(earlier, group, changes));
    return changes;
}

} // namespace stallview
