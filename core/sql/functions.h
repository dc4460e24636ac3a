#pragma once

#include "core/sqlite/database.h"

namespace stallview {

/// Adds stddev(x), median(x), percentile(x, p) and REGEXP. Call it after Database::watch().
void addSqlFunctions(Database& database);

} // namespace stallview
