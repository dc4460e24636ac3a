#pragma once

#include "core/base/job.h"
#include "core/import/event_batch.h"

#include <functional>

namespace stallview {

struct FlowPoint {
    Nanos time = 0;
    std::uint64_t key = 0;
    TrackId track = 0;
    LabelId label = 0;
    SliceId slice = 0; ///< set if the point came on a slice
    Event::Kind kind = Event::Kind::FlowStart;

    /// Whether it decides where the next point of its key comes from. A finish does not, so several
    /// of them fan out from one start.
    [[nodiscard]] bool isSource() const noexcept {
        return kind == Event::Kind::FlowStart || kind == Event::Kind::FlowStep ||
               kind == Event::Kind::FlowLast;
    }
};

/// A file's flow points, in the order of the file. Copying shares them.
class FlowPoints {
public:
    using Filter = std::function<bool(const FlowPoint&)>;

    /// `points` is not empty.
    void add(const std::vector<FlowPoint>& points);
    [[nodiscard]] bool empty() const noexcept { return m_pieces.empty(); }
    /// Frees most of the points that are alone with their key, and so are on no flow. rocprofv3
    /// writes one for every call. Call it once no more will be added.
    void dropLonePoints();

    /// The points from `from` on, ordered by key and then by time. With a filter, only of the keys
    /// that have such a point that it accepts.
    [[nodiscard]] std::vector<FlowPoint> sorted(Nanos from, const Filter& filter,
                                                const Job& job) const;

private:
    friend class SourceIndex;
    struct Piece {
        std::vector<FlowPoint> points;
        Nanos latest = 0;
    };

    std::vector<std::shared_ptr<const Piece>> m_pieces;
};

/// Finds where flows left off, for a growing file whose earlier points are not to be read again.
class SourceIndex {
public:
    /// Puts before each key of `recent` its last source before `from`. `recent` came from
    /// `all.sorted(from, ...)`, and `all` is the same, or has grown, from call to call.
    void leadWithSources(std::vector<FlowPoint>& recent, const FlowPoints& all, Nanos from,
                         const Job& job);

private:
    struct Entry {
        std::uint64_t key = 0;
        const FlowPoint* point = nullptr;
    };

    void catchUp(const FlowPoints& all, const Job& job);
    [[nodiscard]] const FlowPoint* lastSource(std::uint64_t key, Nanos before) const;

    std::vector<Entry> m_entries; // sorted runs, each under half as long as the one before
    std::vector<std::size_t> m_runEnds;
    std::size_t m_indexedPieces = 0;
};

} // namespace stallview
