#pragma once

#include <string_view>

namespace stallview::cmssw {

/// The text of cmssw-demo.log: a real StallMonitor log of 8 streams that queue for one module.
[[nodiscard]] std::string_view demoLog() noexcept;

} // namespace stallview::cmssw
