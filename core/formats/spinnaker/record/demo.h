#pragma once

#include <string>

namespace stallview::spinnaker {

/// Records a simulated script on one board, with a congested chip, into a new folder inside
/// `folder`, and returns that.
std::string writeDemo(const std::string& folder);

} // namespace stallview::spinnaker
