#pragma once

#include "core/base/units.h"
#include "core/formats/darshan/findings/file_use.h"

// Figures and names as the sentences of findings give them.
namespace stallview::darshan {

[[nodiscard]] inline std::string countText(double count) {
    return formatCount(clampedInteger(count));
}
[[nodiscard]] inline std::string countText(double count, std::string_view noun) {
    return formatCount(static_cast<std::uint64_t>(clampedInteger(std::max(0.0, count))), noun);
}
[[nodiscard]] inline std::string secondsText(double seconds) {
    return formatDuration(clampedNanos(seconds));
}
[[nodiscard]] inline std::string bytesText(double bytes) {
    return formatBytes(static_cast<std::uint64_t>(clampedInteger(std::max(0.0, bytes))));
}
[[nodiscard]] inline std::string rateText(double bytes, double seconds) {
    return bytesText(seconds > 0 ? bytes / seconds : 0) + "/s";
}
/// Returns "POSIX", "MPI-IO" or the like, also for a layer that only DXT knows.
[[nodiscard]] std::string_view layerName(const LayerUse& layer);

/// Returns a path without its folder.
[[nodiscard]] std::string baseName(std::string_view path);
/// Returns the file's folder for a command in advice, or "FOLDER" if that would not be safe to
/// paste.
[[nodiscard]] std::string folderArgument(const FileUse& file);
/// Returns a path with `*` for each number in its base name, which is the same for all ranks'
/// files.
[[nodiscard]] std::string filePattern(std::string_view path);

} // namespace stallview::darshan
