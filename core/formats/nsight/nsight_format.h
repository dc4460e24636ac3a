#pragma once

#include "core/formats/format.h"
#include "core/sqlite/untrusted_file.h"

namespace stallview {

/// What `nsys export --type sqlite` writes.
[[nodiscard]] const Format& nsightFormat();

/// Whether a file that starts with these bytes is a report, which only nsys can read.
[[nodiscard]] bool isNsightReport(std::string_view head) noexcept;
/// Whether the path ends as the names of reports do.
[[nodiscard]] bool hasReportSuffix(std::string_view path) noexcept;
/// Throws Error, which says what to do, unless an export has the tables that every export needs.
void requireWholeNsightExport(const DatabaseOutline& outline);

} // namespace stallview
