#include "core/survey/run_rows.h"

#include "core/base/error.h"
#include "core/base/stable_sort.h"
#include "core/formats/answers.h"
#include "core/io/file_source.h"
#include "core/load/file_reading.h"
#include "core/load/loader.h"

#include <algorithm>
#include <set>

namespace stallview {
namespace {

using Paths = std::vector<std::string>;

SurveyRow rowOf(Diagnosis diagnosis, const Trace& run) {
    const Budget& budget = diagnosis.budget;
    SurveyRow row{.source = std::move(diagnosis.source),
                  .format = run.format,
                  .job = std::move(diagnosis.job),
                  .resources = budget.resources,
                  .length = budget.resources > 0 ? budget.span : run.extent().length(),
                  .lost = budget.lost(),
                  .verdict = std::move(diagnosis.verdict)};
    row.lostShare =
        static_cast<double>(row.lost) / static_cast<double>(std::max<Nanos>(1, budget.total()));
    if (!diagnosis.findings.empty()) {
        Finding& first = diagnosis.findings.front();
        row.finding = std::move(first.key);
        row.title = std::move(first.title);
        row.name = std::move(first.name);
        row.speedup = first.speedup;
        row.bound = first.bound;
    }
    return row;
}

/// Those of `paths` that are sources of `trace`.
Paths sourcesAmong(const Paths& paths, const Trace& trace) {
    std::set<std::string_view> sources;
    for (const Source& source : trace.sources)
        sources.insert(source.path);
    Paths found;
    std::copy_if(paths.begin(), paths.end(), std::back_inserter(found),
                 [&](const std::string& path) { return sources.contains(path); });
    return found;
}

/// One call of surveyFiles().
class FilesSurvey {
public:
    FilesSurvey(const RunFiles& files, const ReadOptions& options, const Job& job)
        : m_files(files), m_options(options), m_job(job) {}

    Survey run() && {
        // A load takes about as much memory as its files hold.
        constexpr std::uint64_t kMostBytesLoadedBlindly = 32 << 20;
        if (m_files.tie == RunFiles::Tie::Folder && m_files.paths.size() > 1 &&
            m_files.bytes > kMostBytesLoadedBlindly) {
            for (const Paths& paths : splitByTime())
                addRuns(paths);
        } else {
            addRuns(m_files.paths);
        }
        return std::move(m_survey);
    }

private:
    /// Returns why `action` failed, if it did.
    static std::optional<std::string> failureOf(const std::function<void()>& action) {
        try {
            action();
            return {};
        } catch (const Error& error) {
            return error.what();
        } catch (const std::bad_alloc&) {
            return "there is not enough memory for this";
        }
    }

    /// Returns null, and adds the file's row, if it cannot be read.
    TracePtr loadAlone(const std::string& path) {
        TracePtr trace;
        if (const auto failure = failureOf([&] { trace = loadTrace({{path}, m_options}, m_job); }))
            addFailure({path}, *failure);
        return trace;
    }

    void addFailure(const Paths& paths, std::string cause) {
        if (paths.size() == 1 && m_files.inFolder && holdsNoTrace(paths.front())) {
            m_survey.passedOver.push_back(paths.front());
            return;
        }
        if (const std::string prefix = displayPath(paths.front()) + ": "; cause.starts_with(prefix))
            cause.erase(0, prefix.size());
        m_survey.rows.push_back(
            {.source = paths.front(), .paths = paths, .error = std::move(cause)});
    }

    /// Whether the file is a sound database or archive of something else.
    [[nodiscard]] bool holdsNoTrace(const std::string& path) const {
        FileResult result;
        const auto failure = failureOf([&] {
            FileSource source(path, m_job);
            Lookahead stored(source);
            result = readStored({.path = path, .inFolder = true}, stored, m_options, m_job);
        });
        return !failure && result.traces.empty() &&
               std::ranges::all_of(result.skipped, &SkippedFile::isHarmless);
    }

