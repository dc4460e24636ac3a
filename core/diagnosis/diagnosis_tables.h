#pragma once

#include "core/diagnosis/diagnosis.h"

namespace stallview {

/// "host: aten::item", or only the kind for a part without a name.
[[nodiscard]] std::string titleOf(const BudgetPart& part);
/// "The time of 8 threads over 14.6 s"
[[nodiscard]] std::string describeSpan(const Budget& budget);
/// A row for each part. Its time is that of one resource, so the column adds up to wall time.
[[nodiscard]] Table budgetTable(const Budget& budget);
/// The source of each run, followed by its job where runs share a source.
[[nodiscard]] std::vector<std::string> namesOfRuns(const std::vector<Diagnosis>& runs);
/// A row for each run, with its verdict.
[[nodiscard]] Table runTable(const std::vector<Diagnosis>& runs);

/// The SQL tables `budget` and `finding`. They call `diagnose` once, when either is first read.
[[nodiscard]] std::vector<SqlTable>
diagnosisSqlTables(std::function<std::vector<Diagnosis>()> diagnose);

} // namespace stallview
