#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/formats/darshan/findings/mpi_time.h"

namespace stallview::darshan {

/// Splits the ranks' time into `read`, `write` and `metadata` by file, `mpi` by function,
/// `not_running` for processes that start late or end early, `waiting` for the I/O of slower
/// ranks, and `other`. `ioSeconds` is the wall time of the I/O.
[[nodiscard]] Budget budgetOf(const RunIo& run, const std::vector<MpiCall>& mpi, double ioSeconds);

/// Files whose names differ only in their numbers.
struct FileFamily {
    std::string name; ///< the file's own if there is one, else a pattern
    const FileUse* slowest = nullptr;
    double seconds = 0; ///< summed over the ranks
    double bytes = 0;
};
/// Returns the families by their time in one timer of the highest layer, most first.
[[nodiscard]] std::vector<FileFamily> familiesByTime(const RunIo& run, Timer timer);

} // namespace stallview::darshan
