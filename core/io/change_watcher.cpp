#include "core/io/change_watcher.h"

#include <algorithm>
#include <array>
#include <sys/inotify.h>
#include <unistd.h>

namespace stallview {

ChangeWatcher::ChangeWatcher() : m_descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

ChangeWatcher::~ChangeWatcher() {
    if (m_descriptor >= 0)
        close(m_descriptor);
}

void ChangeWatcher::watch(const std::string& path) {
    if (m_descriptor >= 0 && m_watched.insert(path).second)
        inotify_add_watch(m_descriptor, path.c_str(),
                          IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF);
}

void ChangeWatcher::wait(std::vector<int> pipes, FileSource::Deadline deadline,
                         const Job& job) const {
    // A job that writes line by line would otherwise wake the caller for every line.
    const auto gathered = FileSource::Deadline::clock::now() + std::chrono::milliseconds(20);
    if (!waitUntilReadable(pipes, std::min(gathered, deadline), job)) {
        pipes.push_back(m_descriptor);
        waitUntilReadable(pipes, deadline, job);
    }
    std::array<char, 16384> events{};
    while (m_descriptor >= 0 && read(m_descriptor, events.data(), events.size()) > 0)
        job.checkpoint();
}

} // namespace stallview
