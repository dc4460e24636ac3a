#pragma once

#include "core/formats/format.h"

namespace stallview {

/// Queries that work on a trace of any format. Each format adds Format::exampleQueries().
[[nodiscard]] std::vector<ExampleQuery> generalExampleQueries();

} // namespace stallview
