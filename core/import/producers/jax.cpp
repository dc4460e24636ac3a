#include "core/import/producers/producer.h"

namespace stallview {

/// The host threads of JAX and TensorFlow 2, whose Python frames begin with "$".
Producer jaxProducer() {
    using enum SliceRole;
    return {
        "XLA host",
        "",
        {
            {"", R"(\$time sleep)", state::Waiting, Sleep},
            {"", R"(\$queue\.py:\d+ get)", state::Waiting, QueueGet},
            {"", R"(\$queue\.py:\d+ put)", state::Waiting, QueuePut},
            {"", R"(\$threading\.py:\d+ wait)", state::Waiting, SignalWait},
            {"",
             R"(\$threading\.py:\d+ join|Wait for LaunchOnDevice completion|.*::(Await|BlockHostUntilReady)|.*\(wait for completion\))",
             state::Waiting, Join},
            {"",
             R"(\$(threading|contextlib|functools|profiler|traceback_util|pjit|pmap|pxla|api|core|dispatch|array)\.py:\d+ .*)",
             state::Running, FrameworkCode},
            {"", R"(\$.*\.py:\d+ .*)", state::Running, OwnCode},
            {"", R"(EagerExecute.*|EagerLocalExecute.*|TFE_Py_\w+)", state::Running, Operator},
        },
        {
            {".*/host:CPU.*", "tf_.*", LaneRole::Background},
        },
    };
}

} // namespace stallview
