#pragma once

#include "core/formats/darshan/records/log.h"

// A slice's id says where in the log it comes from, and is also its ArgumentRef. A log's slices
// are either all segments or all spans.
namespace stallview::darshan {

/// MPI-IO comes first, so that it encloses a POSIX call with the same start and end.
[[nodiscard]] inline SliceId firstSegmentId(const Log& log, ModuleId id) noexcept {
    const std::size_t before =
        id == ModuleId::DxtPosix ? log.module(ModuleId::DxtMpiIo).segments.size() : 0;
    return static_cast<SliceId>(before + 1);
}

struct SegmentPlace {
    const Module* module = nullptr;
    const DxtRecord* record = nullptr;
    Direction direction = Direction::Read;
    Segment segment;
};
[[nodiscard]] std::optional<SegmentPlace> findSegment(const Log& log, SliceId id) noexcept;

enum class SpanKind : std::uint8_t { InUse, Open, Read, Write, Close };
inline constexpr std::size_t kSpansPerRecord = 5;

/// The number of ids that the records before this module's take up.
[[nodiscard]] std::size_t spanIdsBefore(const Log& log, std::size_t moduleIndex) noexcept;

struct SpanPlace {
    const Module* module = nullptr;
    const Record* record = nullptr;
    SpanKind kind = SpanKind::InUse;
};
[[nodiscard]] std::optional<SpanPlace> findSpan(const Log& log, SliceId id) noexcept;

[[nodiscard]] std::shared_ptr<const ArgumentSource> argumentsOf(std::shared_ptr<const Log> log);

} // namespace stallview::darshan
