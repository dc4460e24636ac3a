#pragma once

#include "core/base/job.h"
#include "core/model/trace.h"

#include <functional>
#include <span>
#include <string>

namespace stallview {

/// Gives one slice on each call, and nothing at the end.
using SliceSequence = std::function<std::optional<SliceRef>()>;

/// `slices` must outlive the result.
[[nodiscard]] SliceSequence eachOf(std::span<const SliceRef> slices);

/// Calls `visit` for each slice that `next` gives, in that order, with its arguments as JSON (empty
/// if it has none). Any order is quick, as arguments are read ahead in the order of the file.
void forEachWithArguments(
    const Trace& trace, const Job& job, const SliceSequence& next,
    const std::function<void(SliceRef, const Slice&, std::string_view arguments)>& visit);

/// Appends valid JSON on one line, with whatever a terminal would act on as an escape.
void appendSafeJson(std::string& out, std::string_view json);

} // namespace stallview
