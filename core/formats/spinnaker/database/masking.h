#pragma once

#include "core/formats/spinnaker/database/schema.h"

// Finds and masks passwords and tokens in a database's text, such as a URL in a log line.
namespace stallview::spinnaker {

/// Returns whether masking would change any cell of the table. It reads all of its rows.
[[nodiscard]] bool holdsSecrets(Database& database, const Schema::Entry& table);

/// Returns the SQL for a column's cell with its secrets masked, which only `database` can run.
[[nodiscard]] std::string maskedCell(Database& database, const Schema::Entry& table,
                                     const std::string& column);

} // namespace stallview::spinnaker
