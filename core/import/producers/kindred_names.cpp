#include "core/import/producers/kindred_names.h"

#include <re2/re2.h>
#include <span>

namespace stallview {

std::string withoutVendor(std::string name, bool isOnDevice) {
    using Rewrite = std::pair<RE2, const char*>;
    static const Rewrite kCalls[] = {
        {R"(^(?:cuda|cu|hip)([A-Z][a-zA-Z0-9]*?)(?:R0\d00)?(?:_v\d+|_pt\w\w|_spt)*$)", R"(gpu\1)"},
        {R"(^gpu\w*Launch\w*Kernel\w*$)", "gpuLaunchKernel"},
        {R"(^gpu(Memcpy|Memset)\w*$)", R"(gpu\1)"},
        {R"(^gpu(?:MemHostAlloc|MemAllocHost|HostAlloc|MallocHost)$)", "gpuHostMalloc"},
        {R"(^gpu(?:Mem)?FreeHost$)", "gpuHostFree"},
        {"^gpuMemAlloc", "gpuMalloc"},
        {"^gpuMemFree", "gpuFree"},
        {"^gpuCtxSynchronize$", "gpuDeviceSynchronize"},
    };
    static const Rewrite kWork[] = {
        {R"((?i)^(?:mem\w*|)(?:cpy|copy)[ _]?([hd])(?:ost|evice)?_?(?:to|2)_?([hd]).*)",
         R"(Memcpy \1to\2)"},
        {R"((?i)^(?:memset|(?:__amd_rocclr_)?fillBuffer).*)", "Memset"},
        // Some profilers give a kernel's parameters, or the suffix of its symbol.
        {R"(^(\w+)(?:\(.*|\.kd)$)", R"(\1)"},
    };
    if (!isOnDevice && !name.starts_with("cu") && !name.starts_with("hip"))
        return name;
    for (const auto& [pattern, replacement] :
         isOnDevice ? std::span<const Rewrite>(kWork) : std::span<const Rewrite>(kCalls))
        RE2::Replace(&name, pattern, replacement);
    return name;
}

} // namespace stallview
