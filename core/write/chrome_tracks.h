#pragma once

#include "core/model/trace.h"

#include <queue>

// In Chrome Trace JSON the slices of a thread must nest: Perfetto drops or misplaces one that
// does not. So a lane whose slices overlap is written as several threads, called tracks here.
namespace stallview {

/// Gives a trace's slices in order of start, a parent before its children.
class SlicesByStart {
public:
    explicit SlicesByStart(const Trace& trace);
    [[nodiscard]] std::optional<SliceRef> next();

private:
    struct Head {
        Nanos start = 0;
        SliceRef ref;
        bool operator<(const Head& other) const noexcept;
    };

    const Trace* m_trace;
    std::priority_queue<Head> m_heads;
};

/// Spreads one lane's slices over tracks in which they nest. A slice stays with its parent unless
/// a sibling is in its way, and otherwise takes the first track that is free.
class TrackAssigner {
public:
    /// Takes each slice of the lane, in the order of SlicesByStart. Tracks count from 0.
    std::uint32_t place(TimeRange slice, std::uint32_t row, Nesting nesting);

private:
    /// The last slice of a row.
    struct Placed {
        Nanos end = INT64_MIN;
        Nanos childrenEnd = INT64_MIN; // of those on its track
        std::uint32_t track = 0;
    };
    template <class T>
    using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

    std::uint32_t takeFreeTrack(TimeRange slice);

    std::vector<Placed> m_rows;
    LeastFirst<std::pair<Nanos, std::uint32_t>> m_busyUntil;
    LeastFirst<std::uint32_t> m_free;
};

} // namespace stallview
