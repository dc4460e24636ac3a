#include "core/load/loader.h"

#include "core/base/memory.h"
#include "core/io/file_source.h"
#include "core/load/assembly.h"
#include "core/load/snapshot_schedule.h"

#include <atomic>
#include <filesystem>
#include <mutex>

namespace stallview {
namespace {

/// One call of loadTrace(): reads the files side by side and reports on the way.
class Load {
public:
    Load(const LoadRequest& request, const Job& job)
        : m_request(request), m_job(job), m_files(listFiles(request.paths, job)),
          m_results(m_files.size()), m_unread(m_files.size()) {
        bool sizeKnown = true;
        for (const ListedFile& file : m_files) {
            m_bytesTotal += file.version.size;
            sizeKnown = sizeKnown && (!file.isStream || file.version.size > 0);
        }
        if (!sizeKnown)
            m_bytesTotal = 0;
        m_phase = m_files.size() == 1
                      ? "Reading " + displayPath(std::filesystem::path(m_files[0].path).filename())
                      : "Reading " + std::to_string(m_files.size()) + " files";
    }

    Trace run() {
        std::vector<std::uint64_t> sizes;
        sizes.reserve(m_files.size());
        for (const ListedFile& file : m_files)
            sizes.push_back(file.version.size);
        reportProgress(m_phase);
        shareThreadsAmongFiles(sizes, m_job,
                               [this](std::size_t index, const Job& job) { readFile(index, job); });
        reportProgress("Indexing");
        return assembleTrace(std::move(m_results), m_request, m_job);
    }

private:
    void readFile(std::size_t index, const Job& job) {
        const ListedFile& file = m_files[index];
        const ReadObserver observer{
            .afterChunk =
                [&](Reader& reader, const std::string& path) {
                    offerSnapshot(job, [&] { return storeSnapshot(index, reader, path, job); });
                },
            .beforeFinish =
                [&] {
                    if (m_unread == 1 && m_bytesDone >= m_bytesTotal)
                        reportProgress("Indexing");
                },
        };
        std::uint64_t bytesRead = 0;
        FileResult result = resultOrSkipped(file.path, [&] {
            if (!file.error.empty())
                throw Error(file.error);
            FileSource source(file.path, job, [&](std::size_t count) {
                bytesRead += count;
                advance(count);
            });
            Lookahead stored(source);
            return readStored(file, stored, m_options, job, observer);
        });
        refuseCorrupt(result);
        // The file was passed over, or a library read it by itself.
        if (bytesRead < file.version.size)
            advance(file.version.size - bytesRead);
        storeResult(index, std::move(result));
        if (--m_unread > 0)
            offerSnapshot(job, [] { return true; });
    }

    void storeResult(std::size_t index, FileResult result) {
        const std::scoped_lock lock(m_resultsMutex);
        m_results[index] = std::move(result);
        if (m_results[index].traces.empty())
            return;
        // Refuses a mixture now, not after every file has been read.
        const std::size_t other = m_firstWithTrace.value_or(index);
        m_firstWithTrace = other;
        requireSameFormat(m_results[std::min(index, other)].traces.front(),
                          m_results[std::max(index, other)].traces.front());
    }

    bool storeSnapshot(std::size_t index, Reader& reader, const std::string& path, const Job& job) {
        std::optional<Trace> trace = reader.snapshot(job);
        if (!trace)
            return false;
        const std::scoped_lock lock(m_resultsMutex);
        m_results[index] = resultOf(std::move(*trace), path, true);
        return true;
    }

    /// If a snapshot is due and `refresh` has something new, shows all that has been read.
    void offerSnapshot(const Job& job, const std::function<bool()>& refresh) {
        if (!m_request.onSnapshot)
            return;
        const std::unique_lock turn(m_snapshotMutex, std::try_to_lock);
        const LoadClock::time_point begun = LoadClock::now();
        if (!turn || begun < m_nextSnapshot)
            return;
        std::shared_ptr<Trace> trace;
        try {
            if (refresh())
                trace = std::make_shared<Trace>(assembleTrace(copyResults(), m_request, job));
        } catch (const MemoryLimitError&) {
            // A reader that was stopped inside its snapshot may have lost records.
            throw;
        } catch (const Error&) {
            // What is wrong with a part may be right in the whole; if not, the load says so.
        }
        if (!trace) {
            m_nextSnapshot = LoadClock::now() + 10 * (LoadClock::now() - begun);
            return;
        }
        trace->partial = true;
        const std::scoped_lock lock(m_callbackMutex);
        m_request.onSnapshot(std::move(trace));
        m_nextSnapshot = nextSnapshotTime(m_start, begun);
    }

    std::vector<FileResult> copyResults() {
        const std::scoped_lock lock(m_resultsMutex);
        return m_results;
    }

    void advance(std::uint64_t bytes) {
        m_bytesDone += bytes;
        if (LoadClock::now() >= m_nextProgress.load())
            reportProgress(m_phase);
    }

    void reportProgress(const std::string& phase) {
        constexpr std::chrono::milliseconds kInterval(30);
        m_nextProgress = LoadClock::now() + kInterval;
        if (!m_request.onProgress)
            return;
        const std::scoped_lock lock(m_callbackMutex);
        // A file may have grown since it was listed.
        const std::uint64_t done = m_bytesDone;
        m_request.onProgress({phase, done, m_bytesTotal > 0 ? std::max(m_bytesTotal, done) : 0});
    }

    const LoadRequest& m_request;
    const Job& m_job;
    const ReadOptions m_options = readOptionsOf(m_request);
    const LoadClock::time_point m_start = LoadClock::now();
    const std::vector<ListedFile> m_files;

    std::mutex m_resultsMutex;
    std::vector<FileResult> m_results; // the last snapshot, for a file that is being read
    std::optional<std::size_t> m_firstWithTrace;

    std::mutex m_snapshotMutex;
    LoadClock::time_point m_nextSnapshot = m_start + kFirstSnapshotDelay;

    std::mutex m_callbackMutex;
    std::string m_phase;
    std::uint64_t m_bytesTotal = 0;
    std::atomic<std::uint64_t> m_bytesDone = 0;
    std::atomic<std::size_t> m_unread;
    std::atomic<LoadClock::time_point> m_nextProgress{m_start};
};

} // namespace

TracePtr loadTrace(const LoadRequest& request, const Job& job) {
    return explainingExhaustion(describePaths(request.paths),
                                [&] { return Load(request, job).run(); });
}

} // namespace stallview
