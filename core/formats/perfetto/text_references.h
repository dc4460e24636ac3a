#pragma once

#include "core/formats/pair_table.h"

#include <array>
#include <unordered_map>

namespace stallview::perfetto {

/// A sequence's tables of interned texts.
enum class TextTable : std::uint8_t { Categories, Names, ArgumentNames, Strings, Locations, Count };

struct TextReference {
    enum class Kind : std::uint8_t {
        Literal,
        Definition, ///< gives `id` its text
        Use,        ///< of an id that an earlier piece defined
    };

    Kind kind = Kind::Literal;
    TextTable table{};
    std::uint64_t id = 0;
    std::string_view text;
};

template <class Number>
[[nodiscard]] std::string_view bytesOf(const Number* numbers, std::size_t count) noexcept {
    return {reinterpret_cast<const char*>(numbers), count * sizeof(Number)};
}

/// Numbers the texts that one piece of the file uses. What an interned id stands for depends on all
/// the file before it, so a piece is decoded with these numbers, and they are looked up afterwards.
class TextReferences {
public:
    void clear() {
        m_all.clear();
        m_latest.clear();
        m_keys.clear();
        m_eras.clear();
        m_recent.fill({});
        m_era = m_eraCount = 0;
    }

    /// The ids from here on are this sequence's.
    void enter(std::uint32_t sequence, bool forgetsIds) {
        if (m_era == 0 || sequence != m_sequence || forgetsIds)
            changeEra(sequence, forgetsIds);
    }

    void define(TextTable table, std::uint64_t id, std::string_view text) {
        const std::uint32_t number = add({TextReference::Kind::Definition, table, id, text});
        latestOf(table, id) = number;
        recentOf(table, id) = {id, scopeOf(table), number};
    }
    [[nodiscard]] std::uint32_t interned(TextTable table, std::uint64_t id) {
        Recent& recent = recentOf(table, id);
        if (recent.scope != scopeOf(table) || recent.id != id) [[unlikely]]
            recent = {id, scopeOf(table), use(table, id)};
        return recent.number;
    }
    [[nodiscard]] std::uint32_t literal(std::string_view text) {
        std::uint32_t& number = latestOf(m_keys.numberOf(1, text, {}));
        return number != kNone ? number : number = add({.text = text});
    }

    [[nodiscard]] const std::vector<TextReference>& all() const noexcept { return m_all; }

private:
    static constexpr std::uint32_t kNone = UINT32_MAX;

    struct Recent {
        std::uint64_t id = 0;
        std::uint32_t scope = 0;
        std::uint32_t number = 0;
    };

    /// Stands for one table in the current era.
    [[nodiscard]] std::uint32_t scopeOf(TextTable table) const noexcept {
        return m_era << 3 | static_cast<std::uint8_t>(table);
    }
    Recent& recentOf(TextTable table, std::uint64_t id) noexcept {
        return m_recent[(id + (scopeOf(table) * 0x9E3779B1U >> 16)) % m_recent.size()];
    }
    [[gnu::noinline]] void changeEra(std::uint32_t sequence, bool forgetsIds) {
        std::uint32_t& era = m_eras[sequence];
        if (era == 0 || forgetsIds)
            era = ++m_eraCount;
        m_sequence = sequence;
        m_era = era;
    }
    [[gnu::noinline]] std::uint32_t use(TextTable table, std::uint64_t id) {
        std::uint32_t& number = latestOf(table, id);
        return number != kNone ? number : number = add({TextReference::Kind::Use, table, id});
    }
    [[gnu::noinline]] std::uint32_t add(const TextReference& reference) {
        m_all.push_back(reference);
        return static_cast<std::uint32_t>(m_all.size() - 1);
    }
    [[gnu::noinline]] std::uint32_t& latestOf(TextTable table, std::uint64_t id) {
        const std::array<std::uint64_t, 2> key = {scopeOf(table), id};
        return latestOf(m_keys.numberOf(0, bytesOf(key.data(), key.size()), {}));
    }
    std::uint32_t& latestOf(std::uint32_t key) {
        return key < m_latest.size() ? m_latest[key] : m_latest.emplace_back(kNone);
    }

    std::vector<TextReference> m_all;
    PairTable m_keys;
    std::vector<std::uint32_t> m_latest; // by key
    /// Spares most ids the hashing.
    std::array<Recent, 2048> m_recent;
    /// An era is one sequence in one piece, from one clearing of its state to the next.
    std::unordered_map<std::uint32_t, std::uint32_t> m_eras;
    std::uint32_t m_eraCount = 0;
    std::uint32_t m_era = 0;
    std::uint32_t m_sequence = 0;
};

} // namespace stallview::perfetto
