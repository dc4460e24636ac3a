#pragma once

#include "core/report/report.h"
#include "widgets/print/printed_document.h"

namespace stallview {

struct ReportTimeline {
    std::string title;
    Picture picture;
};

/// Returns timelines of the whole run and of the first finding that has an example on it.
/// A report without a verdict has none. Any thread.
[[nodiscard]] std::vector<ReportTimeline> reportTimelines(const Report& report,
                                                          const TracePtr& trace, double width,
                                                          double dpi, const Job& job);

} // namespace stallview
