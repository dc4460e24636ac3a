#include "core/import/producers/producer.h"

namespace stallview {

/// Python's locks, queues, joins and sleeps, as PyTorch's profiler names them.
Producer pythonProducer() {
    using enum SliceRole;
    constexpr std::string_view kFrame = "python_function";
    return {
        "Python",
        "",
        {
            {kFrame, R"(<built-in method acquire of _(thread|multiprocessing)\.\w+ object.*)",
             state::Waiting, LockWait},
            {kFrame, R"(<built-in method (release|__exit__) of _thread\.\w+ object.*)",
             state::Running, LockRelease},
            {kFrame,
             R"((.*/)?(queue|multiprocessing/queues)\.py\(\d+\): get|<built-in method get of _queue\..*)",
             state::Waiting, QueueGet},
            {kFrame,
             R"((.*/)?(queue|multiprocessing/queues)\.py\(\d+\): put|<built-in method put of _queue\..*)",
             state::Waiting, QueuePut},
            {kFrame,
             R"((.*/)?(threading|queue|multiprocessing/\w+|concurrent/futures/_base)\.py\(\d+\): (join|result))",
             state::Waiting, Join},
            {kFrame, R"((.*/)?threading\.py\(\d+\): wait(_for)?)", state::Waiting, SignalWait},
            {kFrame, R"((.*/)?threading\.py\(\d+\): notify|<built-in function start_new_thread>)",
             state::Running, Notify},
            {kFrame, "<built-in function sleep>", state::Waiting, Sleep},
            // These are the main loops of helper threads.
            {kFrame,
             R"((.*/)?(multiprocessing/(queues|pool)\.py\(\d+\): (_feed|_handle_\w+))"
             R"(|tqdm/_monitor\.py\(\d+\): run|pin_memory\.py\(\d+\): _pin_memory_loop))",
             state::Running, LibraryCode, LaneRole::Background},
            {"*", R"(enumerate\(DataLoader\)#_MultiProcessing.*)", state::Loading, Prefetch},
        },
    };
}

} // namespace stallview
