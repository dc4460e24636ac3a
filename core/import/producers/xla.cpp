#include "core/import/producers/producer.h"

namespace stallview {

/// The profiler of TensorFlow 2 and JAX, which writes no categories, and TensorFlow 1's timeline.
Producer xlaProducer() {
    constexpr std::string_view kDevice = R"(.*/device:([GT]PU):(\d+)(?: \(pid \d+\))?)";
    return {
        "XLA",
        R"(.*/host:CPU.*|.*/device:[GT]PU:\d+.*|/job:.* Compute)",
        {
            {"", "IteratorGetNext.*", state::Loading},
            {"", "backend_compile.*|PJRT_Client_Compile|XlaCompile.*", state::Running,
             SliceRole::Compilation},
        },
        {
            {kDevice, "Stream #.*", LaneRole::Device, R"(\1 \2)"},
            {R"(.*/device:(TPU):(\d+)(?: \(pid \d+\))?)", "XLA Ops", LaneRole::Device, R"(\1 \2)"},
            // "XLA Ops", "XLA Modules", "Steps" and the rest repeat the streams.
            {kDevice, "", LaneRole::Summary},
            {".*stream:all.*", "", LaneRole::Summary},
            {R"((?i).*/(?:device:)?gpu:(\d+)/stream:\d+ Compute)", "", LaneRole::Device,
             R"(GPU \1)"},
            {R"((?i).*/(?:device:)?gpu:(\d+)/memcpy Compute)", "", LaneRole::Device, R"(GPU \1)",
             state::Transfer},
        },
    };
}

} // namespace stallview
