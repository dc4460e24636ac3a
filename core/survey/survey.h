#pragma once

#include "core/formats/format.h"
#include "core/model/table.h"
#include "core/survey/run_files.h"

// Ranks any number of runs, of any formats, by the time that they lost.
namespace stallview {

struct SurveyProgress {
    std::size_t done = 0; ///< in files
    std::size_t total = 0;
};

struct SurveyRequest {
    std::vector<std::string> paths; ///< files, and folders to search
    ReadOptions options;
    Shard shard;
    /// Called from workers, one call at a time. May be empty.
    std::function<void(const SurveyProgress&)> onProgress;
};

/// One run, or one file that cannot be read.
struct SurveyRow {
    std::string source;             ///< its folder, if it has one to itself, or its first file
    std::vector<std::string> paths; ///< the files that open it
    std::string format;             ///< a Format's id
    std::string job;
    std::uint64_t resources = 0; ///< 0 if it has no budget, and so no `lost` or `lostShare`
    Nanos length = 0;
    Nanos lost = 0; ///< summed over the resources
    double lostShare = 0;
    // These five are those of its first finding, whose key is `finding`.
    std::string finding;
    std::string title;
    std::string name;
    std::optional<double> speedup;
    bool bound = false;
    std::string verdict;
    bool warned = false; ///< loading it gave a warning
    std::string error;   ///< why it cannot be read; empty if it can

    /// Returns a figure of the budget as a cell, which is NULL if the run has no budget.
    [[nodiscard]] Value ifBudgeted(const Value& figure) const {
        return resources > 0 ? figure : Value();
    }
};

struct Survey {
    std::vector<SurveyRow> rows;         ///< most lost time first, and unreadable files last
    std::vector<std::string> passedOver; ///< the files in folders that are no traces
};

/// Each of the job's threads holds one run at a time. Throws Cancelled if the job is stopped.
[[nodiscard]] Survey surveyRuns(const SurveyRequest& request, const Job& job = {});

/// The columns for scripts: source, format, job, resources, length_ns, lost_ns, lost_share,
/// finding, name, speedup and verdict.
[[nodiscard]] std::vector<Column> surveyColumns();
/// For an unreadable file the finding is "unreadable", and the verdict is the cause.
[[nodiscard]] std::vector<Value> surveyCells(const SurveyRow& row);

} // namespace stallview
