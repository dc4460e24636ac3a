#pragma once

#include "core/formats/cmssw/limits/job_structure.h"

namespace stallview::cmssw {

/// A call as a replay needs it: what it costs, without the time that it spent in queues.
struct Task {
    Nanos cost = 0;  ///< its length and the framework's handover before it
    Nanos delay = 0; ///< time before it that neither a thread nor a resource accounts for
    StringId module = 0;
    StringId delayedBy = 0; ///< the transition or EventSetup module that ran in the delay, if any
    std::uint32_t resource = SerialResources::kNone;
    std::uint32_t event = 0; ///< a place in Workload::events
    std::uint32_t inputs = 0;
    /// The tasks that wait for it are those in Workload::successors from the first up to the last.
    std::uint32_t firstSuccessor = 0;
    std::uint32_t lastSuccessor = 0;
    CallKind kind = CallKind::Run;
};

struct WorkloadEvent {
    Nanos source = 0;       ///< the source's time for it, logged or not
    Nanos lumiChange = 0;   ///< the source's unlogged time beyond the usual, if it opens a lumi
    std::uint32_t lumi = 0; ///< a place in JobOutline::lumis
    std::uint32_t firstTask = 0;
    std::uint32_t lastTask = 0;
};

/// An excerpt's events as graphs of tasks.
struct Workload {
    std::vector<WorkloadEvent> events;
    std::vector<Task> tasks;
    std::vector<std::uint32_t> successors;
    /// The events took at least until the next one was read, and at most until the last of them
    /// ended. The two are equal for the end of the event loop.
    Nanos shortestRecorded = 0;
    Nanos longestRecorded = 0;
};

/// `full` is when every thread was taken.
[[nodiscard]] Workload workloadOf(const JobOutline& outline, const JobStructure& structure,
                                  const Excerpt& excerpt, const IntervalSet& full, const Job& job);

} // namespace stallview::cmssw
