#include "core/formats/darshan/binary/binary_records.h"

namespace stallview::darshan {
namespace {

constexpr std::uint64_t kMostSegments = UINT32_MAX;

/// The DXT records of part of a region, with positions and hosts of its own.
struct DxtPiece {
    std::vector<DxtRecord> records;
    SegmentStore segments;
    StringTable hosts;
    std::uint64_t invalid = 0;
};

DxtPiece readDxtPiece(const StoredRegion& region, const Module& module, const Job& job) {
    const bool hasThreads = hasThreadIds(module.id, module.version);
    const bool hasOffsets = module.id != ModuleId::DxtMpiIo || module.version > 1;
    RegionReader in(region, job);
    DxtPiece piece;
    const auto readSegments = [&](std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            const auto words = in.words<4>();
            const std::int64_t thread = hasThreads ? in.i64() : 0;
            const auto start = toNanos(std::bit_cast<double>(words[2]));
            const auto end = toNanos(std::bit_cast<double>(words[3]));
            if (start && end)
                piece.segments.append(
                    {hasOffsets ? static_cast<std::int64_t>(words[0]) : kNotRecorded,
                     static_cast<std::int64_t>(words[1]), *start, *end - *start, thread});
            else
                ++piece.invalid;
        }
        return piece.segments.size();
    };
    while (!in.atEnd()) {
        DxtRecord record{{in.u64(), in.i64()}};
        in.i64(); // whether all ranks share the file
        record.host = piece.hosts.intern(in.text(kHostNameBytes));
        const std::size_t writes = in.count("writes", kMostSegments);
        const std::size_t reads = in.count("reads", kMostSegments);
        record.firstWrite = piece.segments.size();
        record.firstRead = readSegments(writes);
        record.end = readSegments(reads);
        piece.records.push_back(record);
    }
    piece.segments.seal();
    return piece;
}

std::vector<DxtPiece> readDxtPieces(const StoredRegion& region, std::size_t pieceBytes,
                                    const Module& module, const Job& job) {
    const std::vector<StoredRegion> parts = splitAtStreams(region, pieceBytes, job);
    std::vector<DxtPiece> pieces(parts.size());
    try {
        parallelFor(job, parts.size(),
                    [&](std::size_t i) { pieces[i] = readDxtPiece(parts[i], module, job); });
    } catch (const Damage&) {
        if (parts.size() == 1)
            throw;
        // A cut may have been a wrong guess, or may lie inside a record.
        pieces.clear();
        pieces.push_back(readDxtPiece(region, module, job));
    }
    return pieces;
}

} // namespace

void readDxtRecords(const StoredRegion& region, std::size_t pieceBytes, Module& module, Log& log,
                    Diagnostics& diagnostics, const Job& job) {
    for (DxtPiece& piece : readDxtPieces(region, pieceBytes, module, job)) {
        const std::size_t before = module.segments.size();
        for (const DxtRecord& record : piece.records)
            module.traced.push_back(
                {static_cast<const RecordKey&>(record), log.intern(piece.hosts[record.host]),
                 before + record.firstWrite, before + record.firstRead, before + record.end});
        module.segments.join(std::move(piece.segments));
        if (piece.invalid > 0)
            diagnostics.warn(
                {"impossible_segments", "DXT segments with impossible times were skipped"}, {},
                piece.invalid);
    }
}

} // namespace stallview::darshan
