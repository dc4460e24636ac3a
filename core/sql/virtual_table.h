#pragma once

#include "core/sql/table_data.h"
#include "core/sqlite/database.h"

namespace stallview {

/// Makes `tables` readable in the main schema of `database`, which keeps them. Call it once, after
/// Database::watch().
void addVirtualTables(Database& database, SqlTables tables);

/// `"id" INTEGER, "name" TEXT`, for a CREATE TABLE.
[[nodiscard]] std::string columnDefinitions(std::span<const SqlColumn> columns);

} // namespace stallview
