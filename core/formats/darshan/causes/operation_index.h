#pragma once

#include "core/formats/darshan/causes/concurrency_index.h"
#include "core/formats/darshan/lanes/slice_ids.h"

#include <deque>

namespace stallview::darshan {

/// How many of a file's MPI-IO calls in one direction were collective, by its counters.
enum class Collectives : std::uint8_t { None, SomeOrUnknown, All };

/// A file that several ranks used, in one layer. POSIX files join across merged logs by name.
struct SharedFile {
    struct User {
        const LogRef* log = nullptr;
        const Module* module = nullptr;
        const DxtRecord* record = nullptr;
    };

    std::vector<User> users;
    std::array<ConcurrencyIndex, 2> concurrency; ///< by direction, on the trace's clock
    std::array<Collectives, 2> collectives{};

    /// Of all but one operation, which covers `range`.
    [[nodiscard]] ConcurrencyIndex::Load othersIn(TimeRange range) const noexcept;
};

/// How long operations of one layer, file system, direction and size take.
struct UsualDuration {
    std::size_t count = 0;
    Nanos median = 0;
    Nanos quick = 0;                  ///< one in ten takes less
    std::optional<Nanos> medianAlone; ///< with no other rank on the file; empty if too rare
};

/// What explaining a traced operation needs to know about all the others. Immutable.
class OperationIndex {
public:
    /// The trace must outlive the index.
    OperationIndex(const Trace& trace, const Job& job);
    OperationIndex(const OperationIndex&) = delete;
    OperationIndex& operator=(const OperationIndex&) = delete;

    /// Null if the source has no log.
    [[nodiscard]] const LogRef* logOf(SourceId source) const noexcept;
    /// Null for a file that one rank has to itself.
    [[nodiscard]] const SharedFile* sharedFile(const DxtRecord& record) const noexcept;
    [[nodiscard]] UsualDuration usualDuration(const SegmentPlace& operation) const;

private:
    using SizeClasses = std::map<std::size_t, UsualDuration>;

    void findSharedFiles();
    void indexConcurrency(const Job& job);
    void measureDurations(const LogRef& log, const Module& module, const Job& job);

    std::vector<LogRef> m_logs;
    std::deque<SharedFile> m_files;
    std::unordered_map<const DxtRecord*, const SharedFile*> m_fileOfRecord;
    std::map<std::pair<const Module*, StringId>, SizeClasses> m_durations; // by mount
};

} // namespace stallview::darshan
