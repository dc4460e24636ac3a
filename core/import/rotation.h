#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

// SageMaker Debugger starts a new file every so often, even between a B and its E.
namespace stallview {

inline constexpr Trouble kDroppedEnds{"end_without_begin",
                                      "end events (E) with no begin were dropped"};
inline constexpr Trouble kUnfinishedSlices{
    "unfinished_slices", "slices that never end are drawn to the end of the trace"};

/// An E that closed nothing in its own file.
struct LooseEnd {
    Nanos time = 0; ///< with the time base
    std::string phase;
    std::string tid;
    std::string name;
    std::string arguments;
};

/// Carries a file's loose ends in Source::data, as far as joinRotatedFiles().
[[nodiscard]] std::shared_ptr<const FormatData> looseEndData(std::vector<LooseEnd> ends);

/// Closes unfinished slices with the loose ends of their node's later files of the same kind.
void joinRotatedFiles(std::vector<Trace>& traces, const Job& job);

} // namespace stallview
