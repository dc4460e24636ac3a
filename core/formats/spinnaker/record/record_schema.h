#pragma once

#include <string>

// The provenance tables and views of the split-resets generation. Text is declared TEXT where the
// tools say STRING, whose numeric affinity would turn version 0.10 into 0.1.
namespace stallview::spinnaker {

[[nodiscard]] std::string globalSchemaSql();
[[nodiscard]] std::string dataSchemaSql();

} // namespace stallview::spinnaker
