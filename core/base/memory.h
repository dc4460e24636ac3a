#pragma once

#include <cstdint>

namespace stallview {

/// Bytes of this process that are in RAM now.
[[nodiscard]] std::uint64_t residentMemory();

/// 80% of the least of the machine's memory, the cgroup's cap and `ulimit -v`.
[[nodiscard]] std::uint64_t defaultMemoryLimit();

} // namespace stallview
