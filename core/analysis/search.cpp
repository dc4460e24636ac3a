#include "core/analysis/search.h"

#include "core/base/pattern.h"

#include <atomic>
#include <bit>
#include <numeric>
#include <tuple>
#include <unordered_map>

namespace stallview {
namespace {

/// A flag for each reference that one source uses. Most count up from 1, but any value is allowed.
struct ArgumentFlags {
    std::vector<std::uint8_t> low; ///< by reference
    std::unordered_map<ArgumentRef, std::uint8_t> high;

    [[nodiscard]] bool has(ArgumentRef ref) const {
        return (ref < low.size() ? low[ref] : high.at(ref)) != 0;
    }
};

using ArgumentMatches = std::vector<ArgumentFlags>; // by source

/// Calls `work(first, last)` for pieces of 0..count, on all threads.
void inPieces(const Job& job, std::size_t count,
              const std::function<void(std::size_t, std::size_t)>& work) {
    constexpr std::size_t kPiece = 1 << 14;
    parallelFor(job, (count + kPiece - 1) / kPiece, [&](std::size_t piece) {
        work(piece * kPiece, std::min(count, (piece + 1) * kPiece));
    });
}

ArgumentMatches usedArguments(const Trace& trace, const Job& job) {
    std::vector<std::size_t> lowLimits(trace.sources.size(), 1);
    for (const Lane& lane : trace.lanes)
        lowLimits[lane.source] += 2 * lane.sliceCount() + lane.instants.size();
    ArgumentMatches used(trace.sources.size());
    for (SourceId source = 0; source < used.size(); ++source)
        used[source].low.resize(lowLimits[source]);
    for (const Lane& lane : trace.lanes) {
        ArgumentFlags& flags = used[lane.source];
        const auto markUsed = [&](const Slice& slice, std::size_t) {
            for (const ArgumentRef ref : {slice.arguments, slice.endArguments})
                (ref < flags.low.size() ? flags.low[ref] : flags.high[ref]) = ref != 0;
        };
        for (const Row& row : lane.rows) {
            job.checkpoint();
            row.forEach(markUsed);
        }
        lane.instants.forEach(markUsed);
    }
    return used;
}

/// Reads each argument once and in the order of the file, which is how they are compressed.
ArgumentMatches matchArguments(const Trace& trace, const Pattern& pattern, const Job& job) {
    ArgumentMatches matches = usedArguments(trace, job);
    for (SourceId source = 0; source < matches.size(); ++source) {
        const auto& store = trace.sources[source].arguments;
        ArgumentFlags& flags = matches[source];
        std::vector<ArgumentRef> high;
        high.reserve(flags.high.size());
        for (const auto& entry : flags.high)
            high.push_back(entry.first);
        std::sort(high.begin(), high.end());
        const std::size_t lowCount = flags.low.size();
        inPieces(job, lowCount + high.size(), [&](std::size_t first, std::size_t last) {
            const std::unique_ptr<ArgumentReader> reader = store ? store->reader() : nullptr;
            for (std::size_t i = first; i < last; ++i) {
                const auto ref = i < lowCount ? static_cast<ArgumentRef>(i) : high[i - lowCount];
                std::uint8_t& flag = i < lowCount ? flags.low[ref] : flags.high.at(ref);
                flag = flag != 0 && reader && pattern.foundIn(reader->json(ref));
            }
        });
    }
    return matches;
}

bool meetsConditions(const Trace& trace, const SearchQuery& query, const Slice& slice) {
    const TimeRange range = query.within.value_or(TimeRange::all());
    return !trace.isUnfinished(slice.label) && countsIn(range, slice.range()) &&
           (!query.durations || query.durations->contains(range.overlap(slice.range())));
}

std::vector<std::uint64_t> scanRow(const Trace& trace, const Row& row, const SearchQuery& query,
                                   const std::vector<std::uint8_t>& labels,
                                   const ArgumentFlags* arguments, const Job& job) {
    std::vector<std::uint64_t> bits((row.size() + 63) / 64);
    if (arguments != nullptr || query.within || query.durations) {
        row.forEach(row.touching(query.within.value_or(TimeRange::all())), [&](const Slice& slice,
                                                                               std::size_t index) {
            const bool matches = labels[slice.label] != 0 ||
                                 (arguments != nullptr && (arguments->has(slice.arguments) ||
                                                           arguments->has(slice.endArguments)));
            if (matches &&
                (!(query.within || query.durations) || meetsConditions(trace, query, slice)))
                bits[index / 64] |= 1ULL << index % 64;
        });
        return bits;
    }
    const std::uint8_t* wanted = labels.data() + row.shift().label;
    std::uint64_t* word = bits.data();
    for (const auto& block : row.blocks()) {
        job.checkpoint();
        const PackedColumn column = block->column(Block::LabelOf);
        for (std::size_t first = 0; first < block->size(); first += 64, ++word) {
            std::uint64_t found = 0;
            for (std::size_t i = std::min<std::size_t>(64, block->size() - first); i-- > 0;)
                found = found << 1 | wanted[column[first + i]];
            *word = found;
        }
    }
    return bits;
}

} // namespace

std::optional<std::size_t> SearchHits::OfRow::from(std::size_t index) const noexcept {
    std::uint64_t mask = ~0ULL << index % 64;
    for (std::size_t word = index / 64; word < m_bits.size(); ++word, mask = ~0ULL) {
        if (const std::uint64_t bits = m_bits[word] & mask)
            return word * 64 + std::countr_zero(bits);
    }
    return {};
}

std::optional<std::size_t> SearchHits::OfRow::before(std::size_t index) const noexcept {
    index = std::min(index, m_bits.size() * 64);
    if (index-- == 0)
        return {};
    std::uint64_t mask = ~0ULL >> (63 - index % 64);
    for (std::size_t word = index / 64 + 1; word-- > 0; mask = ~0ULL) {
        if (const std::uint64_t bits = m_bits[word] & mask)
            return word * 64 + 63 - std::countl_zero(bits);
    }
    return {};
}

std::size_t SearchHits::OfRow::countBefore(std::size_t index) const noexcept {
    std::size_t count = 0;
    for (std::size_t word = 0; word < m_bits.size() && word * 64 < index; ++word)
        count += std::popcount(index - word * 64 >= 64 ? m_bits[word]
                                                       : m_bits[word] & ~(~0ULL << index % 64));
    return count;
}

SearchHits::SearchHits(TracePtr trace, const SearchQuery& query, const Job& job)
    : m_trace(std::move(trace)), m_labels(m_trace->labels.size()), m_overview(kOverviewCells) {
    const bool whole = query.match == SearchQuery::Match::WholeName;
    const Pattern pattern(whole ? "" : query.text,
                          query.match == SearchQuery::Match::Regex ? Pattern::Syntax::Regex
                                                                   : Pattern::Syntax::Plain,
                          Pattern::Case::Ignore);
    inPieces(job, m_labels.size(), [&](std::size_t first, std::size_t last) {
        for (auto label = static_cast<LabelId>(first); label < last; ++label)
            m_labels[label] =
                whole ? m_trace->name(label) == query.text : pattern.foundIn(m_trace->name(label));
    });
    const ArgumentMatches arguments =
        query.inArguments && !whole ? matchArguments(*m_trace, pattern, job) : ArgumentMatches{};

    std::vector<LaneId> lanes = query.lanes;
    if (lanes.empty()) {
        lanes.resize(m_trace->lanes.size());
        std::iota(lanes.begin(), lanes.end(), 0);
    }
    std::sort(lanes.begin(), lanes.end());
    for (const LaneId lane : lanes) {
        const Lane& searched = m_trace->lanes[lane];
        const bool withInstants = !searched.instants.empty() && !query.within && !query.durations;
        for (std::uint32_t row = 0; row < searched.rows.size() + (withInstants ? 1 : 0); ++row) {
            OfRow& hits = m_rows.emplace_back();
            hits.m_lane = lane;
            hits.m_row = row < searched.rows.size() ? row : kInstantRow;
        }
    }

    const TimeRange extent = m_trace->extent();
    const double cellsPerNano = kOverviewCells / static_cast<double>(extent.length() + 1);
    std::atomic<std::size_t> count = 0;
    parallelFor(job, m_rows.size(), [&](std::size_t number) {
        OfRow& hits = m_rows[number];
        const Row& row = rowOf(hits);
        hits.m_bits = scanRow(
            *m_trace, row, query, m_labels,
            arguments.empty() ? nullptr : &arguments[m_trace->lanes[hits.m_lane].source], job);
        count += hits.countBefore(row.size());
        for (auto index = hits.from(0); index;) {
            const Nanos start = std::clamp(row.start(*index), extent.begin, extent.end);
            const auto cell =
                static_cast<std::size_t>(static_cast<double>(start - extent.begin) * cellsPerNano);
            std::atomic_ref(m_overview[std::min(cell, kOverviewCells - 1)])
                .store(1, std::memory_order_relaxed);
            // The rest of this cell's hits add nothing.
            const Nanos nextCell =
                extent.begin + static_cast<Nanos>(static_cast<double>(cell + 1) / cellsPerNano);
            const bool dense = *index + 64 < row.size() && row.start(*index + 64) < nextCell;
            index = hits.from(dense ? row.firstStartingFrom(nextCell) : *index + 1);
        }
    });
    m_count = count;
    std::erase_if(m_rows, [](const OfRow& hits) { return !hits.from(0); });
}

const Row& SearchHits::rowOf(const OfRow& hits) const noexcept {
    return rowOrInstants(*m_trace, {hits.m_lane, hits.m_row, 0});
}

const SearchHits::OfRow* SearchHits::ofRow(LaneId lane, std::uint32_t row) const noexcept {
    const auto found = std::partition_point(m_rows.begin(), m_rows.end(), [&](const OfRow& hits) {
        return std::tie(hits.m_lane, hits.m_row) < std::tie(lane, row);
    });
    return found != m_rows.end() && found->m_lane == lane && found->m_row == row ? &*found
                                                                                 : nullptr;
}

std::size_t SearchHits::placeOf(const OfRow& hits, SliceRef ref) const noexcept {
    if (hits.m_lane == ref.lane && hits.m_row == ref.row)
        return ref.index;
    const bool winsTies = std::tie(hits.m_lane, hits.m_row) < std::tie(ref.lane, ref.row);
    return rowOf(hits).firstStartingFrom(rowOrInstants(*m_trace, ref).start(ref.index) +
                                         (winsTies ? 1 : 0));
}

std::optional<SliceRef>
SearchHits::nearest(bool forward, const std::function<std::size_t(const OfRow&)>& place) const {
    for (const bool wrapped : {false, true}) {
        std::optional<SliceRef> best;
        Nanos bestStart = 0;
        for (const OfRow& hits : m_rows) {
            const std::size_t from = !wrapped ? place(hits) : forward ? 0 : SIZE_MAX;
            const std::optional<std::size_t> index = forward ? hits.from(from) : hits.before(from);
            if (!index)
                continue;
            const Nanos start = rowOf(hits).start(*index);
            if (!best || (forward ? start < bestStart : start >= bestStart)) {
                best = SliceRef{hits.m_lane, hits.m_row, static_cast<std::uint32_t>(*index)};
                bestStart = start;
            }
        }
        if (best)
            return best;
    }
    return {};
}

std::optional<SliceRef> SearchHits::firstFrom(Nanos time) const {
    return nearest(true, [&](const OfRow& hits) { return rowOf(hits).firstStartingFrom(time); });
}

std::optional<SliceRef> SearchHits::step(SliceRef from, bool forward) const {
    return nearest(forward, [&](const OfRow& hits) {
        const bool ownRow = hits.m_lane == from.lane && hits.m_row == from.row;
        return placeOf(hits, from) + (forward && ownRow ? 1 : 0);
    });
}

std::optional<std::size_t> SearchHits::numberOf(SliceRef ref) const {
    const OfRow* own = ofRow(ref.lane, ref.row);
    if (own == nullptr || !own->contains(ref.index))
        return {};
    std::size_t number = 1;
    for (const OfRow& hits : m_rows)
        number += hits.countBefore(placeOf(hits, ref));
    return number;
}

} // namespace stallview
