#pragma once

#include "widgets/state/saved_view.h"

#include <QStringList>

namespace stallview {

/// What was dropped or named together, by the tab that each gets.
struct SortedInputs {
    std::vector<std::pair<std::string, SavedView>> views;
    std::vector<std::vector<std::string>> traces; ///< the paths of each timeline
    std::vector<std::string> toSurvey;            ///< too many unrelated runs for a timeline
    QStringList reports;                          ///< of Nsight Systems, which nsys can export here
    QStringList failures;
};

/// Reads the heads of files, so call it on a worker.
[[nodiscard]] SortedInputs sortInputs(const std::vector<std::string>& paths, bool maySurvey,
                                      const Job& job);

} // namespace stallview
