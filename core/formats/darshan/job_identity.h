#pragma once

#include "core/formats/darshan/records/log.h"

// Tells which logs belong to one job, and which are the same log in two forms.
namespace stallview::darshan {

/// Returns what the logs of one job's processes have in common. It is empty for the log of an MPI
/// program, which is a run by itself even if its batch job ran others.
[[nodiscard]] std::string jobKey(const JobInfo& job);

/// See Format::identityOf(). It is equal only for forms of a log that hold the same, so that
/// withoutCopiedLogs() gets to choose among the others.
[[nodiscard]] std::string identityOfLog(const Log& log);

/// See Format::runOfSources().
[[nodiscard]] std::vector<std::uint32_t> runOfLogs(const Trace& trace);

/// Keeps the fullest form of each log, with a note for each that is left out. The texts of a log's
/// counters and of its trace become one log.
[[nodiscard]] std::vector<Trace> withoutCopiedLogs(std::vector<Trace> traces, const Job& job);

} // namespace stallview::darshan
