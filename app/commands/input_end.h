#pragma once

#include "app/commands/json_end_watcher.h"
#include "core/model/trace.h"

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace stallview {

/// Judges whether the files of a followed trace are complete.
class InputEnd {
public:
    /// Perfetto's service writes every 5 s by default, so a writer this quiet has probably ended.
    static constexpr std::chrono::seconds kRest{10};

    InputEnd(std::vector<std::string> paths, const Job& job)
        : m_paths(std::move(paths)), m_job(job) {}

    /// Returns that of the path which is furthest from its end.
    [[nodiscard]] Ending endingOf(const Trace& trace);
    /// The other files that the folders hold now, such as a job's log, say nothing of the trace.
    void ignoreAllBut(std::vector<std::string> sources);
    /// Whether no file has changed for kRest. At the first call, the files' own times decide.
    [[nodiscard]] bool isAtRest();
    /// Call it when a file is read again from its start.
    void restart() { m_watchers.clear(); }

private:
    [[nodiscard]] Ending endingOfFile(const std::string& path, const Trace& trace);

    std::vector<std::string> m_paths;
    const Job& m_job;
    std::map<std::string, JsonEndWatcher> m_watchers;
    std::set<std::string> m_ignored;
    std::optional<std::uint64_t> m_state; // differs when any file does
    std::chrono::steady_clock::time_point m_lastChange;
};

} // namespace stallview
