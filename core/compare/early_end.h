#pragma once

#include "core/compare/run_profile.h"

namespace stallview {

/// Why a run cannot stand for the whole job.
struct EarlyEnd {
    std::string key;    ///< for scripts: "empty", "hung" or "cut_short"
    std::string phrase; ///< completes "B ...": "is empty: it has no finished slice"
};

/// Returns what the run itself shows of an early end.
[[nodiscard]] std::optional<EarlyEnd> earlyEndOf(const Trace& trace, const DiagnosedRuns& runs);
/// Returns what shows only beside the baseline `a`.
[[nodiscard]] std::optional<EarlyEnd> earlyEndBeside(const Trace& a, const DiagnosedRuns& runsA,
                                                     const Trace& b, const DiagnosedRuns& runsB);

} // namespace stallview
