#include "widgets/common/file_content.h"

#include "core/base/error.h"
#include "core/formats/export/export_format.h"
#include "core/io/archive_reader.h"
#include "core/io/file_source.h"
#include "core/load/file_reading.h"

#include <QFile>
#include <filesystem>

namespace stallview {
namespace {

bool isConvertedJson(const std::string& path) {
    constexpr qint64 kSearchedBytes = 64 << 10;
    constexpr const char* kMark = R"("converter":"Stallview )";
    QFile file{std::filesystem::path(path)};
    return file.open(QFile::ReadOnly) &&
           (file.read(kSearchedBytes).contains(kMark) ||
            (file.seek(std::max<qint64>(0, file.size() - kSearchedBytes)) &&
             file.readAll().contains(kMark)));
}

} // namespace

FileContent contentOfFile(const std::string& path, const Job& job) {
    try {
        FileSource source(path, job);
        Lookahead stored(source);
        DecodedStream stream(stored, job);
        const Format* format = detectFormat(stream.head());
        if (format == &exportFormat() || (format != nullptr && isConvertedJson(path)))
            return FileContent::OwnTrace;
        // A packed trace may be too damaged to be recognised.
        return format != nullptr || isArchive(stream.head()) || stream.damage(false)
                   ? FileContent::OtherTrace
                   : FileContent::NoTrace;
    } catch (const Error&) {
        return FileContent::OtherTrace;
    }
}

} // namespace stallview
