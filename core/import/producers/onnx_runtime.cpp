#include "core/import/producers/producer.h"

namespace stallview {

/// ONNX Runtime. Its kernels are in the host's process, and have no launch.
Producer onnxRuntimeProducer() {
    return {
        "ONNX Runtime",
        "Session",
        {
            {"Session", "model_run", state::Running, SliceRole::Step},
            {"Node", ".*_kernel_time", state::Running, SliceRole::Operator},
        },
    };
}

} // namespace stallview
