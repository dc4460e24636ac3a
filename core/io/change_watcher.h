#pragma once

#include "core/io/file_source.h"

#include <set>
#include <vector>

namespace stallview {

/// Ends a wait early when a file or folder changes. Only a hint: cluster file systems send no
/// notifications and the kernel limits watches, so callers look for themselves after every wait.
class ChangeWatcher {
public:
    ChangeWatcher();
    ChangeWatcher(const ChangeWatcher&) = delete;
    ChangeWatcher& operator=(const ChangeWatcher&) = delete;
    ~ChangeWatcher();

    /// A folder is watched with the files directly in it.
    void watch(const std::string& path);
    /// Returns at a change, when one of `pipes` can be read, or at `deadline`.
    void wait(std::vector<int> pipes, FileSource::Deadline deadline, const Job& job) const;

private:
    int m_descriptor;
    std::set<std::string> m_watched;
};

} // namespace stallview
