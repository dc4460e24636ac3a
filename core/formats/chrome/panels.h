#pragma once

#include "core/model/panel.h"
#include "core/model/trace.h"

namespace stallview::chrome {

/// Time per rank, top kernels and launch delay.
[[nodiscard]] std::vector<Panel> gpuPanels(const TracePtr& trace);
/// Time by name and by thread, and parallelism.
[[nodiscard]] std::vector<Panel> threadPanels(const TracePtr& trace, Nanos threshold);

/// Time per step and rank.
[[nodiscard]] Panel stepPanel(const TracePtr& trace);
/// O(labels).
[[nodiscard]] bool hasSteps(const Trace& trace);
/// The number of training steps that a profiler marked; 0 if there are none.
[[nodiscard]] std::uint64_t countSteps(const Trace& trace);

/// `part` over `whole`, or NULL when there is no whole.
[[nodiscard]] inline Value shareOf(Nanos part, Nanos whole) {
    return whole > 0 ? Value(static_cast<double>(part) / static_cast<double>(whole)) : Value();
}

/// For Table::link and BarChart::link.
[[nodiscard]] inline std::function<Link(std::size_t)> linksTo(std::vector<Link> links) {
    return [links = std::move(links)](std::size_t index) { return links[index]; };
}

} // namespace stallview::chrome
