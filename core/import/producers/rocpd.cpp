#include "core/import/producers/producer.h"

namespace stallview {

/// The databases of rocprofv3 and the rpd tracer. Their reader gives slices PyTorch's categories,
/// whose rules then apply.
Producer rocpdProducer() {
    return {
        "ROCm profiler",
        "rocm_database",
        {
            // The rpd tracer lists its own work among the program's calls.
            {"cuda_runtime", R"(\w+Table::writeRows|hcc_activity_callback|rpdflush)",
             state::Running, SliceRole::ProfilerOverhead},
            // This is how a HIP call blocks, and that call says what for.
            {"cuda_driver", R"(hsa_(amd_)?signal_wait\w*)", state::Waiting,
             SliceRole::FrameworkCode},
            {"gpu_marker", "", state::Span},
        },
    };
}

} // namespace stallview
