#pragma once

#include "core/base/time.h"

#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace stallview::perfetto {

inline constexpr std::uint32_t kMonotonicClock = 3;

[[nodiscard]] constexpr bool isSequenceClock(std::uint32_t clock) noexcept {
    return clock >= 64 && clock < 128;
}

/// A product that overflows gives a time that is not valid.
[[nodiscard]] constexpr Nanos scaledTime(std::int64_t count, Nanos unit) noexcept {
    Nanos product = 0;
    return __builtin_mul_overflow(count, unit, &product) ? INT64_MAX : product;
}

/// Several clocks, read at one moment.
struct ClockSnapshot {
    struct Reading {
        std::uint32_t clock = 0;
        Nanos time = 0;
        Nanos unit = 1;
        bool isIncremental = false;
    };

    explicit ClockSnapshot(std::string_view bytes);
    [[nodiscard]] const Reading* find(std::uint32_t clock) const;

    std::vector<Reading> readings; ///< only those that are valid times
    std::uint32_t primary = 0;
};

/// The clocks that belong to one sequence.
class SequenceClocks {
public:
    void add(const ClockSnapshot& snapshot, std::uint32_t traceClock);
    /// Moves a packet's timestamp from one of these clocks to an ordinary one, and advances a clock
    /// that is incremental. Returns false if no snapshot has tied the two.
    [[nodiscard]] bool convert(std::uint32_t& clock, Nanos& time);

private:
    struct Own : ClockSnapshot::Reading {
        std::uint32_t ordinary = 0;
        Nanos offset = 0;
    };

    std::vector<Own> m_clocks;
};

/// The one clock to which a file's times are moved.
class TraceClock {
public:
    [[nodiscard]] std::uint32_t id() const noexcept { return m_id; }
    void add(ClockSnapshot snapshot);
    /// Moves a time to this clock from `clock`, of which 0 is the default. Returns false if no
    /// snapshot so far ties the two.
    [[nodiscard]] bool convert(std::uint32_t clock, Nanos& time) {
        clock = clock != 0 ? clock : m_primary;
        m_isFixed |= clock == m_id;
        return clock == m_id || clock == 0 || convertFromOther(clock, time);
    }
    /// What makes its times count from 1970, or 0.
    [[nodiscard]] Nanos timeBase() const noexcept { return m_timeBase.value_or(0); }
    /// Whether a later snapshot has given a time base that is far from the first.
    [[nodiscard]] bool hasJumped() const noexcept { return m_hasJumped; }

private:
    static constexpr std::uint32_t kBootClock = 6;

    bool convertFromOther(std::uint32_t clock, Nanos& time);
    void learnFrom(const ClockSnapshot& snapshot);

    std::uint32_t m_id = kBootClock;
    std::uint32_t m_primary = 0;        // as the file names it
    bool m_isFixed = false;             // times have been moved to m_id, so it must stay
    std::vector<ClockSnapshot> m_early; // those from while m_id may change
    std::map<std::uint32_t, std::map<Nanos, Nanos>> m_offsets; // by clock, and its time
    std::optional<Nanos> m_timeBase;
    bool m_hasJumped = false;
};

} // namespace stallview::perfetto
