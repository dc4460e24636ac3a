#pragma once

#include "core/model/string_table.h"
#include "core/model/value.h"

#include <compare>
#include <optional>
#include <vector>

namespace stallview::spinnaker {

enum class Scope : std::uint8_t { Router, Monitor, Core };
inline constexpr Scope kScopes[] = {Scope::Router, Scope::Monitor, Scope::Core};
[[nodiscard]] std::string scopeName(Scope scope);

/// A chip, or one of its cores.
struct Place {
    /// Four times the side of the largest machine. It bounds the size of a map.
    static constexpr std::int64_t kSideLimit = 1024;
    static constexpr std::int64_t kCoreLimit = 256;

    std::uint16_t x = 0;
    std::uint16_t y = 0;
    std::uint16_t p = 0;

    /// Empty if a part is absent or past its limit.
    [[nodiscard]] static std::optional<Place> at(std::optional<std::int64_t> column,
                                                 std::optional<std::int64_t> row,
                                                 std::optional<std::int64_t> core = 0) noexcept;
    [[nodiscard]] Place chip() const noexcept { return {x, y, 0}; }
    // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer
    friend auto operator<=>(const Place&, const Place&) = default;
};

/// One stored value, in 16 bytes.
struct Reading {
    enum class Type : std::uint8_t { Null, Integer, Real, Text };

    Place place;
    Type type = Type::Null;
    std::int64_t bits = 0; ///< the integer, the real's bits or the text's id

    /// Empty for text and NULL.
    [[nodiscard]] std::optional<double> number() const noexcept;
};

/// All readings of one counter at one place.
struct Tally {
    Reading latest;
    Reading total; ///< their sum if the counter is cleared between readings, else the latest
    std::uint32_t readings = 0;

    [[nodiscard]] Place place() const noexcept { return latest.place; }
};

struct Counter {
    std::string storedName;
    std::string phase;             ///< "Load", "Run", "Extract" or empty
    std::string name;              ///< without the phase
    bool adds = false;             ///< cleared before each run loop, so that its readings add up
    std::vector<Reading> readings; ///< in order of time

    /// In order of place. O(n log n) on each call.
    [[nodiscard]] std::vector<Tally> tallies() const;
    [[nodiscard]] std::vector<Tally> talliesOn(Place chip) const;
};

/// The value of the phase control that selects the counter.
[[nodiscard]] inline std::string phaseChoice(const Counter& counter) {
    return counter.phase.empty() ? "none" : counter.phase;
}

/// The counters of one scope in one database.
class CounterSet {
public:
    explicit CounterSet(Scope scope) : m_scope(scope) {}

    void add(std::string_view storedName, Place place, std::int64_t value);
    void add(std::string_view storedName, Place place, const Value& value);
    /// Adds readings that were taken after all of these.
    void append(const CounterSet& later);

    /// In order of first reading.
    [[nodiscard]] const std::vector<Counter>& all() const noexcept { return m_counters; }
    [[nodiscard]] const Counter* find(std::string_view name, std::string_view phase = {}) const;
    /// Returns whether a name or a text value might hold a password or token.
    [[nodiscard]] bool mayHoldSecrets() const;
    [[nodiscard]] Value valueOf(const Reading& reading) const;

private:
    Counter& counterNamed(std::string_view storedName);

    Scope m_scope;
    std::vector<Counter> m_counters;
    StringTable m_names; // a counter's id is its index plus one
    StringTable m_texts;
    std::size_t m_previous = 0;
};

} // namespace stallview::spinnaker
