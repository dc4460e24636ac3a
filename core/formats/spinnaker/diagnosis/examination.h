#pragma once

#include "core/formats/spinnaker/diagnosis/counter_findings.h"
#include "core/formats/spinnaker/diagnosis/script_time.h"

namespace stallview::spinnaker {

/// All that is found about one script. The diagnosis and the findings panel both show this.
struct Examination {
    std::vector<Finding> failures; ///< failed algorithms, logged errors, and a missing end
    CounterFindings counters;
    ScriptTime time;
    std::vector<Finding> slowness; ///< ranked
    bool unfinished = false;

    /// Returns the findings of every kind, ranked.
    [[nodiscard]] std::vector<Finding> findings() const;
};

/// Examines the script's part in the view's range. Counters have no time, so those of each of
/// `dataFiles` count whole if its reset touches the range.
[[nodiscard]] Examination examine(const ScriptView& view, std::vector<ProvenancePtr> dataFiles,
                                  const Job& job);

} // namespace stallview::spinnaker
