#pragma once

#include "core/model/roles.h"
#include "core/model/state.h"

#include <vector>

// The states that every event format shares, so that their traces can be compared and diagnosed
// by the same rules.
namespace stallview {

/// Positions in eventStates().
namespace state {
inline constexpr StateId Compute = 0;
inline constexpr StateId Communication = 1;
inline constexpr StateId Transfer = 2;
inline constexpr StateId Running = 3;
inline constexpr StateId Runtime = 4;
inline constexpr StateId Loading = 5;
inline constexpr StateId Waiting = 6;
inline constexpr StateId Span = 7;
inline constexpr StateId Async = 8;
} // namespace state

[[nodiscard]] std::vector<State> eventStates();

[[nodiscard]] constexpr bool isDeviceWork(StateId id) noexcept {
    return id <= state::Transfer;
}

[[nodiscard]] constexpr bool isHostWork(StateId id) noexcept {
    return id >= state::Running && id <= state::Loading;
}

/// Whether a slice in this role can be a launch or a device's work. The arguments of the others,
/// which are most of a trace, need not be read to join launches.
[[nodiscard]] constexpr bool mayHaveCorrelation(SliceRole role) noexcept {
    return role < SliceRole::Compilation;
}

} // namespace stallview