    /// Reads each file by itself, and parts those that were written far apart in time.
    std::vector<Paths> splitByTime() {
        // This allows for clocks that disagree, and for pauses between profiling windows.
        constexpr Nanos kLongestGapInARun = 600 * kSecond;
        std::vector<std::pair<TimeRange, std::size_t>> extents;
        for (std::size_t i = 0; i < m_files.paths.size(); ++i) {
            const TracePtr trace = loadAlone(m_files.paths[i]);
            // Files whose clocks tell no date all count as written at time zero.
            if (trace)
                extents.emplace_back(
                    trace->sources.front().wallClock ? trace->extent() : TimeRange{}, i);
        }
        stableSort(extents,
                   [](const auto& a, const auto& b) { return a.first.begin < b.first.begin; });
        std::vector<std::size_t> setOfFile(m_files.paths.size(), SIZE_MAX);
        std::vector<Paths> sets;
        Nanos end = 0;
        for (const auto& [extent, file] : extents) {
            if (sets.empty() || extent.begin > saturatingAdd(end, kLongestGapInARun))
                sets.emplace_back();
            end = std::max(end, extent.end);
            setOfFile[file] = sets.size() - 1;
        }
        for (std::size_t file = 0; file < setOfFile.size(); ++file) {
            if (setOfFile[file] != SIZE_MAX)
                sets[setOfFile[file]].push_back(m_files.paths[file]);
        }
        return sets;
    }

    void addRuns(const Paths& paths) {
        Paths used;
        const auto failure = failureOf([&] { used = addRows(paths); });
        if (paths.size() == 1) {
            if (failure)
                addFailure(paths, *failure);
            return;
        }
        // What a load left out is a copy, or cannot be read. Only a load of its own says which.
        const std::set<std::string_view> isUsed(used.begin(), used.end());
        Paths readable;
        for (const std::string& path : paths) {
            if (isUsed.contains(path) || loadAlone(path))
                readable.push_back(path);
        }
        if (!failure || readable.empty())
            return;
        if (readable.size() < paths.size())
            return addRuns(readable);
        // Databases of different formats look alike until they are opened.
        const std::vector<Paths> sets = groupByFormat(paths, m_job);
        if (sets.size() == 1)
            return addFailure(paths, *failure);
        for (const Paths& set : sets)
            addRuns(set);
    }

    /// Adds a row for each run, or none if it throws. Returns the paths that were read.
    Paths addRows(const Paths& paths) {
        std::set<std::string> warned;
        const auto noteWarned = [&warned](const Source& source) { warned.insert(source.path); };
        const auto isWarned = [&warned](const std::string& path) { return warned.contains(path); };
        const TracePtr trace =
            loadTrace({.paths = paths, .options = m_options, .onWarnedSource = noteWarned}, m_job);
        const std::vector<Run> runs = runsOf(trace);
        const bool hasOwnFolder = m_files.tie == RunFiles::Tie::Folder && runs.size() == 1 &&
                                  paths.size() == m_files.paths.size();
        std::vector<SurveyRow> rows;
        rows.reserve(runs.size());
        for (const Run& run : runs) {
            SurveyRow& row =
                rows.emplace_back(rowOf(diagnoseRun(run, TimeRange::all(), m_job), *run.trace));
            row.paths = sourcesAmong(paths, *run.trace);
            // The sources of an archive lie in it, and those of an export are long gone.
            if (row.paths.empty())
                row.paths = paths;
            row.warned = trace->diagnostics.hasWarnings() &&
                         (runs.size() == 1 || row.paths.size() == paths.size() ||
                          std::ranges::any_of(row.paths, isWarned));
            if (!hasOwnFolder && !row.source.starts_with(row.paths.front()))
                row.source = row.paths.front();
        }
        std::move(rows.begin(), rows.end(), std::back_inserter(m_survey.rows));
        return sourcesAmong(paths, *trace);
    }

    const RunFiles& m_files;
    const ReadOptions& m_options;
    const Job& m_job;
    Survey m_survey;
};

} // namespace

Survey surveyFiles(const RunFiles& files, const ReadOptions& options, const Job& job) {
    if (files.tie == RunFiles::Tie::NoTrace)
        return {.passedOver = files.paths};
    return FilesSurvey(files, options, job).run();
}

} // namespace stallview
