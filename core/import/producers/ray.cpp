#include "core/import/producers/producer.h"

namespace stallview {

/// The timeline of Ray, in which a slice's category is usually its name.
Producer rayProducer() {
    using enum SliceRole;
    return {
        "Ray",
        "task:execute|worker_idle|submit_task",
        {
            {"worker_idle|wait_for_function", "", state::Waiting, TaskWait},
            {"ray.get|ray.wait", "", state::Waiting, Join},
            {"submit_task", "", state::Running, Notify},
            {"task:execute", "", state::Running, FrameworkCode},
        },
    };
}

} // namespace stallview
