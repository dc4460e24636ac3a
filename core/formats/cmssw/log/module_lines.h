#pragma once

#include "core/formats/cmssw/step.h"

#include <array>

namespace stallview::cmssw {

/// Reads the lines that make up nearly all of a StallMonitor log: a module that is ready, starts or
/// finishes in an event. They differ in little but their digits, so it keeps, for each spacing that
/// it meets, how to move the digits into place in one step. That takes AVX2: on other processors
/// it reads nothing, and the general parser reads every line.
class ModuleLines {
public:
    /// So many bytes from the start of a line may be read.
    static constexpr std::size_t kWidth = 32;
    static constexpr std::size_t kPadding = 2 * kWidth;

    [[nodiscard]] static bool isSupported() noexcept;

    /// Appends a step for each line from `at` on, and returns the first line that it does not take.
    /// That is at the latest the padding, which has no newline.
    const char* read(const char* at, std::vector<Step>& steps);

private:
    struct Spacing {
        std::array<char, kWidth> text{};
        /// Which byte goes where: the stream and the module to four digits each, then the time to
        /// sixteen.
        std::array<std::int8_t, kWidth> moves{};
        std::uint32_t nonDigits = 0; ///< a bit for each, up to the newline
        std::uint32_t fixed = 0;     ///< the bytes that have to be as in `text`
        std::uint8_t timeAt = 0;
        std::uint8_t fields = 0; ///< 0: not such a line
    };

    [[nodiscard]] static Spacing spacingOf(const char* line, std::uint32_t nonDigits);
    const char* readWithVectors(const char* at, std::vector<Step>& steps);

    std::vector<Spacing> m_spacings; // by a hash of nonDigits
};

} // namespace stallview::cmssw
