#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace stallview {

/// Writes to standard output at once, so pass large pieces. What follows a closed pipe is dropped,
/// so that the command still writes its files and gives its status. Any other failure throws Error.
void printResult(std::string_view text);
/// Whether the reader of standard output has gone, so that a long listing can stop.
[[nodiscard]] bool isOutputClosed() noexcept;

/// One line on standard error, after "stallview: ". Control characters are made visible.
void printMessage(std::string_view message);

/// Shows on standard error, if that is a terminal and the load is slow. Erased when it goes.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// `total` is 0 when it is unknown. `describe` puts an amount into words.
    void update(std::string_view phase, std::uint64_t done, std::uint64_t total,
                std::string (*describe)(std::uint64_t));

private:
    std::chrono::steady_clock::time_point m_nextDraw =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    bool m_shown = false;
};

} // namespace stallview
