#pragma once

#include "core/base/job.h"
#include "core/formats/read_options.h"
#include "core/model/trace.h"

#include <map>

namespace stallview {

struct LoadProgress {
    std::string phase;            ///< "Reading run.log", "Indexing"
    std::uint64_t bytesDone = 0;  ///< as stored, so before decompression
    std::uint64_t bytesTotal = 0; ///< 0 when unknown
};

struct LoadRequest {
    /// Files, folders (searched recursively) or "-" for standard input.
    std::vector<std::string> paths;
    ReadOptions options;
    /// Corrections to single files' clocks, by path or by file name.
    std::map<std::string, Nanos> clockOffsets;
    /// Both are called from loader threads, one call at a time, and may be empty.
    std::function<void(const LoadProgress&)> onProgress;
    /// Partial traces of a load that takes long, ever more rarely.
    std::function<void(TracePtr)> onSnapshot;
    /// Hears of each source whose own reading gave a warning, which the merged trace cannot tell.
    /// May be empty.
    std::function<void(const Source&)> onWarnedSource;
};

/// Reads the files into one timeline, finding their format by content. Of several files, those
/// that cannot be read become warnings, and copies of one run are read once. Secrets are masked.
/// Throws ChecksumError if any file is corrupt; Error, naming the file, if none can be read or
/// the formats are unrelated; Cancelled if the job is stopped.
[[nodiscard]] TracePtr loadTrace(const LoadRequest& request, const Job& job = {});

/// Sorts paths into sets that merge, one for each format. A path that cannot be read or
/// recognised joins the first set, where loading reports it. Reads only each file's head. A folder
/// that mixes formats is replaced by its traces, and each SQLite export is a set of its own.
[[nodiscard]] std::vector<std::vector<std::string>>
groupByFormat(const std::vector<std::string>& paths, const Job& job = {});

/// As loadTrace(), then keeps reading what is appended and files that appear in a folder, and
/// passes each new state to `request.onSnapshot`. `onNotice` hears of a file that was truncated
/// or replaced and so is read again. Returns the final trace when standard input ends; otherwise
/// runs until the job is stopped, and throws Cancelled. States are `partial` only until reading
/// has first caught up with the writer.
TracePtr followTrace(const LoadRequest& request, const Job& job,
                     const std::function<void(const std::string&)>& onNotice);

} // namespace stallview
