#pragma once

#include "tests/support/bench.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"

#include <fmt/format.h>
#include <stdexcept>

namespace stallview::test {

/// The path of a simulated PyTorch trace of about this size. Needs ../shared.
inline std::string generatedJson(int megabytes) {
    return benchInput(fmt::format("chrome-{}MB.json", megabytes), [&](const std::string& path) {
        const Outcome outcome = run("python3", {sharedPath("tools/make_chrome_trace.py"), path,
                                                "--megabytes", std::to_string(megabytes)});
        if (outcome.status != 0)
            throw std::runtime_error("the generator failed: " + outcome.err);
    });
}

} // namespace stallview::test
