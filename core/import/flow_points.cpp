#include "core/import/flow_points.h"

#include "core/base/sorting.h"

#include <bit>
#include <span>
#include <tuple>
#include <unordered_set>

namespace stallview {
namespace {

bool flowsBefore(const FlowPoint& a, const FlowPoint& b) {
    return std::tie(a.key, a.time, a.kind) < std::tie(b.key, b.time, b.kind);
}

} // namespace

void FlowPoints::add(const std::vector<FlowPoint>& points) {
    Piece piece{points, -kTimeLimit};
    for (const FlowPoint& point : points)
        piece.latest = std::max(piece.latest, point.time);
    m_pieces.push_back(std::make_shared<const Piece>(std::move(piece)));
}

void FlowPoints::dropLonePoints() {
    constexpr std::size_t kCellsForEach = 8;
    std::size_t count = 0;
    for (const auto& piece : m_pieces)
        count += piece->points.size();
    // Keys that share a cell by chance are kept, which does no harm.
    const int bits = static_cast<int>(std::bit_width(kCellsForEach * count | 1));
    // A cell's two bits say that a key was seen there, and seen again.
    std::vector<bool> cells(std::size_t{2} << bits);
    const auto cellOf = [bits](const FlowPoint& point) {
        return 2 * (point.key * 0x9E3779B97F4A7C15U >> (64 - bits));
    };
    for (const auto& piece : m_pieces) {
        for (const FlowPoint& point : piece->points)
            cells[cellOf(point) + (cells[cellOf(point)] ? 1 : 0)] = true;
    }
    const auto mayFlow = [&](const FlowPoint& point) -> bool { return cells[cellOf(point) + 1]; };
    for (auto& piece : m_pieces) {
        const std::vector<FlowPoint>& all = piece->points;
        const auto kept = static_cast<std::size_t>(std::count_if(all.begin(), all.end(), mayFlow));
        if (kept > all.size() * 7 / 8)
            continue;
        Piece smaller{{}, piece->latest};
        smaller.points.reserve(kept);
        std::copy_if(all.begin(), all.end(), std::back_inserter(smaller.points), mayFlow);
        piece = std::make_shared<const Piece>(std::move(smaller));
    }
}

std::vector<FlowPoint> FlowPoints::sorted(Nanos from, const Filter& filter, const Job& job) const {
    const auto forEachPoint = [&](const auto& visit) {
        for (const auto& piece : m_pieces) {
            if (piece->latest < from)
                continue;
            job.checkpoint();
            for (const FlowPoint& point : piece->points) {
                if (point.time >= from)
                    visit(point);
            }
        }
    };
    std::unordered_set<std::uint64_t> wanted;
    std::size_t count = 0;
    forEachPoint([&](const FlowPoint& point) {
        if (!filter)
            ++count;
        else if (filter(point))
            wanted.insert(point.key);
    });
    std::vector<FlowPoint> points;
    points.reserve(count);
    forEachPoint([&](const FlowPoint& point) {
        if (!filter || wanted.contains(point.key))
            points.push_back(point);
    });
    sortRecords(points, job, flowsBefore);
    return points;
}

void SourceIndex::leadWithSources(std::vector<FlowPoint>& recent, const FlowPoints& all, Nanos from,
                                  const Job& job) {
    std::vector<FlowPoint> sources;
    Checkpoints checkpoints(job);
    for (std::size_t i = 0; i < recent.size(); ++i) {
        checkpoints.step();
        const bool isFirst = i == 0 || recent[i - 1].key != recent[i].key;
        if (!isFirst || recent[i].kind == Event::Kind::FlowStart)
            continue;
        catchUp(all, job);
        if (const FlowPoint* source = lastSource(recent[i].key, from))
            sources.push_back(*source);
    }
    const auto firstSource = recent.insert(recent.end(), sources.begin(), sources.end());
    std::inplace_merge(recent.begin(), firstSource, recent.end(), flowsBefore);
}

void SourceIndex::catchUp(const FlowPoints& all, const Job& job) {
    if (m_indexedPieces == all.m_pieces.size())
        return;
    std::size_t first = m_entries.size();
    for (; m_indexedPieces < all.m_pieces.size(); ++m_indexedPieces) {
        for (const FlowPoint& point : all.m_pieces[m_indexedPieces]->points) {
            if (point.isSource())
                m_entries.push_back({point.key, &point});
        }
    }
    // Joining runs of like length keeps them few, and moves each entry only a few times.
    while (!m_runEnds.empty()) {
        const std::size_t previous = m_runEnds.size() > 1 ? m_runEnds[m_runEnds.size() - 2] : 0;
        if (first - previous > 2 * (m_entries.size() - first))
            break;
        first = previous;
        m_runEnds.pop_back();
    }
    std::span<Entry> run = std::span(m_entries).subspan(first);
    sortRecords(run, job, [](Entry a, Entry b) {
        return a.key != b.key ? a.key < b.key : flowsBefore(*a.point, *b.point);
    });
    m_runEnds.push_back(m_entries.size());
}

const FlowPoint* SourceIndex::lastSource(std::uint64_t key, Nanos before) const {
    const FlowPoint* last = nullptr;
    const Entry* first = m_entries.data();
    for (const std::size_t end : m_runEnds) {
        const Entry* after = std::partition_point(first, m_entries.data() + end, [&](Entry entry) {
            return entry.key != key ? entry.key < key : entry.point->time < before;
        });
        if (after != first && after[-1].key == key &&
            (last == nullptr || !flowsBefore(*after[-1].point, *last)))
            last = after[-1].point;
        first = m_entries.data() + end;
    }
    return last;
}

} // namespace stallview
