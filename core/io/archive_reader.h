#pragma once

#include "core/io/decompressor.h"

struct archive;

namespace stallview {

/// Whether `head` starts a zip or tar archive.
[[nodiscard]] bool isArchive(std::string_view head);

/// Goes through the files of a zip or tar archive without seeking, so a pipe or an archive that
/// is cut off works too. As a source it gives the current file's bytes.
class ArchiveReader final : public ByteSource {
public:
    ArchiveReader(Lookahead& input, Job job);
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;

    /// Moves to the next regular file and returns its path in the archive.
    std::optional<std::string> nextFile();
    std::size_t read(std::span<char> buffer) override;

    /// The first trouble met since the last call.
    [[nodiscard]] std::optional<Damage> takeDamage();

private:
    void noteFailure(long status);

    Lookahead& m_input;
    Job m_job;
    std::exception_ptr m_inputFailure; // held while the C library is on the stack
    std::optional<Damage> m_damage;
    bool m_fileEnded = true;
    bool m_broken = false;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace stallview
