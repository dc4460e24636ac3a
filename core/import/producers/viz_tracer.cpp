#include "core/import/producers/producer.h"

namespace stallview {

/// VizTracer, which names a Python frame "function (file:line)" and a C function by its module.
Producer vizTracerProducer() {
    using enum SliceRole;
    constexpr std::string_view kFrame = "fee|FEE";
    return {
        "VizTracer",
        R"(viztracer_metadata\..*|fee|FEE)",
        {
            {kFrame,
             R"(_(thread|multiprocessing)\.\w+\.(acquire|__enter__)|(Bounded)?Semaphore\.acquire \(.*threading\.py:\d+\))",
             state::Waiting, LockWait},
            {kFrame,
             R"(_(thread|multiprocessing)\.\w+\.(release|__exit__)|(Bounded)?Semaphore\.release \(.*threading\.py:\d+\))",
             state::Running, LockRelease},
            {kFrame,
             R"((\w+\.)?get \(.*\b(queue|multiprocessing.queues)\.py:\d+\)|_queue\.SimpleQueue\.get)",
             state::Waiting, QueueGet},
            {kFrame,
             R"((\w+\.)?put \(.*\b(queue|multiprocessing.queues)\.py:\d+\)|_queue\.SimpleQueue\.put)",
             state::Waiting, QueuePut},
            {kFrame,
             R"((\w+\.)?join \(.*\b(threading|queue|multiprocessing.\w+)\.py:\d+\)|(Future\.result|wait|as_completed) \(.*futures._base\.py:\d+\))"
             R"(|(ApplyResult\.wait|IMapIterator\.next) \(.*pool\.py:\d+\)|_shutdown \(.*threading\.py:\d+\))",
             state::Waiting, Join},
            {kFrame, R"((\w+\.)?wait(_for)? \(.*\b(threading|multiprocessing.\w+)\.py:\d+\))",
             state::Waiting, SignalWait},
            {kFrame,
             R"((\w+\.)?notify \(.*threading\.py:\d+\)|_thread\.start_(new|joinable)_thread)",
             state::Running, Notify},
            {kFrame, R"(time\.sleep)", state::Waiting, Sleep},
            {kFrame,
             R"(select\.(select|e?poll\.poll|kqueue\.control)|(_socket\.)?socket\.(recv\w*|_accept|connect)|posix\.waitpid)",
             state::Waiting},
            {kFrame, R"(_BaseDataLoaderIter\.__next__ \(.*)", state::Loading, LibraryCode},
            {kFrame, R"(_MultiProcessingDataLoaderIter\._next_data \(.*)", state::Loading,
             Prefetch},
            {kFrame,
             R"((Queue\._feed|Pool\._handle_\w+|_ExecutorManagerThread\.run|TMonitor\.run|_pin_memory_loop) \(.*)",
             state::Running, LibraryCode, LaneRole::Background},
            {kFrame,
             R"(builtins\.exec|.* \((.*\b(threading|runpy|contextlib|futures.thread)\.py|<frozen .*>):\d+\))",
             state::Running, FrameworkCode},
            {kFrame,
             R"(.* \(.*([/\\][Ll]ib[/\\](python[\d.]+t?/|site-packages)|dist-packages).*\))",
             state::Running, LibraryCode},
            {kFrame, R"(.* \(.*:\d+\))", state::Running, OwnCode},
            {kFrame, "", state::Running, LibraryCode},
        },
    };
}

} // namespace stallview
