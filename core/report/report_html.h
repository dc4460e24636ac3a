#pragma once

#include "core/report/report.h"

namespace stallview {

/// Charts for a page, which the core cannot draw.
struct HtmlCharts {
    std::function<std::string(const Section&)> svg; ///< an <svg> element
    std::string darkRules;                          ///< CSS that adapts them to a dark page
    /// The title and <svg> element of each picture that goes before verdictFindings().
    std::vector<std::pair<std::string, std::string>> timelines;
};

/// A page that needs no other file and runs no script.
[[nodiscard]] std::string toHtml(const Report& report, const HtmlCharts& charts);

} // namespace stallview
