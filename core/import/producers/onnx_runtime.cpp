#include "core/import/producers/producer.h"

namespace stallview {

/// ONNX Runtime. Its kernels have the category "Kernel", and no launch.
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
