#pragma once

#include <string>
#include <string_view>

namespace stallview::test {

/// A temporary folder that goes with this object.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] std::string path(const std::string& name = {}) const;
    /// Makes the folders in `name` too. Returns the file's path.
    std::string write(const std::string& name, std::string_view bytes) const;

private:
    std::string m_folder;
};

/// Throws if the file cannot be read.
[[nodiscard]] std::string readFile(const std::string& path);
[[nodiscard]] std::string readGzipFile(const std::string& path);
[[nodiscard]] std::string gzipped(std::string_view bytes);

} // namespace stallview::test
