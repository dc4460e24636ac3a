#include "core/base/memory.h"

#include "core/base/units.h"

#include <algorithm>
#include <fstream>
#include <malloc.h>
#include <string>
#include <sys/resource.h>
#include <unistd.h>

namespace stallview {
namespace {

std::uint64_t pageSize() {
    return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// The least cap in `file` from the cgroup at `path` up to the root: a parent's cap binds too.
std::uint64_t leastCap(const std::string& root, std::string path, const std::string& file) {
    std::uint64_t least = UINT64_MAX;
    for (;;) {
        std::uint64_t cap = 0;
        if (std::ifstream(std::string(root).append(path).append(file)) >> cap)
            least = std::min(least, cap);
        const std::size_t slash = path.rfind('/');
        if (slash == std::string::npos)
            return least;
        path.resize(slash);
    }
}

struct MemoryUse {
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
};

MemoryUse memoryUse() {
    MemoryUse pages;
    std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
    return {pages.mapped * pageSize(), pages.resident * pageSize()};
}

/// `ulimit -v` in bytes, or RLIM_INFINITY.
std::uint64_t addressSpaceLimit() {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return limit.rlim_cur;
}

/// A tenth stays free for the stacks of new threads. Qt waits for ever for one that cannot start.
bool fitsAddressSpace(const MemoryUse& use, std::uint64_t bytes) {
    const std::uint64_t usable = addressSpaceLimit() / 10 * 9;
    return bytes <= usable && use.mapped <= usable - bytes;
}

struct ThreadAllowance {
    std::uint64_t limit = 0; // 0: the thread works for no job
    std::uint64_t bytesSinceCheck = 0;
    bool exempt = false;
};

constinit thread_local ThreadAllowance threadAllowance;

} // namespace

std::uint64_t cgroupMemoryCap(const std::string& root) {
    std::uint64_t least = UINT64_MAX;
    const std::string mounts = root + "/sys/fs/cgroup/";
    std::ifstream groups(root + "/proc/self/cgroup");
    // A line is "ID:CONTROLLERS:PATH", and the path may hold colons too.
    for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                            std::getline(groups, controllers, ':') &&
                                            std::getline(groups, path);) {
        if (controllers.empty())
            least = std::min({least, leastCap(mounts, path, "/memory.max"),
                              leastCap(mounts, path, "/memory.high")});
        else if (std::string(",").append(controllers).append(",").find(",memory,") !=
                 std::string::npos)
            least = std::min({least, leastCap(mounts + controllers, path, "/memory.limit_in_bytes"),
                              leastCap(mounts + "memory", path, "/memory.limit_in_bytes")});
    }
    return least;
}

std::uint64_t residentMemory() {
    return memoryUse().resident;
}

std::uint64_t memoryInUse() {
    malloc_trim(0);
    return residentMemory();
}

bool hasRoomFor(std::uint64_t bytes, std::uint64_t limit) {
    const auto fits = [&] {
        const MemoryUse use = memoryUse();
        return bytes <= limit && use.resident <= limit - bytes && fitsAddressSpace(use, bytes);
    };
    if (fits())
        return true;
    // The allocator may still hold what a closed trace or a refused load has freed.
    malloc_trim(0);
    return fits();
}

std::string describeShortage(std::uint64_t bytes, std::uint64_t limit) {
    if (addressSpaceLimit() != RLIM_INFINITY && !fitsAddressSpace(memoryUse(), bytes))
        return "this needs more memory than the limit of " + formatBytes(addressSpaceLimit()) +
               " that `ulimit -v` sets; raise that, use fewer --jobs or use a shorter trace";
    return "this needs more than the memory limit of " + formatBytes(limit) +
           "; raise it with --max-memory or use a shorter trace";
}

std::uint64_t defaultMemoryLimit() {
    static const std::uint64_t limit =
        std::min({static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * pageSize(),
                  cgroupMemoryCap(), addressSpaceLimit()}) /
        5 * 4;
    return limit;
}

void countAllocation(std::size_t bytes) {
    // Asking the kernel costs microseconds, so a thread asks once for each hundredth of the limit.
    constexpr std::uint64_t kChecksPerLimit = 100;
    constexpr std::uint64_t kFewestBytes = std::uint64_t{1} << 20;
    ThreadAllowance& allowance = threadAllowance;
    allowance.bytesSinceCheck += bytes;
    if (allowance.bytesSinceCheck < kFewestBytes || allowance.limit == 0 ||
        allowance.bytesSinceCheck < allowance.limit / kChecksPerLimit)
        return;
    allowance.bytesSinceCheck = 0;
    // The margin lets a checkpoint, which is the tidier place to stop, usually come first.
    const std::uint64_t margin = std::min(allowance.limit / 25, UINT64_MAX - allowance.limit);
    if (!allowance.exempt && std::uncaught_exceptions() == 0 &&
        !hasRoomFor(bytes, allowance.limit + margin))
        throw AllocationRefused(describeShortage(bytes, allowance.limit));
}

void holdThreadTo(std::uint64_t limit) noexcept {
    threadAllowance.limit = limit;
}

void neverRefuseThisThread() noexcept {
    threadAllowance.exempt = true;
}

void tuneAllocator() {
    // Readers allocate and free blocks of a few hundred KiB, which by default would each cost a
    // system call and fresh pages.
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    // Each further arena would take 64 MiB of address space, used or not.
    if (addressSpaceLimit() != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

} // namespace stallview
