#include "core/import/producers/producer.h"

namespace stallview {

/// PyTorch's profiler, Kineto. Its categories were capitalised until 2022.
Producer pytorchProducer() {
    using enum SliceRole;
    constexpr std::string_view kHost = "cpu_op|Operator|user_annotation";
    constexpr std::string_view kPython = "python_function";
    return {
        "PyTorch",
        "cpu_op|Operator|python_function|user_annotation|cuda_runtime",
        {
            // These are on a device's streams, but are no work of the device.
            {"gpu_user_annotation", "", state::Span, Annotation},
            {"cuda_profiler_range|xpu_scope_profiler", "", state::Span},
            {"cuda_sync", "Stream Wait Event", state::Waiting, DeviceWait},
            {"cuda_sync|cuda_event|xpu_sync", "", state::Waiting},

            {"overhead", "Lazy .*|.*Module Loading", state::Running, LazyLoading,
             LaneRole::Overhead},
            {"overhead", "Command Buffer Full", state::Span, None, LaneRole::Overhead},
            {"overhead",
             "Activity Buffer Request|Buffer Flush|Instrumentation|Resource|Driver "
             "Compiler|Unrecognized",
             state::Running, ProfilerOverhead, LaneRole::Overhead},
            {"Trace", "PyTorch Profiler.*", state::Span},
            {"|cpu_instant_event", R"(\[memory\])", state::Running, MemoryEvent},

            {"*", R"(ProfilerStep#.*)", state::Span, Step},
            // vLLM and SGLang mark each step of their engines.
            {"user_annotation", R"(execute_(\d+_)?context_.*|execute_new_\d+.*|step\[.*)",
             state::Span, Step},
            {"*", R"(enumerate\(DataLoader\).*)", state::Loading},
            {kHost, R"(.*\(dynamo_timed\)|CachingAutotuner\..*)", state::Running, Compilation},
            {kHost, "Torch-Compiled Region.*", state::Running, CompiledCode},
            {kHost, "record_param_comms", state::Running, Collective},
            // Through NVTX and roctx, operators are ranges like the program's own.
            {"user_annotation",
             R"((aten|c10d|inductor|torchvision|fbgemm|xformers|flash_attn\w*|vllm|sgl_kernel|_\w+)::\w+)"
             R"(|autograd::engine::evaluate_function: .*|[A-Z]\w*Backward\d)",
             state::Running, Operator},
            {"user_annotation", "", state::Span, Annotation},
            {kHost, "", state::Running, Operator},

            {kPython, "nn\\.Module: .*", state::Running, Module},
            {kPython, R"((.*/)?torch/utils/data/dataloader\.py\(\d+\): __next__)", state::Loading,
             LibraryCode},
            {kPython,
             R"((.*/)?torch/(autograd/profiler|profiler/profiler)\.py\(\d+\): (start|stop|step|start_trace|stop_trace|_transit_action|_start_trace))",
             state::Running, ProfilerOverhead},
            {kPython,
             R"((.*/)?(torch/_dynamo/convert_frame\.py\(\d+\): _compile|triton/compiler/compiler\.py\(\d+\): compile|triton/runtime/autotuner\.py\(\d+\): _bench))",
             state::Running, Compilation},
            {kPython,
             R"(((.*/)?(torch/(nn/modules/(module|container)|_ops|_tensor|overrides|_jit_internal|_compile|utils/_\w+)"
             R"(|_dynamo/(eval_frame|external_utils)|autograd/(function|graph|grad_mode)|amp/\w+|_library/\w+))"
             R"(|multiprocessing/(spawn|process)|contextlib|functools|runpy)\.py|threading\.py|<string>|<frozen runpy>)\(\d+\): .*|.*: __torch_(function|dispatch)__)",
             state::Running, FrameworkCode},
            // Kineto drops the folder of installed packages from a path, so only names tell them.
            {kPython,
             R"(<.*|(.*/)?(site-packages|dist-packages|torch|torchvision|triton|numpy|scipy|PIL|pandas|tqdm)"
             R"(|multiprocessing|concurrent|asyncio|logging|collections|importlib|json|re)/.*)"
             R"(|(typing|copy|queue|selectors|socket|pickle|inspect|enum|abc|os|dataclasses|weakref|random)\.py\(.*)",
             state::Running, LibraryCode},
            {kPython, "", state::Running, OwnCode},
        },
        {
            {"Spans", "", LaneRole::Summary},
            {"", "PyTorch Profiler", LaneRole::Summary},
        },
        false,
        true,
    };
}

} // namespace stallview
