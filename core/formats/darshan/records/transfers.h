#pragma once

#include "core/formats/darshan/records/log.h"

// Bytes moved over time, from whichever of three kinds of evidence a log has.
namespace stallview::darshan {

struct TransferSource {
    enum class Kind : std::uint8_t {
        Dxt,     ///< each operation
        HeatMap, ///< bytes in each bin of time
        Spans,   ///< each record's bytes, spread evenly from its first call to its last
    };

    Kind kind = Kind::Dxt;
    std::string layer; ///< "POSIX", "MPI-IO"
    const Module* module = nullptr;
    std::uint64_t heatMapId = 0; ///< the record id of this layer's heat map
};

/// The layers that have evidence of that kind, POSIX first.
[[nodiscard]] std::vector<TransferSource> transferSources(const Log& log,
                                                          TransferSource::Kind kind);
/// The best evidence, in only those layers that do not repeat each other's bytes.
[[nodiscard]] std::vector<TransferSource> distinctTransferSources(const Log& log);

/// Equal steps of time from the start of the job.
struct TimeBins {
    Nanos width = 1;
    std::size_t count = 0;
};
/// Covers all of `sources`. Heat maps keep their own bins; the others get `wanted`.
[[nodiscard]] TimeBins binsFor(std::span<const TransferSource> sources, std::size_t wanted,
                               const Job& job);

/// Bytes by rank and time. Where there are too many ranks, neighbours share a row.
struct TransferGrid {
    TimeBins bins;
    std::int64_t ranksPerRow = 1;
    std::size_t rows = 0;
    std::array<std::vector<double>, 2> bytes; ///< by direction, then [row * bins.count + bin]
};
[[nodiscard]] TransferGrid gridOf(std::span<const TransferSource> sources, TimeBins bins,
                                  std::int64_t ranks, std::size_t mostRows, const Job& job);

/// From the first call of a kind ("OPEN", "READ", "WRITE" or "CLOSE") to the end of the last.
class CallSpan {
public:
    CallSpan(const Module& module, std::string_view calls);
    /// From the start of the job. Empty if there was no such call, or its times are unusable.
    [[nodiscard]] std::optional<TimeRange> of(const Record& record) const noexcept;
    /// Old versions record only one end of some spans.
    [[nodiscard]] std::optional<TimeRange> knownPartOf(const Record& record) const noexcept;

private:
    [[nodiscard]] std::optional<Nanos> time(const Record& record, CounterId which) const noexcept;

    const Module* m_module;
    CounterId m_start;
    CounterId m_end;
};

} // namespace stallview::darshan
