#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace stallview {

/// The run of up to eight digits at some position, from which eight bytes may be read. A loop over
/// the digits of a trace's numbers would be a branch that cannot be predicted.
class DigitRun {
public:
    static constexpr unsigned kLongest = 8;

    explicit DigitRun(const char* at) noexcept {
        static_assert(std::endian::native == std::endian::little);
        std::memcpy(&m_bytes, at, sizeof m_bytes);
        m_bytes ^= 0x3030303030303030;
        const std::uint64_t others =
            (m_bytes | (m_bytes + 0x7676767676767676)) & 0x8080808080808080;
        m_length = static_cast<unsigned>(std::countr_zero(others)) / 8;
    }

    [[nodiscard]] unsigned length() const noexcept { return m_length; }

    /// The run is not empty.
    [[nodiscard]] std::uint64_t value() const noexcept {
        std::uint64_t word = m_bytes << (64 - 8 * m_length);
        word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FF;
        word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFF;
        return word * (10'000 * 0x100000000 + 1) >> 32;
    }

    /// `number` with these digits written after it.
    [[nodiscard]] std::uint64_t appendedTo(std::uint64_t number) const noexcept {
        static constexpr std::array<std::uint32_t, kLongest + 1> kPowers = {
            1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
        return m_length == 0 ? number : number * kPowers[m_length] + value();
    }

private:
    std::uint64_t m_bytes = 0;
    unsigned m_length = 0;
};

} // namespace stallview
