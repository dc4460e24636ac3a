#include "core/import/producers/producer.h"

namespace stallview {

Producer bazelProducer() {
    return {
        "Bazel",
        R"(otherData\.(bazel_version|output_base))",
        {},
        {
            {"", "Critical Path|Garbage Collector", LaneRole::Summary},
        },
    };
}

} // namespace stallview
