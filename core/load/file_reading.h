#pragma once

#include "core/formats/format.h"
#include "core/io/decoded_stream.h"
#include "core/load/file_list.h"

namespace stallview {

struct SkippedFile {
    std::string path;
    std::string cause;
    bool isHarmless = false; ///< it only lay in a folder or an archive, and is no trace
    bool isCorrupt = false;  ///< it fails its checksum; see refuseCorrupt()
};

/// A reader's trace, with what only the loader knows of its file.
struct FileTrace : Trace {
    std::string path; ///< of the file itself, whereas an export's sources name the originals
    bool isExport = false;
    bool isIncomplete = false; ///< the file is cut off or may still grow
};

/// What one listed file gave. An archive may give several of each.
struct FileResult {
    std::vector<FileTrace> traces;
    std::vector<SkippedFile> skipped;

    void append(FileResult other);
};

/// Both may be empty.
struct ReadObserver {
    /// Called where `reader` may be asked for a snapshot.
    std::function<void(Reader& reader, const std::string& path)> afterChunk;
    std::function<void()> beforeFinish;
};

/// The first format that recognises `head`, or null.
[[nodiscard]] const Format* detectFormat(std::string_view head);

/// Reads `stored`, the bytes of `file`, to its end.
[[nodiscard]] FileResult readStored(const ListedFile& file, Lookahead& stored,
                                    const ReadOptions& options, const Job& job,
                                    const ReadObserver& observer = {});

/// The result of a file that gave `trace`. Sources without a path get the file's.
[[nodiscard]] FileResult resultOf(Trace trace, const std::string& path, bool mayGrow = false);

/// Adds a warning for the damage, if there is any. A corrupt file loses its traces instead, unless
/// the options ignore checksums.
void addDamage(FileResult& result, const std::string& path, const std::optional<Damage>& damage,
               const ReadOptions& options);

/// Throws ChecksumError if the result has a corrupt file.
void refuseCorrupt(const FileResult& result);

/// The result of `read`, or `path` as skipped if that throws an Error. Lack of memory is not the
/// fault of one file, so it stays an exception.
[[nodiscard]] FileResult resultOrSkipped(const std::string& path,
                                         const std::function<FileResult()>& read);

/// Returns what `load` gives, and turns a lack of memory or threads into an Error that starts with
/// `subject`.
[[nodiscard]] TracePtr explainingExhaustion(const std::string& subject,
                                            const std::function<Trace()>& load);

/// `path` as messages call it.
[[nodiscard]] std::string displayPath(const std::string& path);

} // namespace stallview
