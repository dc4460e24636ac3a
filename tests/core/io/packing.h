#pragma once

#include "tests/support/files.h"

#include <cstdio>
#include <stdexcept>
#include <string>

namespace stallview::test {

/// What a shell command makes of `bytes`, so that fixtures come from the tools that people use.
/// It does without QProcess, whose way of starting a program aborts ThreadSanitizer.
inline std::string filtered(const std::string& command, const std::string& bytes,
                            const std::string& folder = ".") {
    const Scratch scratch;
    const std::string line =
        "cd '" + folder + "' && cat '" + scratch.write("input", bytes) + "' | (" + command + ")";
    FILE* pipe = popen(line.c_str(), "re");
    std::string out;
    std::string piece(1 << 16, '\0');
    while (const std::size_t count = pipe ? std::fread(piece.data(), 1, piece.size(), pipe) : 0)
        out.append(piece, 0, count);
    if (!pipe || pclose(pipe) != 0)
        throw std::runtime_error(command + " failed");
    return out;
}

} // namespace stallview::test
