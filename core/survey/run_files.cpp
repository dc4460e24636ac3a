#include "core/survey/run_files.h"

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/pattern.h"
#include "core/formats/darshan/darshan_format.h"
#include "core/formats/export/export_format.h"
#include "core/io/archive_reader.h"
#include "core/io/file_source.h"
#include "core/io/number_text.h"
#include "core/load/file_reading.h"

#include <cassert>
#include <filesystem>
#include <fmt/format.h>
#include <unordered_map>

namespace stallview {
namespace {

namespace fs = std::filesystem;

/// The folder under which all files of the run that has `file` lie.
fs::path runFolderOf(const fs::path& file) {
    // SageMaker Debugger starts a folder each hour, and has others for TensorFlow's profiles.
    for (const char* inner : {"/framework/pevents/", "/framework/tensorflow/"}) {
        if (const std::size_t place = file.native().rfind(inner); place != std::string::npos)
            return file.native().substr(0, place);
    }
    // A launcher may give each process a folder.
    static const Pattern ofOneProcess(R"((?i)^(rank|node|worker|host|gpu|proc|process)[-_]?\d+$)",
                                      Pattern::Syntax::Regex);
    fs::path folder = file.parent_path();
    while (ofOneProcess.foundIn(folder.filename().native()))
        folder = folder.parent_path();
    return folder;
}

/// SpiNNaker keeps a script's data files in run_1, run_2 and so on, beside its global file.
fs::path databaseFolderOf(const fs::path& file) {
    static const Pattern ofOneReset(R"(/run_\d+(/provenance_data)?/[^/]*\.sqlite3[^/]*$)",
                                    Pattern::Syntax::Regex);
    if (ofOneReset.foundIn(file.native()))
        return file.native().substr(0, file.native().rfind("/run_"));
    return runFolderOf(file);
}

/// Gives "job.darshan", "job.darshan.gz" and "job.txt" one name, as they may hold the same run.
std::string withoutFormSuffixes(fs::path file) {
    for (const char* suffix : {".gz", ".zst", ".xz", ".bz2", ".txt", ".darshan"}) {
        if (file.extension() == suffix)
            file.replace_extension();
    }
    return file;
}

/// Sets the format, tie and key from the head of `file`.
void tieByHead(RunFiles& files, const ListedFile& file, const fs::path& fullPath, const Job& job) {
    // Of millions of Darshan logs, only so much is read by the shards that do not load them.
    constexpr std::size_t kDarshanHeadBytes = 16 << 10;
    FileSource source(file.path, job);
    Lookahead stored(source);
    DecodedStream stream(stored, job);
    const std::string_view start = stream.bytes().peek(kDarshanHeadBytes);
    const bool isDatabase = start.starts_with("SQLite format 3");
    if (isArchive(start))
        return;
    files.format =
        darshanFormat().recognises(start) ? &darshanFormat() : detectFormat(stream.head());
    if (files.format == nullptr) {
        if (file.inFolder && !stream.damage(false))
            files.tie = RunFiles::Tie::NoTrace;
    } else if (files.format == &darshanFormat()) {
        const std::string jobKey = darshanJobKey(stream.bytes().peek(kDarshanHeadBytes));
        if (!jobKey.empty()) {
            files.tie = RunFiles::Tie::Job;
            files.key = "darshan " + jobKey;
        }
    } else if (files.format->id() != "cmssw" && files.format != &exportFormat()) {
        files.tie = RunFiles::Tie::Folder;
        files.key =
            fmt::format("{} {}", files.format->id(),
                        (isDatabase ? databaseFolderOf(fullPath) : runFolderOf(fullPath)).native());
    }
}

RunFiles runFilesOf(const ListedFile& file, const fs::path& workingFolder, const Job& job) {
    const fs::path fullPath = (workingFolder / file.path).lexically_normal();
    RunFiles files{.paths = {file.path},
                   .bytes = file.version.size,
                   .key = withoutFormSuffixes(fullPath),
                   .inFolder = file.inFolder,
                   .isStream = file.isStream};
    // A file that cannot be read stands alone, and loading it says why.
    if (!file.isStream && file.error.empty()) {
        try {
            tieByHead(files, file, fullPath, job);
        } catch (const MemoryLimitError&) {
            throw;
        } catch (const Error&) {
            files.format = nullptr;
        }
    }
    return files;
}

} // namespace

std::vector<RunFiles> findRuns(const std::vector<std::string>& paths, const Job& job,
                               bool keepOthers) {
    const std::vector<ListedFile> listed = listFiles(paths, job);
    std::error_code ignored;
    const fs::path workingFolder = fs::current_path(ignored);
    Job oneThread = job;
    oneThread.threads = 1;
    std::vector<RunFiles> all(listed.size());
    parallelFor(job, listed.size(),
                [&](std::size_t i) { all[i] = runFilesOf(listed[i], workingFolder, oneThread); });

    std::unordered_map<std::string_view, RunFiles*> firstWithKey;
    for (RunFiles& files : all) {
        RunFiles* first =
            files.format ? firstWithKey.try_emplace(files.key, &files).first->second : &files;
        if (first == &files)
            continue;
        first->paths.push_back(std::move(files.paths.front()));
        first->bytes += files.bytes;
        files.paths.clear();
    }
    std::erase_if(all, [keepOthers](const RunFiles& files) {
        return files.paths.empty() || (files.tie == RunFiles::Tie::NoTrace && !keepOthers);
    });
    return all;
}

bool Shard::holds(const RunFiles& files) const noexcept {
    assert(index < count);
    // FNV-1a, since std::hash may differ between the machines that share a survey.
    constexpr std::uint64_t kPrime = 0x100000001b3;
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : files.key)
        hash = (hash ^ byte) * kPrime;
    // Its low bits depend only on the low bits of each byte.
    return (hash ^ (hash >> 32)) % count == index;
}

Shard parseShard(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto index = numberFrom<std::uint64_t>(text.substr(0, slash));
    const std::uint64_t count = numberFrom<std::uint64_t>(text.substr(slash + 1)).value_or(0);
    if (slash == std::string_view::npos || !index || count == 0 || *index > count)
        throw UsageError(fmt::format("give I/N, such as 3/16, with I at most N, not \"{}\"", text));
    return {*index % count, count};
}

} // namespace stallview
