#pragma once

#include <cstdint>
#include <string>

namespace stallview {

inline constexpr std::size_t kMaxStates = 16;

/// A place in the palette, which decides the exact colour. The first five are Okabe-Ito colours:
/// use those first. Vermilion is the hatched stall's own.
enum class Hue : std::uint8_t {
    Green,   ///< running
    SkyBlue, ///< other work
    Blue,    ///< several running
    Orange,  ///< reading
    Pink,    ///< external work
    Yellow,
    Crimson, ///< failure, or a module that stalls somewhere
    Grey,    ///< spans that only mark time
    Slate,   ///< waiting
    Teal,
    Violet,
    Brown,
    Olive,
    Vermilion,
};

/// How a state counts towards what a lane is doing.
enum class StateRole : std::uint8_t {
    Work,
    Input,     ///< work that outranks the rest when several run at once
    Offloaded, ///< runs elsewhere on the lane's behalf
    Waiting,   ///< blocked: drawn, but neither busy nor in the stack plot
    Span,      ///< marks a stretch of time, such as a step or an event, and is no activity
    // No slice has these two. They are derived for LaneKind::Concurrent.
    Several,     ///< each further slice that runs beside the first
    StalledWork, ///< work whose name stalls somewhere in the trace
};

/// What a slice is doing. A format has a fixed list, in stack plot order from the bottom.
struct State {
    std::string name;
    Hue hue = Hue::Green;
    StateRole role = StateRole::Work;

    [[nodiscard]] bool isBusy() const noexcept {
        return role != StateRole::Waiting && role != StateRole::Span;
    }
    friend bool operator==(const State&, const State&) = default;
};

} // namespace stallview
