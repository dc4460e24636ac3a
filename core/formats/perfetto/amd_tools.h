#pragma once

#include "core/formats/perfetto/annotations.h"

#include <span>

// What rocprofv3, rocprof-sys and Omnitrace say with their categories and arguments. Their GPUs
// have no tracks of their own, so an event's lane follows from these.
namespace stallview::perfetto::amd {

/// The key in Source::meta whose value names the tool.
inline constexpr std::string_view kToolKey = "rocm_profiler";

enum class Work : std::uint8_t {
    None,
    Kernel,
    Copy,
    Marker, ///< on a queue, but no work, such as a barrier
    AsArgumentsSay,
};

struct Category {
    std::string_view recorded;
    std::string_view tool;
    std::string_view usual; ///< for a call, as in PyTorch's traces, which the rules know
    Work work = Work::None;
};

/// Null if none of the tools writes it.
[[nodiscard]] const Category* findCategory(std::string_view recorded);
[[nodiscard]] std::string_view categoryOf(Work work);

struct Placement {
    Work work = Work::None;
    std::uint32_t gpu = 0;
};

/// `annotations` have their names and strings filled in. Work that names no GPU is none.
[[nodiscard]] Placement placementOf(Work work, std::string_view name,
                                    std::span<const Annotation> annotations);

/// rocprofv3 describes only the main thread, and calls the others' tracks "THREAD 1 (TID)".
[[nodiscard]] std::optional<std::string_view> tidInTrackName(std::string_view name);
/// rocprof-sys ends the names of the counters that it samples, one for each core, with "(S)".
[[nodiscard]] inline bool isSampledCounter(std::string_view name) {
    return name.ends_with(" (S)");
}
/// Turns `STREAM [" 1 "] ` into "Stream 1", and leaves other names as they are.
[[nodiscard]] std::string streamName(const std::string& trackName);

} // namespace stallview::perfetto::amd
