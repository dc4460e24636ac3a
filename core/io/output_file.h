#pragma once

#include <span>
#include <string>
#include <string_view>

namespace stallview {

/// A file that appears whole or not at all. Bytes go to a temporary file beside the target, which
/// commit() syncs and renames over it. Without commit(), and on Ctrl-C, it is removed and
/// an earlier target stays as it was. Every failure is an Error that names the target.
///
/// A symbolic link is written through. A target that is no regular file (a pipe, /dev/stdout, or
/// "-" for standard output) gets all the bytes at commit().
class OutputFile {
public:
    /// Refuses a `path` that is, under any name, one of `inputs`.
    explicit OutputFile(std::string path, std::span<const std::string> inputs = {});
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Not buffered: pass large pieces.
    void write(std::string_view bytes);
    /// For a library that wants to open the file itself, in place of write().
    [[nodiscard]] const std::string& temporaryPath() const noexcept { return m_temporaryPath; }
    void commit();

private:
    void createTemporary(const std::string& folder, unsigned mode);
    void copyToStream();
    void removeTemporary() noexcept;

    std::string m_path;
    std::string m_target; // m_path with its links resolved; empty for a stream
    std::string m_temporaryPath;
    int m_descriptor = -1;
    int m_stream = -1;
};

/// Writes all of an OutputFile at once.
void writeWholeFile(std::string path, std::string_view bytes,
                    std::span<const std::string> inputs = {});

/// Whether `path` is, under any name, one of `inputs`.
[[nodiscard]] bool isAmongInputs(const std::string& path, std::span<const std::string> inputs);
/// Throws Error if `path` is among `inputs`.
void refuseToReplace(const std::string& path, std::span<const std::string> inputs);

} // namespace stallview
