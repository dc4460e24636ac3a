#include "app/window/sorted_inputs.h"

#include "app/window/nsys_export.h"
#include "core/base/error.h"
#include "core/survey/run_files.h"
#include "widgets/common/qt_text.h"
#include "widgets/state/view_file.h"

#include <QFileInfo>

namespace stallview {
namespace {

constexpr std::size_t kMostRunsOnATimeline = 5;

bool areManyRuns(const std::vector<std::string>& paths, const Job& job) {
    const auto isFolder = [](const std::string& path) { return QFileInfo(toQt(path)).isDir(); };
    if (paths.size() <= kMostRunsOnATimeline && std::ranges::none_of(paths, isFolder))
        return false;
    try {
        const std::vector<RunFiles> runs = findRuns(paths, job);
        return runs.size() > kMostRunsOnATimeline &&
               std::ranges::none_of(runs, &RunFiles::isStream);
    } catch (const Error&) {
        return false; // loading says what is wrong
    }
}

} // namespace

SortedInputs sortInputs(const std::vector<std::string>& paths, bool maySurvey, const Job& job) {
    SortedInputs sorted;
    std::vector<std::string> traces;
    const bool canExport = !findNsys().isEmpty();
    for (const std::string& path : paths) {
        try {
            if (isViewFile(path))
                sorted.views.emplace_back(path, readViewFile(path));
            else if (const QStringList reports = canExport ? reportsAt(path, job) : QStringList();
                     !reports.isEmpty())
                sorted.reports += reports;
            else
                traces.push_back(path);
        } catch (const Error& error) {
            sorted.failures.append(displayName(error.what()));
        }
    }
    if (maySurvey && areManyRuns(traces, job))
        sorted.toSurvey = std::move(traces);
    else if (traces.size() == 1)
        sorted.traces = {traces};
    else if (!traces.empty())
        sorted.traces = groupByFormat(traces, job);
    return sorted;
}

} // namespace stallview
