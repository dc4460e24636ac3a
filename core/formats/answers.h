#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/explanation.h"
#include "core/model/run.h"

// Asks a trace's format about each of its runs apart, so that nothing is blamed across runs. Call
// these on a worker.
namespace stallview {

[[nodiscard]] std::vector<Run> runsOf(const TracePtr& trace);

/// Explains the stalls of every run. It builds indexes, so keep it. Null if the format has none.
[[nodiscard]] std::shared_ptr<const Explainer> explainerOf(const TracePtr& trace, const Job& job);

/// The answer for one run over its part in `range`. Its links lead into the whole trace.
[[nodiscard]] Diagnosis diagnoseRun(const Run& run, TimeRange range, const Job& job);
/// The answer for each run over its part in `range`, most lost time first. Never empty.
[[nodiscard]] std::vector<Diagnosis>
diagnoseRuns(const TracePtr& trace, TimeRange range = TimeRange::all(), const Job& job = {});

} // namespace stallview
