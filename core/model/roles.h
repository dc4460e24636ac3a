#pragma once

#include "core/model/slice.h"

namespace stallview {

/// What a slice means, in more detail than its state. A producer's table derives it from the name
/// and category, so that no rule has to read those. Exports store the number: only append.
enum class SliceRole : std::uint8_t {
    None,

    // Kinds of compute kernel.
    MatrixMultiply,
    Attention,
    Convolution,
    ElementWise,
    Reduction,
    PageableCopy, ///< a transfer from or to host memory that is not pinned

    // On a host thread of a device.
    Launch,          ///< a call that always queues a kernel or a graph
    RuntimeCall,     ///< any other call of the runtime or driver; it may queue a copy
    Synchronisation, ///< blocks until the device has finished earlier work
    BlockingCopy,    ///< a call that issues a copy, and may not return before the copy has ended
    Allocation,      ///< gets or frees device or pinned memory through the driver
    CaptureBegin,    ///< launches from here on are recorded into a graph, and do not run
    CaptureEnd,
    LazyLoading,      ///< the driver loads a kernel's code at its first use
    Compilation,      ///< a just-in-time compiler or an autotuner
    ProfilerOverhead, ///< the profiler's own time

    DeviceWait, ///< on a stream: it waits for an event or another stream

    // Code, in any trace.
    Step,
    Annotation,    ///< a range that the program marked
    Operator,      ///< a framework's operator, such as "aten::addmm"
    CompiledCode,  ///< a region that a compiler of models has fused
    Module,        ///< a layer of a model
    OwnCode,       ///< a frame of the user's program or model
    LibraryCode,   ///< a frame of a library, which says what is being done
    FrameworkCode, ///< a frame that only passes a call on, such as "_call_impl"
    MemoryEvent,   ///< an instant whose arguments give the memory in use

    // Waits of threads and ranks.
    Collective,  ///< a blocking collective on the host
    Negotiation, ///< Horovod's wait for every rank to ask for a collective
    MessageWait, ///< for a message from another rank
    LockWait,
    QueueGet,
    QueuePut,
    SignalWait, ///< for a condition or an event
    Join,       ///< for work that the thread itself has handed out
    TaskWait,   ///< a worker has no task
    Sleep,
    FileRead,
    FileWrite,
    FileMetadata,
    Prefetch,    ///< a loader hands over data that its own workers prepare
    LockRelease, ///< ends a LockWait
    Notify,      ///< ends a SignalWait or a TaskWait, or starts a thread
    EventTask,   ///< a task of an event loop, which is idle by design between tasks

    // Builds.
    BuildStep,
    CriticalStep, ///< the build tool's own record of a step on the critical path
    Header,       ///< a compiler parses an included file
    Template,     ///< a compiler instantiates a template
    BuildCommand, ///< a command of a build's configuration that runs a program or searches

    Count,
};

} // namespace stallview
