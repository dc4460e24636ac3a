#pragma once

#include "core/report/report.h"

namespace stallview {

enum class ReportForm : std::uint8_t {
    Html, ///< one self-contained page, light or dark as the browser prefers, with SVG pictures
    Pdf,  ///< numbered A4 pages of vectors; a table that runs over a page repeats its header
};

/// How many rows of each table a whole report shows.
[[nodiscard]] constexpr std::size_t usualRows(ReportForm form) noexcept {
    return form == ReportForm::Html ? 200 : 40;
}

/// Draws the report's charts, which takes the GUI thread. The result does the rest on any thread,
/// and returns the file's bytes or throws Error. After the verdict's budget come timelines of
/// `trace`: one of the whole run, and one of the top finding.
[[nodiscard]] std::function<std::string(const Job&)> reportWriter(Report report, TracePtr trace,
                                                                  ReportForm form);

} // namespace stallview
