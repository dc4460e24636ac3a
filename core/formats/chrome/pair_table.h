#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace stallview::chrome {

/// Folds `text` into a 64-bit hash. Quick for the short strings that every event has.
[[nodiscard]] inline std::uint64_t hashed(std::string_view text, std::uint64_t seed) noexcept {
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

/// Numbers the distinct (tag, first, second) triples of a chunk from 0, with one look-up for each.
class PairTable {
public:
    PairTable() { clear(); }

    void clear() {
        m_entries.clear();
        m_text.clear();
        m_slots.assign(kFirstSize, 0);
    }

    /// A new triple gets the next number.
    std::uint32_t numberOf(std::uint8_t tag, std::string_view first, std::string_view second) {
        const std::uint64_t hash = hashed(first, tag) ^ hashed(second, 0x51ED270B);
        const std::size_t mask = m_slots.size() - 1;
        for (std::size_t slot = hash & mask; m_slots[slot] != 0; slot = (slot + 1) & mask) {
            const Entry& entry = m_entries[m_slots[slot] - 1];
            const char* text = m_text.data() + entry.offset;
            if (entry.hash == hash && entry.tag == tag &&
                first == std::string_view(text, entry.firstSize) &&
                second == std::string_view(text + entry.firstSize, entry.secondSize))
                return m_slots[slot] - 1;
        }
        return add({hash, m_text.size(), first.size(), second.size(), tag}, first, second);
    }

private:
    static constexpr std::size_t kFirstSize = 1024;

    struct Entry {
        std::uint64_t hash = 0;
        std::size_t offset = 0;
        std::size_t firstSize = 0;
        std::size_t secondSize = 0;
        std::uint8_t tag = 0;
    };

    [[gnu::noinline]] std::uint32_t add(const Entry& entry, std::string_view first,
                                        std::string_view second) {
        m_text.append(first).append(second);
        m_entries.push_back(entry);
        const auto count = static_cast<std::uint32_t>(m_entries.size());
        std::uint32_t placed = count - 1;
        if (count > m_slots.size() / 4) {
            m_slots.assign(m_slots.size() * 4, 0);
            placed = 0;
        }
        const std::size_t mask = m_slots.size() - 1;
        for (; placed < count; ++placed) {
            std::size_t slot = m_entries[placed].hash & mask;
            while (m_slots[slot] != 0)
                slot = (slot + 1) & mask;
            m_slots[slot] = placed + 1;
        }
        return count - 1;
    }

    std::vector<Entry> m_entries;
    std::string m_text;
    std::vector<std::uint32_t> m_slots; // open addressing; number + 1, or 0 when free
};

} // namespace stallview::chrome
