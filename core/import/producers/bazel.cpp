#include "core/import/producers/producer.h"

namespace stallview {

Producer bazelProducer() {
    using enum SliceRole;
    return {
        "Bazel",
        R"(otherData\.(bazel_version|output_base))",
        {
            {"action processing", "", state::Running, BuildStep},
            {"critical path component", "", state::Running, CriticalStep, LaneRole::Summary},
            {"gc notification", "", state::Running, None, LaneRole::Summary},
            {"action resource lock", "", state::Waiting},
            // The main thread only hands work to the evaluators.
            {"build phase marker|skyframe evaluator", "", state::Running, None,
             LaneRole::Background},
        },
        {
            {"", "Critical Path|Garbage Collector", LaneRole::Summary},
            {"", "skyframe-evaluator-cpu-heavy-.*", LaneRole::Background},
        },
    };
}

} // namespace stallview
