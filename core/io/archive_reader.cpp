#include "core/io/archive_reader.h"

#include "core/base/text.h"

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
    archive_read_support_format_zip_streamable(m_archive.get());
    archive_read_support_format_tar(m_archive.get());
    const auto supply = [](archive*, void* context, const void** bytes) -> la_ssize_t {
        auto& self = *static_cast<ArchiveReader*>(context);
        try {
            self.m_job.checkpoint();
            const std::string_view next = self.m_input.peek(1);
            self.m_input.skip(next.size());
            *bytes = next.data();
            return static_cast<la_ssize_t>(next.size());
        } catch (...) {
            self.m_inputFailure = std::current_exception();
            return -1;
        }
    };
    if (archive_read_open(m_archive.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK)
        noteFailure(ARCHIVE_FATAL);
}

void ArchiveReader::noteFailure(long status) {
    m_fileEnded = true;
    m_broken = status == ARCHIVE_FATAL;
    if (m_inputFailure)
        std::rethrow_exception(m_inputFailure);
    if (m_damage)
        return;
    const char* cause = archive_error_string(m_archive.get());
    m_damage = {"the archive cannot be read in full (" +
                    validUtf8(trimmed(cause != nullptr ? cause : "it is cut off")) + ")",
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
            noteFailure(ARCHIVE_FATAL);
        } else if (archive_entry_filetype(entry) == AE_IFREG) {
            m_fileEnded = false;
            const char* name = archive_entry_pathname(entry);
            return name != nullptr ? validUtf8(name) : "unnamed";
        }
    }
    if (m_inputFailure)
        std::rethrow_exception(m_inputFailure);
    return {};
}

std::size_t ArchiveReader::read(std::span<char> buffer) {
    // A call that fails does not say what it wrote, so small steps lose little.
    constexpr std::size_t kStepBytes = std::size_t{16} << 10;
    std::size_t filled = 0;
    while (filled < buffer.size() && !m_fileEnded) {
        m_job.checkpoint();
        const la_ssize_t count = archive_read_data(m_archive.get(), buffer.data() + filled,
                                                   std::min(buffer.size() - filled, kStepBytes));
        if (count < 0)
            noteFailure(count);
        else if (count == 0)
            m_fileEnded = true;
        else
            filled += static_cast<std::size_t>(count);
    }
    return filled;
}

std::optional<Damage> ArchiveReader::takeDamage() {
    return std::exchange(m_damage, {});
}

} // namespace stallview
