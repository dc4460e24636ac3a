#pragma once

#include <optional>
#include <string_view>

namespace stallview::cmssw {

/// Finds where a second job's log begins, in files that were joined or in a log of several steps.
class JobSplitter {
public:
    /// Takes the next lines of the first job, and returns where the next job begins in them.
    /// A header may begin within a line, since a killed job's last line has no end.
    [[nodiscard]] std::optional<std::size_t> findInRecords(std::string_view lines);
    [[nodiscard]] std::optional<std::size_t> findInTracerText(std::string_view lines);

private:
    bool m_jobHasBegun = false;
};

} // namespace stallview::cmssw
