#pragma once

#include "tests/core/spinnaker/spinnaker_support.h"
#include "tests/support/files.h"

// Lines for `stallview record`, from which tests make up a script.
namespace stallview::test {

inline TracePtr traceOfLines(const std::string& lines) {
    const Scratch scratch;
    recordLines(scratch.path(), lines);
    return openProvenance(scratch.path());
}

inline std::string stageLine(std::string_view category, std::string_view delta) {
    return fmt::format(R"({{"insert": "category", "category": "{}", "delta": {}}})", category,
                       delta) +
           '\n';
}

inline std::string timerLine(std::string_view algorithm, double seconds,
                             std::string_view reason = "null", std::string_view work = "OTHER") {
    return fmt::format(R"({{"insert": "timing", "algorithm": "{}", "work": "{}", "delta": {}, )"
                       R"("skip_reason": {}}})",
                       algorithm, work, seconds, reason) +
           '\n';
}

inline std::string logLine(std::string_view time, std::string_view message) {
    return fmt::format(
               R"({{"insert": "log", "level": 20, "timestamp": "2026-01-{}", "message": "{}"}})",
               time, message) +
           '\n';
}

inline std::string routerLine(int x, std::string_view name, int value, int reset = 0) {
    return fmt::format(R"({{"insert": "router", "x": {}, "y": 0, "description": "{}", )"
                       R"("the_value": {}, "n_reset": {}}})",
                       x, name, value, reset) +
           '\n';
}

inline std::string coreLine(int x, int p, std::string_view name, int value) {
    return fmt::format(R"({{"insert": "core", "x": {}, "y": 0, "p": {}, "description": "{}", )"
                       R"("the_value": {}}})",
                       x, p, name, value) +
           '\n';
}

} // namespace stallview::test
