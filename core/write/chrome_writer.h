#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

#include <functional>

namespace stallview {

/// Writes a trace of any format as Chrome Trace JSON, passing it to `write` in large pieces: its
/// slices, instants, counters and flows, under its lanes' names. Waits and states have no place in
/// that format.
void writeChromeJson(const Trace& trace, const std::function<void(std::string_view)>& write,
                     const Job& job = {});

} // namespace stallview
