#pragma once

#include "core/model/slice.h"
#include "core/model/state.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stallview::chrome {

/// Positions in chromeStates().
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

/// The classes of cause: a wait's category, and Cause::kind.
namespace kind {
inline constexpr std::string_view kHost = "host";
inline constexpr std::string_view kCommunication = "communication";
inline constexpr std::string_view kTransfer = "transfer";
inline constexpr std::string_view kQueued = "queued";
inline constexpr std::string_view kUnknown = "unknown";
inline constexpr std::string_view kIdle = "idle";
inline constexpr std::string_view kFlow = "flow";
inline constexpr std::string_view kWait = "wait";
inline constexpr std::string_view kStraggler = "straggler";
} // namespace kind

/// The name of a host stall that no single slice accounts for.
inline constexpr std::string_view kUntraced = "untraced or many small operations";

[[nodiscard]] std::vector<State> chromeStates();

[[nodiscard]] constexpr bool isDeviceWork(StateId id) noexcept {
    return id <= state::Transfer;
}

/// A call to the GPU's runtime or driver, which may have launched a kernel.
[[nodiscard]] bool isRuntimeCategory(std::string_view category);
/// PyTorch's "ProfilerStep#12".
[[nodiscard]] bool isStepName(std::string_view name) noexcept;
/// Horovod's wait for every rank to ask for a collective.
[[nodiscard]] bool isNegotiation(std::string_view name) noexcept;

/// Tells a slice's state from its name and category.
class Classifier {
public:
    /// See ReadOptions::waitNames.
    explicit Classifier(const std::optional<std::vector<std::string>>& waitNames);

    [[nodiscard]] StateId stateOf(std::string_view name, std::string_view category) const;

private:
    std::vector<std::string> m_waitNames;
};

} // namespace stallview::chrome
