#include "app/commands/output_guard.h"

#include "core/base/error.h"
#include "core/formats/export/export_format.h"
#include "core/io/archive_reader.h"
#include "core/io/file_source.h"
#include "core/io/output_file.h"
#include "core/load/file_reading.h"

#include <QFile>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

enum class Content : std::uint8_t { NoTrace, OwnTrace, OtherTrace };

bool isConvertedJson(const std::string& path) {
    constexpr qint64 kSearchedBytes = 64 << 10;
    constexpr const char* kMark = R"("converter":"Stallview )";
    QFile file{std::filesystem::path(path)};
    return file.open(QFile::ReadOnly) &&
           (file.read(kSearchedBytes).contains(kMark) ||
            (file.seek(std::max<qint64>(0, file.size() - kSearchedBytes)) &&
             file.readAll().contains(kMark)));
}

Content contentOf(const std::string& path, const Job& job) {
    try {
        FileSource source(path, job);
        Lookahead stored(source);
        DecodedStream stream(stored, job);
        const Format* format = detectFormat(stream.head());
        if (format == &exportFormat() || (format != nullptr && isConvertedJson(path)))
            return Content::OwnTrace;
        // A packed trace may be too damaged to be recognised.
        return format != nullptr || isArchive(stream.head()) || stream.damage(false)
                   ? Content::OtherTrace
                   : Content::NoTrace;
    } catch (const Error&) {
        return Content::OtherTrace;
    }
}

} // namespace

void addForceOption(Command& command, CommonOptions& options) {
    command.flag("--force",
                 "Write even over an input, or over a trace that\nStallview did not write",
                 options.force);
}

void guardOutput(const CommonOptions& options, const std::string& path,
                 std::vector<std::string> furtherInputs) {
    const std::string target = path == "-" ? "/dev/stdout" : path;
    if (std::error_code ignored;
        options.force || !std::filesystem::is_regular_file(target, ignored))
        return;
    std::vector<std::string> inputs = std::move(furtherInputs);
    inputs.insert(inputs.end(), options.request.paths.begin(), options.request.paths.end());
    // A stream is added to, and never replaced.
    const Content content =
        target == "/dev/stdout" ? Content::NoTrace : contentOf(target, options.job);
    // Of the files in a folder, only the traces are inputs.
    if (content == Content::OwnTrace) {
        for (ListedFile& file : listFiles(inputs, options.job))
            inputs.push_back(std::move(file.path));
    }
    const char* reason = isAmongInputs(target, inputs)    ? "one of the inputs"
                         : content == Content::OtherTrace ? "a trace that Stallview did not write"
                                                          : nullptr;
    if (reason != nullptr)
        throw Error(fmt::format("cannot write {}: it is {}; choose another name, or add --force",
                                path, reason));
}

} // namespace stallview
