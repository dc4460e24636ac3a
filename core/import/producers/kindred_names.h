#pragma once

#include <string>

// Names that differ between two runs, although they stand for the same thing.
namespace stallview {

/// Returns what a call of the GPU's runtime, a copy or a kernel is, whichever vendor and profiler
/// named it: "cudaLaunchKernel" and "hipExtModuleLaunchKernel" give the same text.
[[nodiscard]] std::string withoutVendor(std::string name, bool isOnDevice);

} // namespace stallview
