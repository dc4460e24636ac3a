#include "core/diagnosis/diagnosis_tables.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <filesystem>
#include <fmt/format.h>
#include <map>
#include <memory>

namespace stallview {
namespace {

using ValueRows = std::vector<std::vector<Value>>;

struct DiagnosisRows {
    ValueRows budget;
    ValueRows findings;
};

DiagnosisRows rowsOf(const std::vector<Diagnosis>& runs) {
    DiagnosisRows rows;
    for (const Diagnosis& run : runs) {
        const std::string source = validUtf8(run.source);
        const std::string job = validUtf8(run.job);
        const auto total = static_cast<double>(run.budget.total());
        for (const BudgetPart& part : run.budget.parts) {
            rows.budget.push_back({source, run.budget.resource, part.kind, part.name, part.total,
                                   static_cast<double>(part.total) / total, std::int64_t{part.lost},
                                   job});
        }
        std::int64_t rank = 0;
        for (const Finding& finding : run.findings) {
            rows.findings.push_back(
                {source, ++rank, finding.key, std::string(severityName(finding.severity)),
                 finding.title, finding.name, finding.detail, finding.advice, finding.cost,
                 finding.speedup ? Value(*finding.speedup) : Value(), std::int64_t{finding.bound},
                 std::string(evidenceName(finding.evidence)), job});
        }
    }
    return rows;
}

} // namespace

std::string titleOf(const BudgetPart& part) {
    return part.name.empty() ? part.kind : part.kind + ": " + part.name;
}

std::string describeSpan(const Budget& budget) {
    return fmt::format("The time of {} over {}", formatCount(budget.resources, budget.resource),
                       formatDuration(budget.span));
}

Table budgetTable(const Budget& budget) {
    Table table{{{"kind", "Time in"},
                 {"name", "Name"},
                 {"share", "Share", ColumnKind::Share},
                 {"each_ns", budget.resources > 1 ? "For each " + budget.resource : "Time",
                  ColumnKind::Duration}}};
    const auto total = static_cast<double>(budget.total());
    const auto resources = static_cast<Nanos>(std::max<std::uint64_t>(1, budget.resources));
    for (const BudgetPart& part : budget.parts) {
        table.rows.push_back({part.kind, part.name, static_cast<double>(part.total) / total,
                              part.total / resources});
    }
    table.link = [parts = budget.parts](std::size_t row) {
        return parts[row].link.value_or(Link{});
    };
    return table;
}

std::vector<std::string> namesOfRuns(const std::vector<Diagnosis>& runs) {
    std::map<std::string_view, std::size_t> runsOfSource;
    for (const Diagnosis& run : runs)
        ++runsOfSource[run.source];
    std::vector<std::string> names;
    names.reserve(runs.size());
    for (const Diagnosis& run : runs) {
        std::string name = run.source;
        if (runsOfSource[run.source] > 1 && !run.job.empty()) {
            // A job without an id of its own is already named after its file.
            const std::string file = std::filesystem::path(run.source).filename().string() + ", ";
            name.append(", ").append(run.job, run.job.starts_with(file) ? file.size() : 0);
        }
        names.push_back(validUtf8(name));
    }
    return names;
}

Table runTable(const std::vector<Diagnosis>& runs) {
    Table table{{{"source", "Run"},
                 {"length_ns", "Length", ColumnKind::Duration},
                 {"lost_share", "Lost", ColumnKind::Share},
                 {"verdict", "Verdict"}}};
    const std::vector<std::string> names = namesOfRuns(runs);
    for (const Diagnosis& run : runs) {
        const auto total = static_cast<double>(run.budget.total());
        table.rows.push_back(
            {names[table.rows.size()], run.budget.span,
             total > 0 ? Value(static_cast<double>(run.budget.lost()) / total) : Value(),
             run.verdict});
    }
    return table;
}

std::vector<SqlTable> diagnosisSqlTables(std::function<std::vector<Diagnosis>()> diagnose) {
    const auto rows = [cache = std::make_shared<std::optional<DiagnosisRows>>(),
                       compute = std::move(diagnose)]() -> const DiagnosisRows& {
        if (!*cache)
            *cache = rowsOf(compute());
        return **cache;
    };
    const auto table = [&rows](const char* name, ValueRows DiagnosisRows::*member,
                               std::vector<std::string> columns) {
        return SqlTable{
            name, std::move(columns), [=] { return (rows().*member).size(); },
            [=](std::size_t row, std::size_t column) { return (rows().*member)[row][column]; }};
    };
    return {table("budget", &DiagnosisRows::budget,
                  {"source", "resource", "kind", "name", "total_ns", "share", "lost", "job"}),
            table("finding", &DiagnosisRows::findings,
                  {"source", "rank", "key", "severity", "title", "name", "detail", "advice",
                   "cost_ns", "speedup", "bound", "evidence", "job"})};
}

} // namespace stallview
