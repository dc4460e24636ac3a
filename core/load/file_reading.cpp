#include "core/load/file_reading.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/database_format.h"
#include "core/formats/registry.h"
#include "core/io/archive_reader.h"
#include "core/load/foreign_formats.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>
#include <map>

namespace stallview {
namespace {

/// Reads a file, and through itself the files inside one that is an archive.
struct StoredReader {
    const ReadOptions& options;
    const Job& job;
    const ReadObserver& observer;
    int archiveDepth = 0;

    [[nodiscard]] FileResult read(const ListedFile& file, Lookahead& stored) const {
        DecodedStream stream(stored, job);
        FileResult result = resultOrSkipped(file.path, [&]() -> FileResult {
            const std::string_view head = stream.head();
            if (isArchive(head))
                return readArchive(file, stream);
            if (const Format* format = detectFormat(head))
                return readTrace(*format, file, stream);
            const std::string plainPath = stream.isVerbatim() && !file.isStream ? file.path : "";
            return {
                .skipped = {{file.path, describeUnrecognisedFile(head, plainPath), file.inFolder}}};
        });
        addDamage(result, file.path, stream.damage(true), options);
        return result;
    }

private:
    [[nodiscard]] FileResult readTrace(const Format& format, const ListedFile& file,
                                       DecodedStream& stream) const {
        const std::unique_ptr<Reader> reader =
            format.open({file.path, stream.isVerbatim() && !file.isStream, options});
        reader->read(stream.bytes(), job, [&] {
            if (observer.afterChunk)
                observer.afterChunk(*reader, file.path);
        });
        if (file.isStream || !stream.isVerbatim())
            stream.skipRest();
        if (observer.beforeFinish)
            observer.beforeFinish();
        FileResult result = resultOf(reader->finish(job), file.path);
        result.traces.back().isExport = result.traces.back().format != format.id();
        return result;
    }

    [[nodiscard]] FileResult readArchive(const ListedFile& file, DecodedStream& stream) const {
        constexpr int kMaxArchiveDepth = 2;
        if (archiveDepth == kMaxArchiveDepth)
            throw Error("archives are nested too deeply; unpack this one first");
        ReadOptions innerOptions = options;
        innerOptions.onlyWaits = false; // as in a folder; see readOptionsOf()
        const StoredReader inner{innerOptions, job, observer, archiveDepth + 1};
        ArchiveReader archive(stream.bytes(), job);
        std::map<std::string, FileResult, decltype(&naturalLess)> members(naturalLess);
        while (const std::optional<std::string> name = archive.nextFile()) {
            if (isHiddenPath(*name))
                continue;
            const ListedFile member{
                .path = file.path + "/" + *name, .inFolder = true, .isStream = true};
            Lookahead stored(archive, stream.bytes());
            FileResult result =
                resultOrSkipped(member.path, [&] { return inner.read(member, stored); });
            addDamage(result, member.path, archive.takeDamage(), options);
            // `tar -u` appends a new version, which replaces the old one on unpacking.
            members[std::filesystem::path(*name).lexically_normal()] = std::move(result);
        }
        stream.skipRest();

        FileResult all;
        for (auto& [name, result] : members)
            all.append(std::move(result));
        if (members.empty())
            all.skipped.push_back({file.path, "the archive holds no files", file.inFolder});
        // An archive of one trace is that trace, and a path that exists is the more useful name.
        if (all.traces.size() == 1 && all.traces.front().sources.size() == 1)
            all.traces.front().sources.front().path = file.path;
        if (all.traces.empty() && !all.skipped.empty() && !file.inFolder)
            all.skipped.front().isHarmless = false;
        addDamage(all, file.path, archive.takeDamage(), options);
        return all;
    }
};

} // namespace

void FileResult::append(FileResult other) {
    std::ranges::move(other.traces, std::back_inserter(traces));
    std::ranges::move(other.skipped, std::back_inserter(skipped));
}

const Format* detectFormat(std::string_view head) {
    for (const Format* format : allFormats()) {
        if (!head.empty() && format->recognises(head))
            return format;
    }
    return nullptr;
}

FileResult readStored(const ListedFile& file, Lookahead& stored, const ReadOptions& options,
                      const Job& job, const ReadObserver& observer) {
    return resultOrSkipped(file.path, [&] {
        return StoredReader{options, job, observer}.read(file, stored);
    });
}

FileResult resultOf(Trace trace, const std::string& path, bool mayGrow) {
    for (Source& source : trace.sources) {
        if (source.path.empty())
            source.path = path;
    }
    FileResult result;
    result.traces.push_back({std::move(trace), path, false, mayGrow});
    return result;
}

void addDamage(FileResult& result, const std::string& path, const std::optional<Damage>& damage,
               const ReadOptions& options) {
    const auto isCorrupt = [](const SkippedFile& file) { return file.isCorrupt; };
    if (!damage || std::any_of(result.skipped.begin(), result.skipped.end(), isCorrupt))
        return;
    const bool refused = damage->kind == Damage::Kind::Corrupt && !options.ignoreChecksums;
    if (refused || result.traces.empty()) {
        // Damage explains a failure better than what a reader made of the garbled bytes.
        const std::string cause = fmt::format("at byte {}, {}", damage->offset, damage->message);
        result = {.skipped = {{.path = path, .cause = cause, .isCorrupt = refused}}};
        return;
    }
    FileTrace& trace = result.traces.back();
    trace.isIncomplete = trace.isIncomplete || damage->kind != Damage::Kind::TrailingBytes;
    trace.diagnostics.warn({damage->key(), damage->message},
                           fmt::format("byte {} of {}", damage->offset, displayPath(path)));
}

void refuseCorrupt(const FileResult& result) {
    for (const SkippedFile& file : result.skipped) {
        if (file.isCorrupt)
            throw ChecksumError(fmt::format("{}: {}; copy the file again, or open it anyway with "
                                            "--ignore-checksums",
                                            displayPath(file.path), file.cause));
    }
}

FileResult resultOrSkipped(const std::string& path, const std::function<FileResult()>& read) {
    try {
        return read();
    } catch (const UsageError&) {
        throw;
    } catch (const MemoryLimitError&) {
        throw;
    } catch (const ForeignDatabase& error) {
        return {.skipped = {{path, error.what(), true}}};
    } catch (const Error& error) {
        return {.skipped = {{path, error.what()}}};
    }
}

TracePtr explainingExhaustion(const std::string& subject, const std::function<Trace()>& load) {
    const auto outOfMemory = [&] {
        return Error(subject + ": this needs more memory than the system allows; raise its limit "
                               "(see `ulimit -v`), use fewer --jobs or use a shorter trace");
    };
    try {
        return std::make_shared<const Trace>(load());
    } catch (const AllocationRefused& refusal) {
        throw Error(subject + ": " + refusal.what());
    } catch (const std::bad_alloc&) {
        throw outOfMemory();
    } catch (const std::length_error&) {
        throw outOfMemory();
    } catch (const std::system_error& error) {
        if (error.code() == std::errc::resource_unavailable_try_again)
            throw Error(subject + ": the system allows no more threads; try --jobs 1");
        throw Error(subject + ": " + error.what());
    } catch (const MemoryLimitError& error) {
        throw Error(subject + ": " + error.what());
    }
}

std::string displayPath(const std::string& path) {
    return path == "-" ? "standard input" : validUtf8(path);
}

} // namespace stallview
