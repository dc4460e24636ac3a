#include "core/base/memory.h"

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

std::uint64_t cgroupCap() {
    std::uint64_t least = UINT64_MAX;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::string path = line.substr(line.rfind(':') + 1);
        if (line.starts_with("0::"))
            least = std::min(least, leastCap("/sys/fs/cgroup", path, "/memory.max"));
        else if (line.find(":memory:") != std::string::npos)
            least =
                std::min(least, leastCap("/sys/fs/cgroup/memory", path, "/memory.limit_in_bytes"));
    }
    return least;
}

} // namespace

std::uint64_t residentMemory() {
    std::uint64_t mappedPages = 0;
    std::uint64_t residentPages = 0;
    std::ifstream("/proc/self/statm") >> mappedPages >> residentPages;
    return residentPages * pageSize();
}

std::uint64_t memoryInUse() {
    malloc_trim(0);
    return residentMemory();
}

bool hasRoomFor(std::uint64_t bytes, std::uint64_t limit) {
    // The allocator may still hold what a closed trace or a refused load has freed.
    return bytes <= limit && (residentMemory() <= limit - bytes || memoryInUse() <= limit - bytes);
}

std::uint64_t defaultMemoryLimit() {
    static const std::uint64_t limit = [] {
        std::uint64_t allowed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * pageSize();
        allowed = std::min(allowed, cgroupCap());
        rlimit addressSpace{};
        if (getrlimit(RLIMIT_AS, &addressSpace) == 0)
            allowed = std::min<std::uint64_t>(allowed, addressSpace.rlim_cur);
        return allowed / 5 * 4;
    }();
    return limit;
}

void tuneAllocator() {
    // Readers allocate and free blocks of a few hundred KiB, which by default would each cost a
    // system call and fresh pages.
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

} // namespace stallview
