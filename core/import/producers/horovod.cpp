#include "core/import/producers/producer.h"

namespace stallview {

Producer horovodProducer() {
    return {
        "Horovod",
        "",
        {
            {"*", "NEGOTIATE_.*", state::Waiting, SliceRole::Negotiation},
            {"*", "WAIT_FOR_(OTHER_TENSOR_)?DATA", state::Waiting},
        },
    };
}

} // namespace stallview
