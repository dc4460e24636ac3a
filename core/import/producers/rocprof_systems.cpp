#include "core/import/producers/producer.h"

namespace stallview {

/// The Perfetto traces of rocprof-sys, of its forerunner Omnitrace and of rocprofv3. Their reader
/// gives HIP's calls and work PyTorch's categories, whose rules then apply.
Producer rocprofSystemsProducer() {
    using enum SliceRole;
    return {
        "AMD profiler",
        "rocm_profiler",
        {
            {"pthread", "pthread_(mutex_lock|rwlock_(rd|wr)lock|spin_lock)", state::Waiting,
             LockWait},
            {"pthread", "pthread_(mutex|rwlock|spin)_unlock", state::Running, LockRelease},
            {"pthread", "pthread_join", state::Waiting, Join},
            {"pthread", "pthread_barrier_wait", state::Waiting},
        },
    };
}

} // namespace stallview
