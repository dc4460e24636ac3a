#pragma once

#include "core/io/decompressor.h"

struct archive;

namespace stallview {

/// Whether `head` starts a zip or tar archive.
[[nodiscard]] bool isArchive(std::string_view head);

/// Goes through the files of a zip or tar archive without seeking, so a pipe or an archive that
/// is cut off works too; the rare zip that needs its directory is held in memory. As a source it
/// gives the current file's bytes.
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
    int openStream();
    void readBlock();
    void noteFailure(int status, bool inFile);

    Lookahead& m_input;
    Job m_job;
    std::string m_wholeZip;
    std::exception_ptr m_inputFailure; // held while the C library is on the stack
    std::optional<Damage> m_damage;
    std::string_view m_block;      // unpacked and not yet given
    std::uint64_t m_holeBytes = 0; // zeros before m_block, in a sparse file
    std::uint64_t m_blockEnd = 0;  // in the current file
    bool m_inputEnded = false;
    bool m_fileEnded = true;
    bool m_broken = false;
    std::unique_ptr<archive, int (*)(archive*)> m_archive;
};

} // namespace stallview
