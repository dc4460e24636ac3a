#include "core/import/producers/producer.h"

namespace stallview {

bool isDeviceCategory(std::string_view category) {
    return category != "kernel" && category != "memcpy" && category != "memset";
}

/// The calls and work of CUDA, HIP and Level Zero, as any profiler records them. XLA and rocprof
/// give the calls no category.
Producer gpuRuntimeProducer() {
    using enum SliceRole;
    constexpr std::string_view kCalls = "cuda_runtime|cuda_driver|Runtime|xpu_runtime|xpu_driver|"
                                        "privateuse1_runtime|privateuse1_driver";
    constexpr std::string_view kCallsOrNone = "|cuda_runtime|cuda_driver|Runtime|xpu_runtime|xpu_"
                                              "driver|privateuse1_runtime|privateuse1_driver";
    return {
        "GPU runtime",
        "",
        {
            {"kernel|Kernel|concurrent_kernel", "", state::Compute},
            {"gpu_memcpy|gpu_memset|memcpy|memset|Memcpy|Memset", "", state::Transfer},
            {kCallsOrNone, R"((cu|cuda|hip|ze)\w*Synchronize(_\w+)?|ur(Event|Queue)(Wait|Finish))",
             state::Waiting, Synchronisation},
            {kCallsOrNone,
             R"((cu|cuda|hip)\w*(Launch(Cooperative)?Kernel\w*|GraphLaunch\w*)|urEnqueueKernelLaunch)",
             state::Runtime, Launch},
            // An asynchronous copy blocks too if the host's memory is not pinned.
            {kCallsOrNone, R"((cu|cuda|hip)Memcpy\w*)", state::Runtime, BlockingCopy},
            {kCallsOrNone,
             R"((cuda|hip)(Malloc|Free|Host(Alloc|Malloc|Free|Register))(Host|Managed)?(_v\d+)?|cuMem(Alloc|Free|HostAlloc|Create|Map|Unmap|Release)(_v\d+)?)",
             state::Runtime, Allocation},
            {kCallsOrNone, R"((cu|cuda|hip)StreamBeginCapture\w*)", state::Runtime, CaptureBegin},
            {kCallsOrNone, R"((cu|cuda|hip)StreamEndCapture\w*)", state::Runtime, CaptureEnd},
            {kCallsOrNone, R"((cu|hip)(Module|Library)Load\w*|(cu|cuda|hip)GraphInstantiate\w*)",
             state::Runtime, LazyLoading},
            // This is how a HIP call blocks, and that call says what for.
            {"cuda_driver", R"(hsa_(amd_)?signal_wait\w*)", state::Waiting, FrameworkCode},
            {"*", ".*Synchronize", state::Waiting, Synchronisation},
            {kCalls, "", state::Runtime, RuntimeCall},
            {"", R"((cuda|hip)[A-Z]\w+)", state::Runtime, RuntimeCall},
        },
    };
}

} // namespace stallview
