#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace stallview {

/// Folds `text` into a 64-bit hash. Quick for the short strings that every event has.
[[nodiscard, gnu::always_inline]] inline std::uint64_t hashed(std::string_view text,
                                                              std::uint64_t seed) noexcept {
    __extension__ using Wide = unsigned __int128;
    const auto mix = [&seed](std::uint64_t word) {
        const Wide product = static_cast<Wide>(seed ^ word) * 0x9E3779B97F4A7C15U;
        seed = static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    };
    const auto load = [text](std::size_t at, auto word) {
        std::memcpy(&word, text.data() + at, sizeof word);
        return static_cast<std::uint64_t>(word);
    };
    const std::size_t size = text.size();
    seed += (size + 1) * 0xD6E8FEB86659FD93U;
    if (size >= 8) {
        for (std::size_t at = 0; at + 8 < size; at += 8)
            mix(load(at, std::uint64_t{}));
        mix(load(size - 8, std::uint64_t{}));
    } else if (size >= 4) {
        mix(load(0, std::uint32_t{}) << 32 | load(size - 4, std::uint32_t{}));
    } else if (size > 0) {
        mix(load(0, std::uint8_t{}) << 16 | load(size / 2, std::uint8_t{}) << 8 |
            load(size - 1, std::uint8_t{}));
    }
    return seed;
}

/// Numbers distinct (tag, first, second) triples from 0. They are told apart by their hash alone:
/// even among a million, the chance that two share its 63 bits is one in twenty million.
class PairTable {
public:
    PairTable() { clear(); }

    void clear() {
        // The next chunk is likely to need as many.
        m_slots.assign(std::max(kFirstSize, std::bit_ceil(std::size_t{4} * m_count)), {});
        m_count = 0;
    }

    /// A new triple gets the next number.
    [[gnu::always_inline]] std::uint32_t numberOf(std::uint8_t tag, std::string_view first,
                                                  std::string_view second) {
        return numberOf(hashed(first, tag) ^ hashed(second, 0x51ED270B));
    }
    /// The same for anything else, given as what hashed() makes of it.
    [[gnu::always_inline]] std::uint32_t numberOf(std::uint64_t hash) {
        hash |= kUsed;
        Slot& slot = slotOf(hash);
        return slot.hash == hash ? slot.number : add(slot, hash);
    }

private:
    static constexpr std::size_t kFirstSize = 1024;
    static constexpr std::uint64_t kUsed = std::uint64_t{1} << 63;

    struct Slot {
        std::uint64_t hash = 0;
        std::uint32_t number = 0;
    };

    Slot& slotOf(std::uint64_t hash) noexcept {
        const std::size_t mask = m_slots.size() - 1;
        std::size_t at = hash & mask;
        while (m_slots[at].hash != hash && m_slots[at].hash != 0)
            at = (at + 1) & mask;
        return m_slots[at];
    }

    [[gnu::noinline]] std::uint32_t add(Slot& free, std::uint64_t hash) {
        free = {hash, m_count};
        if (m_count > m_slots.size() / 4) {
            for (const Slot& slot : std::exchange(m_slots, std::vector<Slot>(m_slots.size() * 4))) {
                if (slot.hash != 0)
                    slotOf(slot.hash) = slot;
            }
        }
        return m_count++;
    }

    std::vector<Slot> m_slots; // open addressing
    std::uint32_t m_count = 0;
};

} // namespace stallview
