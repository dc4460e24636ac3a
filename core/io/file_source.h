#pragma once

#include "core/base/job.h"
#include "core/io/byte_source.h"

#include <chrono>
#include <optional>

namespace stallview {

/// The bytes of a file, a pipe or standard input ("-") as they are stored. Files are read, never
/// mapped, because jobs truncate their logs. A read that waits for a pipe can be cancelled.
class FileSource final : public ByteSource {
public:
    using Deadline = std::chrono::steady_clock::time_point;

    /// Errors give the cause but not the path. `onRead` hears the size of each read.
    FileSource(const std::string& path, Job job, std::function<void(std::size_t)> onRead = {});
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;
    ~FileSource() override;

    std::size_t read(std::span<char> buffer) override;

    /// For following. Reads no longer wait, and give nothing once they have caught up with the
    /// writer or passed `deadline`, until the next call.
    void readAvailableUntil(Deadline deadline);
    /// Makes reads wait for the end of a pipe again, as they do at first.
    void readToEnd();

    [[nodiscard]] bool caughtUp() const noexcept { return m_caughtUp; }
    /// Never true of a regular file opened by name, which may grow.
    [[nodiscard]] bool ended() const noexcept { return m_ended; }
    [[nodiscard]] std::uint64_t position() const noexcept { return m_position; }
    [[nodiscard]] int descriptor() const noexcept { return m_descriptor; }
    /// Whether the file no longer holds what was read, judged by the first and last bytes of it.
    [[nodiscard]] bool wasRewritten() const;

private:
    bool waitForBytes();
    void remember(std::string_view bytes);

    Job m_job;
    std::function<void(std::size_t)> m_onRead;
    int m_descriptor = -1;
    bool m_isStream = false;
    bool m_ended = false;
    bool m_caughtUp = false;
    std::optional<Deadline> m_deadline;
    std::uint64_t m_position = 0;
    std::string m_firstBytes;
    std::string m_lastBytes;
};

/// Waits until one of `descriptors` can be read or is closed, and says whether one is. Throws
/// Cancelled soon after the job is stopped.
bool waitUntilReadable(std::span<const int> descriptors, FileSource::Deadline deadline,
                       const Job& job);

} // namespace stallview
