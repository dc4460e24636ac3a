#include "core/import/producers/producer.h"

namespace stallview {

/// Chromium and Node. Their main threads are event loops, which the other threads serve.
Producer browserProducer() {
    using enum SliceRole;
    return {
        "Chromium",
        "",
        {
            {"*", R"((MessageLoop::|ThreadControllerImpl::)?RunTask|V8\.DeserializeIsolate)",
             state::Running, EventTask},
            {"node,node.environment", "", state::Running, EventTask},
            {"node,node.threadpoolwork,node.threadpoolwork.sync", "", state::Running, None,
             LaneRole::Background},
        },
        {
            {"",
             R"(Chrome_\w+Thread|(Viz)?Compositor(Thread|TileWorker.*)?|ThreadPool\w+(Worker|Thread).*|WorkerPool/\d+)"
             R"(|PAC thread #\d+|NetworkChangeNotifier|PlatformWorkerThread|V8 ?Worker.*)",
             LaneRole::Background},
        },
    };
}

} // namespace stallview
