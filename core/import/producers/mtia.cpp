#include "core/import/producers/producer.h"

namespace stallview {

/// Kineto on Meta's MTIA accelerators.
Producer mtiaProducer() {
    return {
        "MTIA",
        "mtia_ccp_events",
        {
            {"mtia_ccp_events", "", state::Compute},
            {"mtia_runtime", "", state::Runtime, SliceRole::RuntimeCall},
        },
    };
}

} // namespace stallview
