#pragma once

#include "core/formats/cmssw/summaries/run_sections.h"

namespace stallview::cmssw {

/// The table of serial resources, and the event rate predicted for other threads and streams.
void addLimitSections(RunSections& sections);

} // namespace stallview::cmssw
