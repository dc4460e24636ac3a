#include "core/model/trace.h"

#include <tuple>

namespace stallview {

Totals& Totals::operator+=(const Totals& other) noexcept {
    slices += other.slices;
    unfinished += other.unfinished;
    instants += other.instants;
    counterPoints += other.counterPoints;
    duration = saturatingAdd(duration, other.duration);
    if (other.extent)
        include(*other.extent);
    return *this;
}

std::optional<SliceRef> Trace::parent(SliceRef ref) const noexcept {
    const Nesting nesting = row(ref).nesting(ref.index);
    if (nesting.depth == 0)
        return {};
    const Row& above = lanes[ref.lane].rows[nesting.parentRow];
    const std::size_t after = above.firstStartingFrom(row(ref).start(ref.index) + 1);
    return SliceRef{ref.lane, nesting.parentRow, static_cast<std::uint32_t>(after - 1)};
}

std::optional<SliceRef> Trace::findSlice(SliceId id) const noexcept {
    for (LaneId lane = 0; lane < lanes.size(); ++lane) {
        if (const std::optional<SliceRef> found = findSlice(id, lane))
            return found;
    }
    return {};
}

std::optional<SliceRef> Trace::findSlice(SliceId id, LaneId lane) const noexcept {
    for (std::uint32_t number = 0; number < lanes[lane].rows.size(); ++number) {
        const Row& candidate = lanes[lane].rows[number];
        if (id <= candidate.shift().id)
            continue;
        const SliceId stored = id - candidate.shift().id;
        std::uint32_t first = 0;
        for (const auto& block : candidate.blocks()) {
            if (block->mayHold(stored)) {
                const PackedColumn ids = block->column(Block::Id);
                for (std::uint32_t i = 0; i < block->size(); ++i) {
                    if (ids[i] == stored)
                        return SliceRef{lane, number, first + i};
                }
            }
            first += Block::kCapacity;
        }
    }
    return {};
}

std::string Trace::lanePath(LaneId lane) const {
    const std::string& group = groups[lanes[lane].group].name;
    return group.empty() ? lanes[lane].name : group + " / " + lanes[lane].name;
}

std::vector<Flow> Trace::findFlows() const {
    std::vector<Flow> all;
    for (const Source& source : sources) {
        if (!source.flows)
            continue;
        for (const Flow& flow : source.flows())
            all.push_back({flow.from + source.sliceIdBase, flow.to + source.sliceIdBase,
                           flow.label + source.labelBase});
    }
    std::sort(all.begin(), all.end(), [](Flow a, Flow b) {
        return std::tie(a.from, a.to, a.label) < std::tie(b.from, b.to, b.label);
    });
    return all;
}

} // namespace stallview
