#include "core/analysis/peaks.h"

#include <queue>

namespace stallview {
namespace {

/// The next start or end of a segment in one band.
struct BandEdge {
    Nanos time = 0;
    const Row* band = nullptr;
    std::size_t index = 0;
    bool isEnd = false;

    friend bool operator>(const BandEdge& a, const BandEdge& b) { return a.time > b.time; }
};

} // namespace

std::vector<float> peakActivity(const Trace& trace, const Activity& activity, const PixelGrid& grid,
                                const Job& job) {
    const TimeRange range = grid.range();
    std::priority_queue<BandEdge, std::vector<BandEdge>, std::greater<>> edges;
    const auto awaitStart = [&](const Row& band, std::size_t index) {
        if (index < band.size() && band.start(index) < range.end)
            edges.push({band.start(index), &band, index});
    };
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (const Row& band : activity.lanes[lane].bands) {
            if (trace.lanes[lane].kind != LaneKind::Outline)
                awaitStart(band, band.firstEndingAfter(range.begin));
        }
    }
    const auto columnAt = [&grid](Nanos time) {
        return std::min(grid.width() - 1, static_cast<int>(grid.clampedX(time)));
    };
    std::vector<float> peaks(grid.width());
    int running = 0;
    Nanos since = range.begin;
    for (std::size_t step = 0; !edges.empty() && since < range.end; ++step) {
        if (step % 16384 == 0)
            job.checkpoint();
        const BandEdge edge = edges.top();
        edges.pop();
        if (edge.time > since) {
            for (int x = columnAt(since), last = columnAt(edge.time - 1); x <= last; ++x)
                peaks[x] = std::max(peaks[x], static_cast<float>(running));
            since = edge.time;
        }
        running += edge.isEnd ? -1 : 1;
        if (edge.isEnd)
            awaitStart(*edge.band, edge.index + 1);
        else
            edges.push({edge.band->end(edge.index), edge.band, edge.index, true});
    }
    return peaks;
}

} // namespace stallview
