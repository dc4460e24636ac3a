#include "core/import/producers/producer.h"

namespace stallview {

/// PyTorch's collectives on CPUs. They run on helper threads, while the caller waits elsewhere.
Producer glooProducer() {
    using enum SliceRole;
    return {
        "gloo",
        "",
        {
            {"*", "gloo:(send|recv.*)", state::Waiting, MessageWait},
            {"*", R"(gloo:\w+)", state::Waiting, Collective},
        },
        {
            {"", ".*pt_gloo_runloop.*", LaneRole::Background},
        },
    };
}

} // namespace stallview
