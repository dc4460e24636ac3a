#pragma once

#include "app/commands/command.h"

namespace stallview {

/// The options of edmStreamStallGrapher.py, without those that Stallview adds.
[[nodiscard]] std::vector<Option> grapherOptions();

/// Parses as the script's argparse does: long options may be abbreviated, letters may be joined,
/// and the value of --graph may be left out. `extras` must be spelt in full, so that they take no
/// abbreviation from the script's. Throws UsageError.
[[nodiscard]] Arguments parseGrapherWords(std::span<const std::string> words,
                                          const std::vector<Option>& extras);

} // namespace stallview
