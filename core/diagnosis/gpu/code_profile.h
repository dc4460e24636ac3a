#pragma once

#include "core/diagnosis/gpu/gpu_time.h"

namespace stallview {

/// What the calls of one operator, module class or Python function cost on host and device.
struct CodeCost {
    std::string name;
    std::string shapes; ///< of an operator's inputs, where they were recorded
    std::int64_t calls = 0;
    Nanos host = 0;
    /// The device's time in the work that the calls launched, and the time that it waited for
    /// them. The "own" part leaves out what is inside another call of the same kind of code.
    Nanos gpu = 0;
    Nanos ownGpu = 0;
    Nanos idle = 0;
    Nanos ownIdle = 0;
    double floatingPointOperations = 0; ///< of the calls that launched work themselves
    SliceId example = 0; ///< the call with the most own time on the device, busy or idle
    Nanos exampleTime = -1;
};

/// Each list is in no particular order, and is summed over the devices.
struct CodeProfile {
    std::vector<CodeCost> operators; ///< by name and shapes
    std::vector<CodeCost> modules;   ///< by class
    std::vector<CodeCost> lines;     ///< the program's own Python functions, by file and line
};

/// Counts the calls that start within a device's span. O(slices on the host's threads).
[[nodiscard]] CodeProfile profileCode(const GpuRun& gpus, const std::vector<DeviceTime>& times,
                                      const Job& job);

/// Returns the costs with those of one name added up, whatever their shapes.
[[nodiscard]] std::vector<CodeCost> withoutShapes(const std::vector<CodeCost>& costs);

} // namespace stallview
