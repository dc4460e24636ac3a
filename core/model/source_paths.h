#pragma once

#include "core/model/trace.h"

namespace stallview {

/// The files that the trace was read from, which no output may replace.
[[nodiscard]] inline std::vector<std::string> sourcePaths(const Trace& trace) {
    std::vector<std::string> paths;
    paths.reserve(trace.sources.size());
    for (const Source& source : trace.sources)
        paths.push_back(source.path);
    return paths;
}

} // namespace stallview
