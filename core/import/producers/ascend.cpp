#include "core/import/producers/producer.h"

namespace stallview {

/// Huawei's profiler for Ascend NPUs.
Producer ascendProducer() {
    return {
        "Ascend",
        "Ascend Hardware",
        {
            {"", "AscendCL@aclrtSynchronize.*", state::Waiting, SliceRole::Synchronisation},
            {"", "AscendCL@aclrtMemcpy", state::Runtime, SliceRole::BlockingCopy},
            {"", "(AscendCL|Runtime|Node)@.*", state::Runtime},
        },
        {
            {"Ascend Hardware", "", LaneRole::Device, "NPU 0"},
            // The operators of a group are its collectives, and the planes repeat them task by
            // task.
            {"HCCL|Communication", ".*Communication", LaneRole::Device, "NPU 0",
             state::Communication},
            {"HCCL|Communication", "Plane .*", LaneRole::Summary},
            {"Overlap Analysis", "", LaneRole::Summary},
        },
    };
}

} // namespace stallview
