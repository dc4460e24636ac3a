#include "core/import/producers/producer.h"

namespace stallview {

/// SageMaker Debugger.
Producer sageMakerProducer() {
    return {
        "SageMaker Debugger",
        "start_time_since_epoch_in_micros",
        {
            {"*", R"(Step:ModeKeys\..*)", state::Running, SliceRole::Step},
            {"*", "dataset::GetNext", state::Waiting, SliceRole::Prefetch},
        },
        {},
        true,
    };
}

} // namespace stallview
