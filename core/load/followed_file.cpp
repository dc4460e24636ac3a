#include "core/load/followed_file.h"

#include "core/base/error.h"
#include "core/formats/streamed_format.h"
#include "core/io/archive_reader.h"
#include "core/load/foreign_formats.h"

namespace stallview {

struct FollowedFile::Open {
    Open(const std::string& path, const Job& job) : source(path, job) {}

    FileSource source;
    Lookahead stored{source};
    // Both are null until the first bytes show the format.
    std::unique_ptr<DecodedStream> stream;
    std::unique_ptr<Reader> reader;
    std::size_t bytesJudged = 0;
};

FollowedFile::FollowedFile(ListedFile file, const ReadOptions& options)
    : m_file(std::move(file)), m_options(options) {}

FollowedFile::~FollowedFile() = default;

std::optional<int> FollowedFile::pipe() const noexcept {
    if (!m_file.isStream || !m_open)
        return {};
    return m_open->source.descriptor();
}

std::optional<std::string> FollowedFile::update(const ListedFile& file) {
    // A file that is gone for the moment keeps what it gave.
    if (m_file.isStream || !file.error.empty() || file.version == m_file.version)
        return {};
    const char* event = nullptr;
    if (file.version.inode != m_file.version.inode)
        event = "replaced";
    else if (file.version.size < m_file.version.size)
        event = "truncated";
    else if (m_open && m_open->source.wasRewritten())
        event = "rewritten";
    m_file = file;
    m_hasUnread = true;
    if (event == nullptr)
        return {};
    const bool wasShown = !m_result.traces.empty() || (m_open && m_open->reader);
    close({});
    m_bytesRead = 0;
    m_hasUnread = true;
    if (!wasShown)
        return {};
    return displayPath(m_file.path) + " was " + event + "; reading it again";
}

void FollowedFile::read(FileSource::Deadline deadline, const Job& job) {
    attempt([&] {
        if (!m_file.error.empty())
            throw Error(m_file.error);
        if (!m_open)
            m_open = std::make_unique<Open>(m_file.path, job);
        m_open->source.readAvailableUntil(deadline);
        readOpenFile(job);
    });
}

void FollowedFile::readOpenFile(const Job& job) {
    const std::uint64_t before = m_open->source.position();
    if (!m_open->reader)
        chooseReader(job);
    if (!m_open)
        return;
    if (m_open->reader) {
        m_open->reader->read(m_open->stream->bytes(), job, [] {});
        m_hasNews = m_hasNews || m_open->source.position() > before;
    }
    m_bytesRead = m_open->source.position();
    m_hasUnread = !m_open->source.caughtUp();
    if (m_open->source.ended())
        readRest(job);
}

void FollowedFile::chooseReader(const Job& job) {
    // Fewer bytes could look like one format and turn out to be another.
    constexpr std::size_t kFewestBytes = 32;
    constexpr std::size_t kMostBytes = 2 * kHeadBytes + 2;
    const std::string_view bytes = m_open->stored.peek(kMostBytes);
    if (bytes.size() == m_open->bytesJudged)
        return;
    m_open->bytesJudged = bytes.size();

    // Judged on a copy, since more bytes may yet show another encoding or compression.
    MemorySource copy{std::string(bytes)};
    Lookahead copyAhead(copy);
    DecodedStream probe(copyAhead, job);
    const std::string_view head = probe.head();
    if (const auto damage = probe.damage(false); damage && damage->kind == Damage::Kind::Corrupt)
        return readRest(job);
    if (head.size() < kFewestBytes && bytes.size() < kMostBytes)
        return;
    const bool isText = !looksBinary(head) && !isArchive(head);
    const Format* format = isArchive(head) ? nullptr : detectFormat(head);
    if (format != nullptr && (isText || dynamic_cast<const StreamedFormat*>(format) != nullptr)) {
        m_open->stream = std::make_unique<DecodedStream>(m_open->stored, job);
        m_open->reader = format->open({m_file.path, false, m_options});
    } else if (!isText || head.size() == kHeadBytes || bytes.size() >= kMostBytes ||
               describeForeignFile(head)) {
        readRest(job);
    }
    // Otherwise a job's other output may still come before its trace.
}

void FollowedFile::readRest(const Job& job) {
    m_open->source.readToEnd();
    if (!m_open->reader) {
        close(readStored(m_file, m_open->stored, m_options, job));
        return;
    }
    if (!m_open->source.ended())
        m_open->reader->read(m_open->stream->bytes(), job, [] {});
    FileResult result = resultOf(m_open->reader->finish(job), m_file.path);
    addDamage(result, m_file.path, m_open->stream->damage(true), m_options);
    close(std::move(result));
}

void FollowedFile::takeSnapshot(const Job& job) {
    if (m_hasNews && m_open && m_open->reader) {
        attempt([&] {
            std::optional<Trace> trace = m_open->reader->snapshot(job);
            FileResult result =
                trace ? resultOf(std::move(*trace), m_file.path, true) : FileResult();
            addDamage(result, m_file.path, m_open->stream->damage(false), m_options);
            if (trace || !result.skipped.empty())
                m_result = std::move(result);
        });
    }
    m_hasNews = false;
}

void FollowedFile::finish(const Job& job) {
    if (!m_open && m_hasUnread)
        read(FileSource::Deadline::max(), job);
    if (m_open)
        attempt([&] { readRest(job); });
}

void FollowedFile::rest(const Job& job) {
    if (m_open && !m_hasUnread && !m_file.isStream)
        finish(job);
}

void FollowedFile::close(FileResult result) {
    m_hasNews = m_hasNews || !result.traces.empty() || !m_result.traces.empty() ||
                result.skipped.size() != m_result.skipped.size();
    m_result = std::move(result);
    m_bytesRead = std::max(m_bytesRead, m_file.version.size);
    m_open.reset();
    m_hasUnread = false;
}

void FollowedFile::attempt(const std::function<void()>& action) {
    FileResult failure = resultOrSkipped(m_file.path, [&] {
        action();
        return FileResult();
    });
    if (!failure.skipped.empty())
        close(std::move(failure));
}

} // namespace stallview
