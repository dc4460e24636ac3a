#include "app/commands/terminal.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fmt/format.h>
#include <unistd.h>

namespace stallview {
namespace {

std::atomic<bool> outputClosed = false;

} // namespace

void printResult(std::string_view text) {
    while (!text.empty() && !outputClosed) {
        const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
        if (written >= 0)
            text.remove_prefix(static_cast<std::size_t>(written));
        else if (errno == EPIPE)
            outputClosed = true;
        else if (errno != EINTR)
            throw Error(std::string("cannot write to standard output: ") + std::strerror(errno));
    }
}

bool isOutputClosed() noexcept {
    return outputClosed;
}

void printMessage(std::string_view message) {
    std::fputs(("stallview: " + printable(message) + "\n").c_str(), stderr);
}

ProgressBar::~ProgressBar() {
    if (m_shown)
        std::fputs("\r\033[K", stderr);
}

void ProgressBar::update(std::string_view phase, std::uint64_t done, std::uint64_t total,
                         std::string (*describe)(std::uint64_t)) {
    const auto now = std::chrono::steady_clock::now();
    if (now < m_nextDraw || isatty(STDERR_FILENO) == 0)
        return;
    m_nextDraw = now + std::chrono::milliseconds(100);
    m_shown = true;
    std::string amount = describe(done);
    if (total > 0) {
        constexpr std::size_t kWidth = 20;
        const std::size_t filled = std::min<std::size_t>(kWidth, kWidth * done / total);
        amount = fmt::format("[{:<{}}] {} of {}", std::string(filled, '#'), kWidth, amount,
                             describe(total));
    }
    std::fputs(fmt::format("\r\033[K{} {}", elided(printable(phase), 32), amount).c_str(), stderr);
}

} // namespace stallview
