#include "core/io/file_source.h"

#include "core/base/error.h"

#include <algorithm>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace stallview {
namespace {

constexpr std::size_t kRememberedBytes = 256;
/// Keeps the time between checkpoints short, whatever buffer a reader passes.
constexpr std::size_t kLargestRead = std::size_t{4} << 20;

std::string describeErrno() {
    return std::generic_category().message(errno);
}

bool holdsAt(int descriptor, std::uint64_t offset, const std::string& expected) {
    std::string found(expected.size(), '\0');
    const ssize_t count = pread(descriptor, found.data(), found.size(), static_cast<off_t>(offset));
    return count == static_cast<ssize_t>(found.size()) && found == expected;
}

} // namespace

bool waitUntilReadable(std::span<const int> descriptors, FileSource::Deadline deadline,
                       const Job& job) {
    using std::chrono::milliseconds;
    constexpr milliseconds kCancelInterval(20);
    std::vector<pollfd> requests;
    for (const int descriptor : descriptors)
        requests.push_back({descriptor, POLLIN, 0});
    for (;;) {
        if (job.stop.stop_requested())
            throw Cancelled();
        const auto left =
            std::chrono::ceil<milliseconds>(deadline - FileSource::Deadline::clock::now());
        const milliseconds wait = std::clamp(left, milliseconds(0), kCancelInterval);
        if (poll(requests.data(), requests.size(), static_cast<int>(wait.count())) > 0)
            return true;
        if (left <= wait)
            return false;
    }
}

FileSource::FileSource(const std::string& path, Job job, std::function<void(std::size_t)> onRead)
    : m_job(std::move(job)), m_onRead(std::move(onRead)),
      // Without O_NONBLOCK, opening a named pipe would wait for a writer and could not be
      // cancelled.
      m_descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)) {
    if (m_descriptor < 0)
        throw Error(describeErrno());
    struct stat status {};
    fstat(m_descriptor, &status);
    m_isStream = path == "-" || !S_ISREG(status.st_mode);
    // Both are only hints, for fewer and larger reads.
    if (S_ISFIFO(status.st_mode))
        fcntl(m_descriptor, F_SETPIPE_SZ, 1 << 20);
    else
        posix_fadvise(m_descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
}

FileSource::~FileSource() {
    close(m_descriptor);
}

void FileSource::readAvailableUntil(Deadline deadline) {
    m_deadline = deadline;
    m_caughtUp = m_ended;
}

void FileSource::readToEnd() {
    m_deadline.reset();
    m_caughtUp = m_ended;
}

bool FileSource::waitForBytes() {
    const Deadline deadline = m_deadline ? Deadline::clock::now() : Deadline::max();
    return !m_isStream || waitUntilReadable({&m_descriptor, 1}, deadline, m_job);
}

std::size_t FileSource::read(std::span<char> buffer) {
    if (m_deadline && (m_caughtUp || Deadline::clock::now() > *m_deadline))
        return 0;
    std::size_t filled = 0;
    while (filled < buffer.size() && !m_ended) {
        m_job.checkpoint();
        if (!waitForBytes())
            break;
        const ssize_t count = ::read(m_descriptor, buffer.data() + filled,
                                     std::min(buffer.size() - filled, kLargestRead));
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (count < 0)
            throw Error("reading failed at byte " + std::to_string(m_position + filled) + ": " +
                        describeErrno());
        if (count == 0) {
            m_ended = m_isStream;
            break;
        }
        filled += static_cast<std::size_t>(count);
    }
    m_caughtUp = filled < buffer.size();
    remember({buffer.data(), filled});
    if (m_onRead && filled > 0)
        m_onRead(filled);
    return filled;
}

void FileSource::remember(std::string_view bytes) {
    m_position += bytes.size();
    m_firstBytes += bytes.substr(0, kRememberedBytes - m_firstBytes.size());
    m_lastBytes += bytes.substr(bytes.size() - std::min(bytes.size(), kRememberedBytes));
    m_lastBytes.erase(0, m_lastBytes.size() - std::min(m_lastBytes.size(), kRememberedBytes));
}

bool FileSource::wasRewritten() const {
    return !m_isStream && !(holdsAt(m_descriptor, 0, m_firstBytes) &&
                            holdsAt(m_descriptor, m_position - m_lastBytes.size(), m_lastBytes));
}

} // namespace stallview
