#include "core/load/assembly.h"

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/formats/nsight/nsight_format.h"
#include "core/formats/registry.h"
#include "core/load/copies.h"
#include "core/load/masking.h"
#include "core/model/building/merge.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <set>

namespace stallview {
namespace {

std::string describeSkipped(const SkippedFile& file) {
    return displayPath(file.path) + ": " + withoutSecrets(file.cause);
}

[[noreturn]] void failWithoutTrace(std::vector<SkippedFile> skipped, const LoadRequest& request) {
    if (skipped.empty())
        throw Error(describePaths(request.paths) + ": the folder holds no files");
    if (skipped.size() == 1)
        throw Error(describeSkipped(skipped.front()));
    std::stable_partition(skipped.begin(), skipped.end(),
                          [](const SkippedFile& file) { return !file.isHarmless; });
    std::string message = fmt::format("{}: none of the {} files is a trace that can be read",
                                      describePaths(request.paths), skipped.size());
    constexpr std::size_t kNamedFiles = 3;
    for (std::size_t i = 0; i < std::min(kNamedFiles, skipped.size()); ++i)
        message += ". " + describeSkipped(skipped[i]);
    throw Error(message);
}

/// A report that nobody has exported may be a rank that is missing from the run.
void noticeUnexportedReports(std::vector<SkippedFile>& skipped,
                             const std::vector<FileTrace>& traces) {
    std::set<std::string_view> read;
    for (const FileTrace& trace : traces)
        read.insert(trace.path);
    for (SkippedFile& file : skipped) {
        if (!hasReportSuffix(file.path))
            continue;
        const std::string exported = std::filesystem::path(file.path).replace_extension("sqlite");
        const auto next = read.lower_bound(exported); // it may be compressed
        file.isHarmless = next != read.end() && next->starts_with(exported);
    }
}

void reportSkipped(Diagnostics& diagnostics, const std::vector<SkippedFile>& skipped) {
    // Each gets a warning of its own, since one warning keeps only a few examples.
    constexpr std::size_t kListedFiles = 50;
    std::size_t listed = 0;
    for (const SkippedFile& file : skipped) {
        if (file.isHarmless)
            diagnostics.note({"not_a_trace", "files that are not traces were passed over"},
                             displayPath(file.path));
        else if (++listed <= kListedFiles)
            diagnostics.warn({"file_skipped", "skipped " + describeSkipped(file)});
        else
            diagnostics.warn({"more_files_skipped", "skipped more files that cannot be read"},
                             describeSkipped(file));
    }
}

void applyClockOffsets(Trace& trace, const std::map<std::string, Nanos>& offsets) {
    namespace fs = std::filesystem;
    // File names go first, so that an offset given by path wins over one given by name.
    std::vector<std::pair<std::string, Nanos>> ordered(offsets.begin(), offsets.end());
    std::stable_partition(ordered.begin(), ordered.end(), [](const auto& entry) {
        return !fs::path(entry.first).has_parent_path();
    });
    for (const auto& [name, offset] : ordered) {
        bool used = false;
        for (std::size_t source = 0; source < trace.sources.size(); ++source) {
            const fs::path path = trace.sources[source].path;
            std::error_code ignored;
            if (path == name || path.filename() == name || fs::equivalent(path, name, ignored)) {
                setClockOffset(trace, static_cast<SourceId>(source), offset);
                used = true;
            }
        }
        if (!used)
            trace.diagnostics.warn(
                {"clock_offset_unused", "a clock offset names no file that was read"},
                displayPath(name));
    }
}

} // namespace

Trace assembleTrace(std::vector<FileResult> results, const LoadRequest& request, const Job& job) {
    FileResult all;
    for (FileResult& result : results)
        all.append(std::move(result));
    std::vector<FileTrace>& traces = all.traces;
    if (traces.empty())
        failWithoutTrace(std::move(all.skipped), request);
    for (const Trace& trace : traces)
        requireSameFormat(traces.front(), trace);

    noticeUnexportedReports(all.skipped, traces);
    const Diagnostics copies = removeCopies(traces, job);
    for (const Trace& trace : traces) {
        if (request.onWarnedSource && trace.diagnostics.hasWarnings())
            std::ranges::for_each(trace.sources, request.onWarnedSource);
    }
    const Format& format = formatOf(traces.front());
    Trace trace =
        format.combine({std::move_iterator(traces.begin()), std::move_iterator(traces.end())}, job);
    trace.partial = false;
    applyClockOffsets(trace, request.clockOffsets);
    trace.diagnostics.add(copies);
    reportSkipped(trace.diagnostics, all.skipped);
    maskSecrets(trace, job);
    return trace;
}

ReadOptions readOptionsOf(const LoadRequest& request) {
    ReadOptions options = request.options;
    std::error_code ignored;
    if (request.paths.size() != 1 || std::filesystem::is_directory(request.paths[0], ignored))
        options.onlyWaits = false;
    return options;
}

void requireSameFormat(const Trace& first, const Trace& second) {
    if (first.format == second.format)
        return;
    const auto describe = [](const Trace& trace) {
        return fmt::format("{} ({})",
                           trace.sources.empty() ? "a file" : displayPath(trace.sources[0].path),
                           formatOf(trace).title());
    };
    throw Error(fmt::format("{} and {} are of unrelated formats and cannot share a timeline; open "
                            "them separately",
                            describe(first), describe(second)));
}

std::string describePaths(const std::vector<std::string>& paths) {
    if (paths.empty())
        throw UsageError("no file was given");
    if (paths.size() == 1)
        return displayPath(paths.front());
    return fmt::format("{} and {} more", displayPath(paths.front()), paths.size() - 1);
}

} // namespace stallview
