#pragma once

#include "core/base/totals_by.h"
#include "core/diagnosis/diagnosis.h"
#include "core/formats/spinnaker/script_view.h"

namespace stallview::spinnaker {

/// Where a script's wall time went. The totals' examples are on the script's own clock.
struct ScriptTime {
    TimeRange span;
    // These four cover the span once. Each is by algorithm, or else by category.
    TotalsBy<std::string> simulation;
    TotalsBy<std::string> algorithms;
    TotalsBy<std::string> ownCode;
    TotalsBy<std::string> unaccounted;

    TotalsBy<std::string> works; ///< the time of `algorithms`, by kind of work
    std::map<std::string, std::string> workOfAlgorithm;

    /// Returns a share of the span in words, such as "31.4%".
    [[nodiscard]] std::string share(Nanos time) const;
};

/// Adds up the part of the script in `range`, which is on its own clock.
[[nodiscard]] ScriptTime scriptTimeIn(const Provenance& file, TimeRange range, const Job& job);

[[nodiscard]] Budget budgetOf(const ScriptView& view, const ScriptTime& time);

} // namespace stallview::spinnaker
