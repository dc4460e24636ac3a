#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stallview::test {

struct Outcome {
    int status = -1; ///< the exit status, or -1 after a crash or a time-out
    std::string out;
    std::string err;
};

struct RunOptions {
    std::string input;
    std::string folder;
};

/// Runs a program with no display and waits for it.
Outcome run(const std::string& program, const std::vector<std::string>& arguments,
            const RunOptions& options = {});
Outcome runStallview(const std::vector<std::string>& arguments, const RunOptions& options = {});

} // namespace stallview::test
