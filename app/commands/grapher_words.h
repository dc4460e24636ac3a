#pragma once

#include <string>
#include <vector>

namespace stallview {

/// Rewrites what only argparse allows in the arguments of edmStreamStallGrapher.py, so that CLI11
/// reads them as the script does: abbreviated long options, "-g=FILE", and -g without its value.
[[nodiscard]] std::vector<std::string> spellOutGrapherWords(const std::vector<std::string>& words);

} // namespace stallview
