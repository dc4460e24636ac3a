#pragma once

#include "tests/support/process.h"

#include <stdexcept>
#include <string>

namespace stallview::test {

/// What a shell command makes of `bytes`, so that fixtures come from the tools that people use.
inline std::string filtered(const std::string& command, const std::string& bytes,
                            const std::string& folder = {}) {
    Outcome outcome = run("sh", {"-c", command}, {.input = bytes, .folder = folder});
    if (outcome.status != 0)
        throw std::runtime_error(command + " failed: " + outcome.err);
    return std::move(outcome.out);
}

} // namespace stallview::test
