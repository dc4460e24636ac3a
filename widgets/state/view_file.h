#pragma once

#include "widgets/state/saved_view.h"

// View files: small JSON documents that start with "stallview_view", their version.
namespace stallview {

/// Judges by content.
[[nodiscard]] bool isViewFile(const std::string& path);

/// `folder` is where the file is: each trace's path is stored both relative to it and absolute.
[[nodiscard]] std::string viewToJson(const SavedView& view, const std::string& folder);
/// Of a trace's two paths it takes the relative one, unless only the other exists. Throws Error.
[[nodiscard]] SavedView viewFromJson(std::string_view json, const std::string& folder);

/// Both throw Error that names the file.
[[nodiscard]] SavedView readViewFile(const std::string& path);
void writeViewFile(const std::string& path, const SavedView& view);

} // namespace stallview
