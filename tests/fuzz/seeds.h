#pragma once

#include <string>
#include <vector>

namespace stallview::test {

/// Small good inputs for a fuzz target, at least one in each dialect that it reads.
[[nodiscard]] std::vector<std::string> fuzzSeeds(const std::string& target);

} // namespace stallview::test
