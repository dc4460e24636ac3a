#pragma once

#include "core/formats/spinnaker/provenance.h"
#include "core/model/trace.h"

namespace stallview::spinnaker {

/// The lanes of one database: runs, the log, and each category with its algorithms. A data file
/// has none. The trace's source keeps `file`.
[[nodiscard]] Trace buildTimeline(const std::string& path, const ProvenancePtr& file,
                                  const Job& job);

/// The timer's kind of work, or its stage in the generations that do not record one.
[[nodiscard]] const std::string& workOf(const Provenance& file, const Timer& timer);
/// The colour of that work on the timeline.
[[nodiscard]] Hue hueOfWork(std::string_view work);

} // namespace stallview::spinnaker
