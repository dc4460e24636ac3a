#include "core/import/producers/producer.h"

namespace stallview {

/// Android apps, with the loops of Flutter and Lynx. A few threads are event loops, which the
/// runtime's own threads and the app's pools serve.
Producer androidProducer() {
    return {
        "Android",
        "",
        {
            {"*",
             R"(Looper\.dispatch: .*|Choreographer#(doFrame|onVsync).*|DrawFrames? .*|MessageLoop::FlushTasks)",
             state::Running, SliceRole::EventTask},
        },
        {
            {"",
             R"([Bb]inder:\d+_\w+|hwuiTask\d+|HeapTaskDaemon|Finalizer\w+|ReferenceQueueD\w*|Jit thread pool)"
             R"(|Profile Saver|GPU completion|HWC release|allocateBuffers|Fresco\w+|Lynx\w+Task\d+)",
             LaneRole::Background},
        },
    };
}

} // namespace stallview
