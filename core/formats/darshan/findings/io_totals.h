#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

namespace stallview::darshan {

/// What all ranks did with one file in one layer.
struct IoTotal {
    std::string layer; ///< "HDF5", "PnetCDF", "MPI-IO", "POSIX", "STDIO", "DFS" or "DAOS"
    std::string file;
    /// The file with `*` for the numbers in its name, which matches across runs of other sizes.
    std::string pattern;
    bool isHighest = false; ///< the layers repeat each other, and only these entries add up
    Nanos readTime = 0;     ///< each time is a sum over the ranks
    Nanos writeTime = 0;
    Nanos metadataTime = 0;
    std::int64_t bytesRead = 0;
    std::int64_t bytesWritten = 0;
    std::int64_t reads = 0;
    std::int64_t writes = 0;
    std::int64_t opens = 0;
    std::int64_t stats = 0;
};

/// Returns the totals of one run within `range`, by file and from the highest layer down. It is
/// empty for a trace of another format.
[[nodiscard]] std::vector<IoTotal> ioTotalsOf(const Trace& run, TimeRange range, const Job& job);

} // namespace stallview::darshan
