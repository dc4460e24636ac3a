#include "core/import/producers/producer.h"

namespace stallview {

/// The databases of rocprofv3 and the rpd tracer. Their reader gives slices PyTorch's categories,
/// whose rules then apply.
Producer rocpdProducer() {
    return {
        "ROCm profiler",
        "rocm_database",
        {
            // The rpd tracer lists its own work and the program's ranges among the calls.
            {"rpd_range", R"(\w+Table::writeRows|hcc_activity_callback|rpdflush)", state::Running,
             SliceRole::ProfilerOverhead},
            {"rpd_range", "", state::Span, SliceRole::Annotation},
            {"gpu_marker", "", state::Span},
        },
    };
}

} // namespace stallview
