#include "core/import/producers/producer.h"

namespace stallview {

/// The JSON of AMD's rocprof, which has a process for each GPU, for copies and for each API.
Producer rocprofProducer() {
    return {
        "rocprof",
        "CPU H(IP|SA) API",
        {},
        {
            {R"(GPU ?(\d+))", "", LaneRole::Device, R"(GPU \1)"},
            {R"(GPU Barriers\d+)", "", LaneRole::Summary},
            {"COPY", "", LaneRole::Device, "GPU 0", state::Transfer},
        },
    };
}

} // namespace stallview
