#include "core/import/producers/producer.h"

namespace stallview {

/// A ninja log that ninjatracing has converted. Each lane is a job slot.
Producer ninjaProducer() {
    using enum SliceRole;
    return {
        "ninja",
        "targets",
        {
            {"targets", "", state::Running, BuildStep},
        },
    };
}

} // namespace stallview
