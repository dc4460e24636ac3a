#pragma once

#include "core/base/error.h"

#include <cstdint>

namespace stallview {

/// Work went past its job's memory limit. That is no one file's fault, so it ends the whole job.
class MemoryLimitError : public Error {
public:
    using Error::Error;
};

/// Bytes of this process that are in RAM now.
[[nodiscard]] std::uint64_t residentMemory();

/// The same, after the allocator has given back what was freed. That can take milliseconds.
[[nodiscard]] std::uint64_t memoryInUse();

/// Whether the process stays within `limit` if it takes `bytes` more.
[[nodiscard]] bool hasRoomFor(std::uint64_t bytes, std::uint64_t limit);

/// 80% of the least of the machine's memory, the cgroup's cap and `ulimit -v`.
[[nodiscard]] std::uint64_t defaultMemoryLimit();

/// Suits the process's allocator to loading. For a program to call once, at its start.
void tuneAllocator();

} // namespace stallview
