#pragma once

#include "core/model/trace.h"

namespace stallview {

/// Returns how many ranks the job has by the file's own word, or 0 if it does not say.
[[nodiscard]] std::int64_t worldSizeOf(const Source& source);

/// Whether a file of the run ends in the middle of a record.
[[nodiscard]] bool hasCutFile(const Trace& run);

/// Tells the runs among event files, which carry no job id. Returns a number for each source.
///
/// - Files that name their rank or host are one run, unless a rank is there twice. Their clocks
///   may differ by any amount.
/// - The profiling windows of one process, in one folder, are one run.
/// - The files of a producer that writes a run in parts are one run.
/// - Files that each hold a whole session are one run only if they overlap in time, and are of
///   different ranks or communicate.
/// - A file without events belongs to its folder's run if there is only one. Profilers leave such
///   files for the helper processes of a job.
/// - Other files are one run if they are of different processes and overlap in time.
[[nodiscard]] std::vector<std::uint32_t> runsOfEventFiles(const Trace& trace);

} // namespace stallview
