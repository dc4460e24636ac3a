#pragma once

#include "core/io/file_source.h"
#include "core/load/file_reading.h"

namespace stallview {

/// One file of followTrace(). Text and a StreamedFormat are read as they grow. Other binary files
/// and archives make sense only whole, so they are read again when they change.
class FollowedFile {
public:
    FollowedFile(ListedFile file, const ReadOptions& options);
    FollowedFile(const FollowedFile&) = delete;
    FollowedFile& operator=(const FollowedFile&) = delete;
    ~FollowedFile();

    /// Takes note of the file as it is listed now. Returns a notice if that means starting again.
    std::optional<std::string> update(const ListedFile& file);
    /// Reads what is new, stopping near `deadline`.
    void read(FileSource::Deadline deadline, const Job& job);
    /// Brings result() up to what has been read.
    void takeSnapshot(const Job& job);
    /// Reads the rest and takes the input as ended.
    void finish(const Job& job);
    /// Gives up the descriptor and buffers and keeps the result. A change then costs a full read.
    void rest(const Job& job);

    [[nodiscard]] const ListedFile& listed() const noexcept { return m_file; }
    [[nodiscard]] const FileResult& result() const noexcept { return m_result; }
    /// Whether read() may find something.
    [[nodiscard]] bool hasUnread() const noexcept { return m_hasUnread || pipe(); }
    /// Whether the last read() was stopped by its deadline, or there has been none yet.
    [[nodiscard]] bool isBehind() const noexcept { return m_hasUnread; }
    /// Whether takeSnapshot() would give, or result() already has, something new.
    [[nodiscard]] bool hasNews() const noexcept { return m_hasNews; }
    [[nodiscard]] bool isOpen() const noexcept { return m_open != nullptr; }
    [[nodiscard]] bool isStream() const noexcept { return m_file.isStream; }
    [[nodiscard]] std::uint64_t bytesRead() const noexcept { return m_bytesRead; }
    /// The descriptor of a stream that has not ended.
    [[nodiscard]] std::optional<int> pipe() const noexcept;

private:
    struct Open;

    void readOpenFile(const Job& job);
    void chooseReader(const Job& job);
    void readRest(const Job& job);
    void close(FileResult result);
    /// An Error from `action` closes the file as skipped.
    void attempt(const std::function<void()>& action);

    ListedFile m_file;
    const ReadOptions& m_options;
    std::unique_ptr<Open> m_open;
    FileResult m_result;
    std::uint64_t m_bytesRead = 0;
    bool m_hasUnread = true;
    bool m_hasNews = false;
};

} // namespace stallview
