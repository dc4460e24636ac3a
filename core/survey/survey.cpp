#include "core/survey/survey.h"

#include "core/survey/run_rows.h"

#include <algorithm>
#include <mutex>
#include <tuple>

namespace stallview {
namespace {

/// The order is total, so that it depends on neither the threads nor the shards.
bool ranksBefore(const SurveyRow& a, const SurveyRow& b) {
    const auto rank = [](const SurveyRow& row) {
        return std::tuple(!row.error.empty(), -row.lost, std::string_view(row.source),
                          std::string_view(row.job), row.length, std::string_view(row.verdict));
    };
    return rank(a) < rank(b);
}

bool hasFailure(const Survey& survey) {
    return std::any_of(survey.rows.begin(), survey.rows.end(),
                       [](const SurveyRow& row) { return !row.error.empty(); });
}

} // namespace

Survey surveyRuns(const SurveyRequest& request, const Job& job) {
    std::vector<RunFiles> all = findRuns(request.paths, job, true);
    std::erase_if(all, [&](const RunFiles& files) { return !request.shard.holds(files); });
    SurveyProgress progress;
    std::vector<std::uint64_t> sizes;
    sizes.reserve(all.size());
    for (const RunFiles& files : all) {
        sizes.push_back(files.tie == RunFiles::Tie::NoTrace ? 0 : files.bytes);
        progress.total += files.paths.size();
    }

    Survey survey;
    survey.rows.reserve(all.size());
    const auto add = [&](Survey part, const RunFiles& files) {
        std::move(part.rows.begin(), part.rows.end(), std::back_inserter(survey.rows));
        std::move(part.passedOver.begin(), part.passedOver.end(),
                  std::back_inserter(survey.passedOver));
        progress.done += files.paths.size();
        if (request.onProgress)
            request.onProgress(progress);
    };
    // The memory limit is that of the whole process, so a run may fail because of the one beside
    // it. Such a run gets a second try alone, and the limit never stops the survey itself.
    std::vector<const RunFiles*> secondTries;
    std::mutex mutex;
    Job unlimited = job;
    unlimited.memoryLimit = UINT64_MAX;
    shareThreadsAmongFiles(sizes, unlimited, [&](std::size_t index, const Job& share) {
        const Job limited{job.stop, share.threads, job.memoryLimit};
        Survey part = surveyFiles(all[index], request.options, limited);
        const std::scoped_lock lock(mutex);
        if (hasFailure(part) && limited.threadCount() < job.threadCount() && !all[index].isStream)
            secondTries.push_back(&all[index]);
        else
            add(std::move(part), all[index]);
    });
    for (const RunFiles* files : secondTries)
        add(surveyFiles(*files, request.options, job), *files);

    std::sort(survey.rows.begin(), survey.rows.end(), ranksBefore);
    std::sort(survey.passedOver.begin(), survey.passedOver.end());
    return survey;
}

std::vector<Column> surveyColumns() {
    return {{"source", "Source"},
            {"format", "Format"},
            {"job", "Job"},
            {"resources", "Resources", ColumnKind::Integer},
            {"length_ns", "Length", ColumnKind::Duration},
            {"lost_ns", "Lost", ColumnKind::Duration},
            {"lost_share", "Share lost", ColumnKind::Share},
            {"finding", "Finding"},
            {"name", "Culprit"},
            {"speedup", "Speed-up", ColumnKind::Real},
            {"verdict", "Verdict"}};
}

std::vector<Value> surveyCells(const SurveyRow& row) {
    const auto textOrNull = [](const std::string& text) { return text.empty() ? Value() : text; };
    const bool isReadable = row.error.empty();
    return {row.source,
            textOrNull(row.format),
            textOrNull(row.job),
            row.ifBudgeted(static_cast<std::int64_t>(row.resources)),
            isReadable ? Value(row.length) : Value(),
            row.ifBudgeted(row.lost),
            row.ifBudgeted(row.lostShare),
            textOrNull(isReadable ? row.finding : "unreadable"),
            textOrNull(row.name),
            row.speedup ? Value(*row.speedup) : Value(),
            textOrNull(isReadable ? row.verdict : row.error)};
}

} // namespace stallview
