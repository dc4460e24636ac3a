#pragma once

#include "core/report/report.h"
#include "widgets/print/printed_document.h"

#include <map>

namespace stallview {

/// The picture of each section that has one.
using ReportCharts = std::map<const Section*, Picture>;

struct ReportTimeline {
    std::string title;
    Picture picture;
};

/// Returns a timeline of the whole run, and the timeline or chart of the first finding with one.
/// A report without a verdict has none. Any thread.
[[nodiscard]] std::vector<ReportTimeline> reportTimelines(const Report& report,
                                                          const ReportCharts& charts,
                                                          const TracePtr& trace, double width,
                                                          double dpi, const Job& job);

} // namespace stallview
