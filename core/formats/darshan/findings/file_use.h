#pragma once

#include "core/formats/darshan/lanes/slice_ids.h"
#include "core/formats/darshan/records/io_figures.h"

// What a run did with one file, added up over its records. Times are in seconds.
namespace stallview::darshan {

/// The reads or the writes of one file in one layer.
struct Traffic {
    double bytes = 0;
    double calls = 0;
    double collectiveCalls = 0;
    double backwardCalls = 0; ///< that start before the end of the rank's previous one
    double smallCalls = 0;    ///< of 100 KiB or less
    double extent = 0;        ///< one past the highest offset; 0 if that is not recorded
    /// The bytes of each rank's part of the file, counted once. It is too high if the parts are
    /// not recorded, and never too low.
    double distinctBytes = 0;

    [[nodiscard]] double meanSize() const noexcept { return calls > 0 ? bytes / calls : 0; }
    /// True if collective calls do the work. HDF5 adds small independent ones for its metadata.
    [[nodiscard]] bool isCollective() const noexcept;
};

/// One record's time. `rank` counts through all logs of the run, or is kAllRanks.
struct RankUse {
    std::int64_t rank = 0;
    ByTimer seconds{}; ///< of the slowest rank, if the record is shared
    double bytes = 0;
};

/// One rank's DXT trace of a file in one layer.
struct RankTrace {
    const LogRef* log = nullptr;
    const Module* module = nullptr;
    const DxtRecord* record = nullptr;
    std::int64_t rank = 0;

    /// Returns a segment with its start on the trace's clock.
    [[nodiscard]] Segment at(std::size_t index) const noexcept {
        Segment segment = module->segments.at(index);
        segment.start += log->start;
        return segment;
    }
    [[nodiscard]] SliceId sliceOf(std::size_t index) const noexcept {
        return static_cast<SliceId>(log->sliceIdBase + firstSegmentId(*log->log, module->id) +
                                    index);
    }
    /// Calls `visit(segment, index)` for each segment of one direction that touches `range`.
    template <class Visit>
    void forEach(Direction direction, TimeRange range, const Job& job, Visit&& visit) const {
        const IndexRange indexes = record->segmentsOf(direction);
        for (std::size_t i = indexes.first; i < indexes.last; ++i) {
            if (i % 4096 == 0)
                job.checkpoint();
            if (const Segment segment = at(i); segment.range().touches(range))
                visit(segment, i);
        }
    }
};

/// One file in one layer, over all ranks.
struct LayerUse {
    const LogRef* log = nullptr; ///< the first that has a record; null if the layer was not used
    const Module* module = nullptr;
    double ranks = 0;
    ByTimer seconds{};              ///< summed over the ranks
    std::array<Traffic, 2> traffic; ///< by direction
    double opens = 0;
    double stats = 0;
    double seeks = 0;
    double syncs = 0;
    double misalignedCalls = 0;
    double alignment = 0;
    double squaredBytes = 0; ///< the sum over the ranks of the square of each one's bytes
    std::vector<RankUse> users;
    std::vector<RankTrace> traces;

    /// What a shared record says of its extreme ranks.
    struct Extremes {
        std::int64_t slowestRank = 0;
        double slowestBytes = 0;
        std::int64_t fastestRank = 0;
        double fastestSeconds = 0;
    };
    std::optional<Extremes> shared;

    [[nodiscard]] double bytes() const noexcept { return traffic[0].bytes + traffic[1].bytes; }
    [[nodiscard]] double calls() const noexcept { return traffic[0].calls + traffic[1].calls; }
    [[nodiscard]] bool isCollective() const noexcept {
        return traffic[traffic[1].bytes >= traffic[0].bytes ? 1 : 0].isCollective();
    }
    /// Returns the slowest rank's time in the timers, each weighted by its entry in `weights`.
    [[nodiscard]] double slowest(const ByTimer& weights) const noexcept;
    /// Returns how many ranks would move these bytes if those that take part moved equal shares.
    [[nodiscard]] double activeRanks() const noexcept {
        return squaredBytes > 0 ? bytes() * bytes() / squaredBytes : ranks;
    }
    /// True if DXT has about every call that the counters have.
    [[nodiscard]] bool isFullyTraced() const noexcept;
};

inline constexpr ByTimer kAllTimers{1, 1, 1};
inline constexpr ByTimer kDataTimers{1, 1, 0};
[[nodiscard]] constexpr ByTimer only(std::size_t timer, double value = 1) noexcept {
    ByTimer values{};
    values[timer] = value;
    return values;
}
[[nodiscard]] constexpr double weighted(const ByTimer& values, const ByTimer& weights) noexcept {
    return values[0] * weights[0] + values[1] * weights[1] + values[2] * weights[2];
}

/// A stretch of a Lustre file that has one striping.
struct StripeComponent {
    double begin = 0;
    double end = -1; ///< negative for the end of the file
    double stripeSize = 0;
    std::vector<std::int64_t> targets;
};

/// A file that is used through both STDIO and another layer has one of these for each, because
/// the calls of STDIO show up in no other layer.
struct FileUse {
    std::string name;
    std::string_view mount;
    std::string_view fsType;
    LayerUse library; ///< HDF5 or PnetCDF
    LayerUse mpi;
    LayerUse system; ///< POSIX, STDIO, DFS or DAOS
    std::vector<StripeComponent> layout;

    [[nodiscard]] bool isStdio() const noexcept {
        return system.module && system.module->id == ModuleId::Stdio;
    }
    [[nodiscard]] bool isStandardStream() const noexcept { return darshan::isStandardStream(name); }
    [[nodiscard]] bool usesMpiIo() const noexcept { return &chiefLayer() == &mpi; }
    /// True if the layer below MPI-IO has the file's data, which a partial module may not.
    [[nodiscard]] bool hasBothLayers() const noexcept {
        return usesMpiIo() && system.bytes() >= 0.9 * mpi.bytes() && system.bytes() > 0;
    }
    /// The layer whose time the findings are about: MPI-IO where the file goes through it.
    [[nodiscard]] const LayerUse& chiefLayer() const noexcept {
        return mpi.module && (!system.module || sumOf(mpi.seconds) >= sumOf(system.seconds))
                   ? mpi
                   : system;
    }
    /// The layer in which the application waited. A library that recorded less time than the layer
    /// below it has missed calls, so it does not count.
    [[nodiscard]] const LayerUse& highest() const noexcept {
        return sumOf(library.seconds) > sumOf(chiefLayer().seconds) ? library : chiefLayer();
    }
    /// Returns the number of stripes where most of the file's data lies, or 0 if that is unknown.
    [[nodiscard]] double stripeCount() const noexcept;
    /// Opens the file's records in `layer`, by default the main one, on the matching counters.
    [[nodiscard]] Link link(std::string counters, const LayerUse* layer = nullptr) const;
    /// Opens the chart of its offsets against time, or without DXT its records on `counters`.
    [[nodiscard]] Link linkToOffsets(std::string counters) const;
};

} // namespace stallview::darshan
