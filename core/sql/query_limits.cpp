#include "core/sql/query_limits.h"

#include "core/base/memory.h"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <new>
#include <sqlite3.h>

namespace stallview {
namespace {

// SQLite has one heap limit for the whole process, so the last query to end lifts it.
std::mutex heapLimitMutex;
int heapLimitUsers = 0;

std::int64_t largestRequest(bool forget) {
    sqlite3_int64 last = 0;
    sqlite3_int64 largest = 0;
    sqlite3_status64(SQLITE_STATUS_MALLOC_SIZE, &last, &largest, forget);
    return largest;
}

thread_local std::uint64_t spillLimit = UINT64_MAX;

/// Stored behind the system's own file object, which is pointed at these methods.
struct CappedFile {
    sqlite3_io_methods methods;
    const sqlite3_io_methods* original;
};

sqlite3_vfs* systemVfs() {
    static sqlite3_vfs* const vfs = sqlite3_vfs_find(nullptr);
    return vfs;
}

std::size_t cappedFileOffset() {
    constexpr std::size_t kAlignment = alignof(CappedFile);
    return (static_cast<std::size_t>(systemVfs()->szOsFile) / kAlignment + 1) * kAlignment;
}

int writeCapped(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    if (static_cast<std::uint64_t>(offset + size) > spillLimit)
        return SQLITE_FULL;
    return reinterpret_cast<const CappedFile*>(file->pMethods)
        ->original->xWrite(file, bytes, size, offset);
}

int openCapped(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags,
               int* usedFlags) {
    const int result = systemVfs()->xOpen(systemVfs(), name, file, flags, usedFlags);
    if (result != SQLITE_OK)
        return result;
    auto* capped = new (reinterpret_cast<std::byte*>(file) + cappedFileOffset())
        CappedFile{*file->pMethods, file->pMethods};
    capped->methods.iVersion = 1; // later versions map the file, which counts as memory
    capped->methods.xWrite = writeCapped;
    file->pMethods = &capped->methods;
    return SQLITE_OK;
}

void registerCappedVfs() {
    static sqlite3_vfs vfs = *systemVfs();
    vfs.zName = "stallview-capped";
    vfs.szOsFile = static_cast<int>(cappedFileOffset() + sizeof(CappedFile));
    vfs.xOpen = openCapped;
    sqlite3_vfs_register(&vfs, 0);
}

} // namespace

std::uint64_t memoryLimitOf(const Job& job) {
    return job.memoryLimit != 0 ? job.memoryLimit : defaultMemoryLimit();
}

SqliteHeapLimit::SqliteHeapLimit(const Job& job) {
    constexpr std::uint64_t kLeast = std::uint64_t{4} << 20;
    const std::uint64_t limit = std::min<std::uint64_t>(memoryLimitOf(job), INT64_MAX / 2);
    const std::uint64_t resident = residentMemory();
    // Only near the limit is it worth the time to leave out what was freed.
    const std::uint64_t used = resident > limit / 2 ? memoryInUse() : resident;
    const std::uint64_t free = limit - std::min(limit, used);
    // The rest is for copies of the result on their way out.
    m_allowance = static_cast<std::int64_t>(std::max(kLeast, free / 2));
    const std::lock_guard lock(heapLimitMutex);
    ++heapLimitUsers;
    sqlite3_hard_heap_limit64(sqlite3_memory_used() + m_allowance);
    largestRequest(true);
}

void SqliteHeapLimit::check() const {
    constexpr std::int64_t kNearlyTheLongestValue = 990'000'000;
    if (largestRequest(false) > std::min(m_allowance / 4 * 3, kNearlyTheLongestValue))
        throw SqliteError("a value is too large", SQLITE_NOMEM);
}

SqliteHeapLimit::~SqliteHeapLimit() {
    const std::lock_guard lock(heapLimitMutex);
    if (--heapLimitUsers == 0) {
        sqlite3_hard_heap_limit64(0);
        sqlite3_soft_heap_limit64(0);
    }
}

Database openScratchDatabase(const Job& job) {
    static std::once_flag once;
    std::call_once(once, registerCappedVfs);
    spillLimit = memoryLimitOf(job);
    return {"file::memory:?vfs=stallview-capped",
            SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI};
}

} // namespace stallview
