#pragma once

#include "core/load/loader.h"

#include <chrono>

namespace stallview {

/// Writes to standard output at once, so pass large pieces. A closed pipe ends the program
/// quietly; any other failure throws Error.
void printResult(std::string_view text);

/// One line on standard error, after "stallview: ". Control characters are made visible.
void printMessage(std::string_view message);

/// Shows on standard error, if that is a terminal and the load is slow. Erased when it goes.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void update(const LoadProgress& progress);

private:
    std::chrono::steady_clock::time_point m_nextDraw =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool m_shown = false;
};

} // namespace stallview
