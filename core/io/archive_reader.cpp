#include "core/io/archive_reader.h"

#include "core/base/pattern.h"
#include "core/base/text.h"
#include "core/io/decoded_stream.h"
#include "core/io/whole_input.h"

#include <algorithm>
#include <archive.h>
#include <archive_entry.h>
#include <clocale>
#include <utility>

namespace stallview {
namespace {

/// libarchive turns names into the thread's character set and drops those that do not fit.
class Utf8Locale {
public:
    Utf8Locale() {
        static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        m_earlier = uselocale(utf8);
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { uselocale(m_earlier); }

private:
    locale_t m_earlier;
};

/// A zip that was written to a pipe has each file's size after its data. libarchive can find the
/// end of such data by itself only if it is stored or deflated.
bool needsZipDirectory(std::string_view head) {
    constexpr std::string_view kFileMark = "PK\x03\x04";
    constexpr std::string_view kBzip2LzmaZstdXz = "\x0c\x0e\x5d\x5f";
    constexpr std::size_t kFlagsAt = 6;
    constexpr std::size_t kMethodAt = 8;
    constexpr int kSizeFollowsFlag = 8;
    for (std::size_t at = head.starts_with(kFileMark) ? 0 : std::string_view::npos;
         at != std::string_view::npos && at + kMethodAt + 1 < head.size();
         at = head.find(kFileMark, at + 1)) {
        if ((head[at + kFlagsAt] & kSizeFollowsFlag) != 0 && head[at + kMethodAt + 1] == 0 &&
            kBzip2LzmaZstdXz.find(head[at + kMethodAt]) != std::string_view::npos)
            return true;
    }
    return false;
}

} // namespace

bool isArchive(std::string_view head) {
    constexpr std::size_t kTarMagicOffset = 257;
    const std::string_view tarMagic = head.substr(std::min(kTarMagicOffset, head.size()), 8);
    return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06") ||
           (tarMagic.starts_with("ustar") && tarMagic.find('\0') != std::string_view::npos);
}

ArchiveReader::ArchiveReader(Lookahead& input, Job job)
    : m_input(input), m_job(std::move(job)), m_archive(archive_read_new(), archive_read_free) {
    if (!m_archive)
        throw std::bad_alloc();
    int status = ARCHIVE_OK;
    if (needsZipDirectory(m_input.peek(kHeadBytes))) {
        appendRest(m_wholeZip, m_input, m_job);
        archive_read_support_format_zip(m_archive.get());
        status = archive_read_open_memory(m_archive.get(), m_wholeZip.data(), m_wholeZip.size());
    } else {
        status = openStream();
    }
    if (status != ARCHIVE_OK)
        noteFailure(ARCHIVE_FATAL, false);
}

int ArchiveReader::openStream() {
    archive_read_support_format_zip_streamable(m_archive.get());
    archive_read_support_format_tar(m_archive.get());
    const auto supply = [](archive*, void* context, const void** bytes) -> la_ssize_t {
        auto& self = *static_cast<ArchiveReader*>(context);
        try {
            self.m_job.checkpoint();
            const std::string_view next = self.m_input.peek(1);
            self.m_input.skip(next.size());
            self.m_inputEnded = next.empty();
            *bytes = next.data();
            return static_cast<la_ssize_t>(next.size());
        } catch (...) {
            self.m_inputFailure = std::current_exception();
            return -1;
        }
    };
    return archive_read_open(m_archive.get(), this, nullptr, supply, nullptr);
}

void ArchiveReader::noteFailure(int status, bool inFile) {
    m_fileEnded = true;
    m_broken = status == ARCHIVE_FATAL;
    if (m_inputFailure)
        std::rethrow_exception(m_inputFailure);
    if (m_damage)
        return;
    const char* words = archive_error_string(m_archive.get());
    const std::string cause = validUtf8(trimmed(words != nullptr ? words : "it is cut off"));
    // libarchive has one error number for all of these, so only its words tell them apart.
    static const Pattern unreadable("unsupported|encrypt|passphrase|memory", Pattern::Syntax::Regex,
                                    Pattern::Case::Ignore);
    const bool isCut = m_wholeZip.empty() ? m_inputEnded : cause.starts_with("Truncated");
    if (inFile && (cause.find("CRC") != std::string::npos || !(isCut || unreadable.foundIn(cause))))
        m_damage = {Damage::Kind::Corrupt,
                    "the archive fails its checks, so any value in it may be wrong",
                    m_input.position()};
    else
        m_damage = {Damage::Kind::Incomplete, "the archive cannot be read in full (" + cause + ")",
                    m_input.position()};
}

std::optional<std::string> ArchiveReader::nextFile() {
    const Utf8Locale locale;
    while (!m_broken) {
        m_job.checkpoint();
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_archive.get(), &entry);
        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            noteFailure(ARCHIVE_FATAL, false);
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            m_fileEnded = false;
            m_block = {};
            m_holeBytes = m_blockEnd = 0;
            const char* name = archive_entry_pathname(entry);
            return name != nullptr ? validUtf8(name) : "unnamed";
        }
    }
    if (m_inputFailure)
        std::rethrow_exception(m_inputFailure);
    return {};
}

/// archive_read_data() would drop the last block of a file whose checksum is wrong.
void ArchiveReader::readBlock() {
    const void* bytes = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(m_archive.get(), &bytes, &size, &offset);
    // From libarchive 3.7, a wrong checksum is a failure, which still comes with its block.
    if (status >= ARCHIVE_FAILED) {
        const std::uint64_t start =
            std::max<std::uint64_t>(std::max<la_int64_t>(offset, 0), m_blockEnd);
        m_block = {static_cast<const char*>(bytes), size};
        m_holeBytes = start - m_blockEnd;
        m_blockEnd = start + size;
    }
    m_fileEnded = status == ARCHIVE_EOF;
    if (status < ARCHIVE_OK)
        noteFailure(status, true);
}

std::size_t ArchiveReader::read(std::span<char> buffer) {
    std::span<char> rest = buffer;
    while (!rest.empty() && (m_holeBytes > 0 || !m_block.empty() || !m_fileEnded)) {
        m_job.checkpoint();
        if (m_holeBytes == 0 && m_block.empty())
            readBlock();
        const std::size_t zeros = std::min<std::uint64_t>(m_holeBytes, rest.size());
        std::fill_n(rest.begin(), zeros, '\0');
        m_holeBytes -= zeros;
        const std::size_t copied = m_block.copy(rest.data() + zeros, rest.size() - zeros);
        m_block.remove_prefix(copied);
        rest = rest.subspan(zeros + copied);
    }
    return buffer.size() - rest.size();
}

std::optional<Damage> ArchiveReader::takeDamage() {
    return std::exchange(m_damage, {});
}

} // namespace stallview
