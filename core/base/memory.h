#pragma once

#include "core/base/error.h"

#include <cstdint>
#include <new>
#include <string>

namespace stallview {

/// Work went past its job's memory limit. That is no one file's fault, so it ends the whole job.
class MemoryLimitError : public Error {
public:
    using Error::Error;
};

/// The same, thrown by an allocation; see countAllocation().
class AllocationRefused : public std::bad_alloc {
public:
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the member only holds the text.
    explicit AllocationRefused(const std::string& message) : m_reason(message) {}
    [[nodiscard]] const char* what() const noexcept override { return m_reason.what(); }

private:
    MemoryLimitError m_reason;
};

/// Bytes of this process that are in RAM now.
[[nodiscard]] std::uint64_t residentMemory();

/// The same, after the allocator has given back what was freed. That can take milliseconds.
[[nodiscard]] std::uint64_t memoryInUse();

/// Whether the process stays within `limit`, and clear of `ulimit -v`, if it takes `bytes` more.
[[nodiscard]] bool hasRoomFor(std::uint64_t bytes, std::uint64_t limit);

/// What to tell the user when hasRoomFor() is false.
[[nodiscard]] std::string describeShortage(std::uint64_t bytes, std::uint64_t limit);

/// The least memory cap on this process's cgroups and their parents, or UINT64_MAX. `root` stands
/// for the root of the file system.
[[nodiscard]] std::uint64_t cgroupMemoryCap(const std::string& root = {});

/// 80% of the least of the machine's memory, the cgroup's cap and `ulimit -v`.
[[nodiscard]] std::uint64_t defaultMemoryLimit();

/// For a program's `operator new`, so that the limit holds between checkpoints too. Throws
/// AllocationRefused if `bytes` more would pass the limit of the job that this thread works for.
void countAllocation(std::size_t bytes);
/// Sets that limit. A job's checkpoints call this.
void holdThreadTo(std::uint64_t limit) noexcept;
/// For a thread that cannot recover from a failed allocation, such as a window's.
void neverRefuseThisThread() noexcept;

/// Suits the process's allocator to loading. For a program to call once, at its start.
void tuneAllocator();

} // namespace stallview
