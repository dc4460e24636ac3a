#pragma once

#include "core/base/job.h"

namespace stallview {

/// The three stages of reading a file in chunks. Each gets the number of a slot, whose buffers
/// and parser the reader owns and reuses; no two calls use one slot at once.
struct PipelineStages {
    /// One at a time, in order: puts the next chunk in the slot, or returns false at the end.
    std::function<bool(std::size_t slot)> fill;
    /// On every thread at once.
    std::function<void(std::size_t slot)> parse;
    /// One at a time, in the order of `fill`.
    std::function<void(std::size_t slot)> consume;
};

[[nodiscard]] std::size_t pipelineSlots(const Job& job);

/// Runs the stages on the job's threads until every chunk is consumed, with a checkpoint between
/// stages. If `fill` or `parse` throws, the chunks before it are still consumed; then the
/// exception is thrown again here.
void runPipeline(const Job& job, const PipelineStages& stages);

} // namespace stallview
