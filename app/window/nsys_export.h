#pragma once

#include "core/base/job.h"

#include <QStringList>
#include <string>
#include <vector>

// Has NVIDIA's nsys turn its closed reports into the databases that Stallview reads.
namespace stallview {

/// Returns the path of nsys, or nothing if it is not on the PATH.
[[nodiscard]] QString findNsys();

/// Returns `path` if it is a report. For a folder, it returns its reports unless it holds a trace.
[[nodiscard]] QStringList reportsAt(const std::string& path, const Job& job);

/// Returns "run.sqlite" for "run.nsys-rep". If that file is older than the report, it is of an
/// earlier recording, and "run-2.sqlite" is tried next.
[[nodiscard]] QString exportPathOf(const QString& report);

/// Writes the exports that are not there yet, each whole or not at all, and returns the paths of
/// all. It replaces no file. Throws Error with nsys's own message, or Cancelled.
[[nodiscard]] std::vector<std::string> exportReports(const QStringList& reports, const Job& job);

} // namespace stallview
