#include "core/base/secrets.h"
#include "core/base/time.h"
#include "core/io/change_watcher.h"
#include "core/load/assembly.h"
#include "core/load/followed_file.h"
#include "core/load/snapshot_schedule.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace stallview {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kPollInterval(100);
/// How long reading goes on before there is a chance to report.
constexpr milliseconds kReadingTurn(100);
constexpr milliseconds kShortestUpdateGap(50);
constexpr milliseconds kLongestUpdateGap(200);

/// One call of followTrace(): lists, reads, publishes and waits, in a loop.
class Follower {
public:
    Follower(const LoadRequest& request, const Job& job,
             const std::function<void(const std::string&)>& onNotice)
        : m_request(request), m_job(job), m_onNotice(onNotice) {}

    Trace run() {
        for (;;) {
            if (LoadClock::now() >= m_nextListing)
                list();
            read();
            if (streamsEnded())
                return finish();
            const bool behind = anyFile(&FollowedFile::isBehind);
            if (behind && !m_caughtUp)
                reportProgress();
            if (!behind && !m_caughtUp)
                catchUp();
            else if (hasNews() && LoadClock::now() >= m_nextUpdate)
                publish();
            if (!behind)
                wait();
        }
    }

private:
    using Files = std::vector<std::unique_ptr<FollowedFile>>;

    [[nodiscard]] bool anyFile(bool (FollowedFile::*test)() const noexcept) const {
        return std::ranges::any_of(m_files, test);
    }
    [[nodiscard]] bool hasNews() const { return m_lostFile || anyFile(&FollowedFile::hasNews); }

    void notify(const std::string& notice) const {
        if (m_onNotice)
            m_onNotice(notice);
    }

    void list() {
        const LoadClock::time_point begun = LoadClock::now();
        std::multimap<std::string, std::unique_ptr<FollowedFile>> known;
        for (std::unique_ptr<FollowedFile>& file : m_files) {
            const std::string path = file->listed().path;
            known.emplace(path, std::move(file));
        }
        m_files.clear();
        for (ListedFile& listed : listFiles(m_request.paths, m_job)) {
            if (auto entry = known.extract(listed.path)) {
                if (const std::optional<std::string> notice = entry.mapped()->update(listed))
                    notify(*notice);
                m_files.push_back(std::move(entry.mapped()));
                continue;
            }
            if (!listed.isStream)
                m_watcher.watch(listed.inFolder
                                    ? std::filesystem::path(listed.path).parent_path().string()
                                    : listed.path);
            m_files.push_back(std::make_unique<FollowedFile>(std::move(listed), m_options));
        }
        // A writer that renames its finished file must not be counted twice.
        for (const auto& [path, file] : known)
            m_lostFile = m_lostFile || !file->result().traces.empty();
        // Listing a large folder on a cluster is slow, and a burden to others.
        m_nextListing = LoadClock::now() + 4 * (LoadClock::now() - begun);
    }

    void read() {
        std::vector<FollowedFile*> due;
        std::vector<std::uint64_t> sizes;
        for (const std::unique_ptr<FollowedFile>& file : m_files) {
            if (!file->hasUnread())
                continue;
            const std::uint64_t size = file->listed().version.size;
            due.push_back(file.get());
            sizes.push_back(size - std::min(size, file->bytesRead()));
        }
        const LoadClock::time_point lastOpening = LoadClock::now() + kReadingTurn;
        shareThreadsAmongFiles(sizes, m_job, [&](std::size_t index, const Job& job) {
            FollowedFile& file = *due[index];
            if (!file.isOpen() && LoadClock::now() > lastOpening)
                return;
            file.read(LoadClock::now() + kReadingTurn, job);
            if (shouldRest(file))
                file.rest(job);
        });
    }

    /// In a large folder most files are finished, and each open one holds a reader's buffers.
    [[nodiscard]] bool shouldRest(const FollowedFile& file) const {
        constexpr std::size_t kFilesKeptOpen = 32;
        constexpr Nanos kIdleTime = 120 * kSecond;
        const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
        return m_files.size() > kFilesKeptOpen &&
               now.count() - file.listed().version.modified > kIdleTime;
    }

    [[nodiscard]] bool streamsEnded() const {
        bool anyStream = false;
        for (const std::unique_ptr<FollowedFile>& file : m_files) {
            if (file->isStream() && file->hasUnread())
                return false;
            anyStream = anyStream || file->isStream();
        }
        return anyStream;
    }

    void reportProgress() const {
        LoadProgress progress{.phase = "Reading " + describePaths(m_request.paths)};
        for (const std::unique_ptr<FollowedFile>& file : m_files) {
            progress.bytesDone += file->bytesRead();
            progress.bytesTotal += file->listed().version.size;
        }
        if (progress.bytesTotal < progress.bytesDone)
            progress.bytesTotal = 0;
        if (m_request.onProgress)
            m_request.onProgress(progress);
    }

    /// The end of the first load, which fails as loadTrace() would unless waiting may help.
    void catchUp() {
        m_caughtUp = true;
        const bool anyTrace = publish();
        m_hasLoaded = true;
        if (anyTrace)
            return;
        const bool hopeless =
            !m_files.empty() && std::ranges::none_of(m_files, [](const auto& file) {
                return file->isOpen() || file->listed().inFolder;
            });
        if (hopeless)
            static_cast<void>(assembleTrace(results(), m_request, m_job));
        if (!anyFile(&FollowedFile::isStream))
            notify("waiting for a trace in " + describePaths(m_request.paths));
    }

    /// False if there is no trace to show.
    bool publish() {
        const LoadClock::time_point begun = LoadClock::now();
        std::vector<FollowedFile*> changed;
        for (const std::unique_ptr<FollowedFile>& file : m_files) {
            if (file->hasNews())
                changed.push_back(file.get());
        }
        shareThreadsAmongFiles(
            std::vector<std::uint64_t>(changed.size(), 1), m_job,
            [&](std::size_t i, const Job& job) { changed[i]->takeSnapshot(job); });
        // Later on, a file that fails its checks may only be half rewritten. It is skipped with a
        // warning until it changes again.
        if (!m_hasLoaded)
            refuseCorruptFiles();
        m_lostFile = false;
        const bool anyTrace = std::ranges::any_of(
            m_files, [](const auto& file) { return !file->result().traces.empty(); });
        if (anyTrace) {
            auto trace = std::make_shared<Trace>(assembleTrace(results(), m_request, m_job));
            trace->partial = !m_caughtUp;
            if (m_request.onSnapshot)
                m_request.onSnapshot(std::move(trace));
        } else if (m_hasPublished) {
            notifyOfFailures(changed);
        }
        m_hasPublished = m_hasPublished || anyTrace;
        const LoadClock::time_point now = LoadClock::now();
        m_nextUpdate = m_caughtUp ? now + std::clamp<LoadClock::duration>(2 * (now - begun),
                                                                          kShortestUpdateGap,
                                                                          kLongestUpdateGap)
                                  : nextSnapshotTime(m_start, begun);
        return anyTrace;
    }

    void refuseCorruptFiles() const {
        for (const std::unique_ptr<FollowedFile>& file : m_files)
            refuseCorrupt(file->result());
    }

    /// With no trace to carry the warnings, the view would otherwise just stop moving.
    void notifyOfFailures(const std::vector<FollowedFile*>& changed) const {
        for (const FollowedFile* file : changed) {
            for (const SkippedFile& skipped : file->result().skipped) {
                if (!skipped.isHarmless)
                    notify(displayPath(skipped.path) + ": " + withoutSecrets(skipped.cause));
            }
        }
    }

    void wait() {
        std::vector<int> pipes;
        for (const std::unique_ptr<FollowedFile>& file : m_files) {
            if (shouldRest(*file))
                file->rest(m_job);
            if (const std::optional<int> pipe = file->pipe())
                pipes.push_back(*pipe);
        }
        const LoadClock::time_point nextPoll = LoadClock::now() + kPollInterval;
        m_watcher.wait(std::move(pipes), hasNews() ? std::min(nextPoll, m_nextUpdate) : nextPoll,
                       m_job);
    }

    [[nodiscard]] std::vector<FileResult> results() const {
        std::vector<FileResult> all;
        all.reserve(m_files.size());
        for (const std::unique_ptr<FollowedFile>& file : m_files)
            all.push_back(file->result());
        return all;
    }

    Trace finish() {
        for (const std::unique_ptr<FollowedFile>& file : m_files)
            file->finish(m_job);
        refuseCorruptFiles();
        return assembleTrace(results(), m_request, m_job);
    }

    const LoadRequest& m_request;
    const Job& m_job;
    const ReadOptions m_options = readOptionsOf(m_request);
    const std::function<void(const std::string&)>& m_onNotice;
    const LoadClock::time_point m_start = LoadClock::now();

    Files m_files;
    ChangeWatcher m_watcher;
    LoadClock::time_point m_nextListing = m_start;
    LoadClock::time_point m_nextUpdate = m_start + kFirstSnapshotDelay;
    bool m_caughtUp = false;  // at least once
    bool m_hasLoaded = false; // the first complete state is out
    bool m_hasPublished = false;
    bool m_lostFile = false;
};

} // namespace

TracePtr followTrace(const LoadRequest& request, const Job& job,
                     const std::function<void(const std::string&)>& onNotice) {
    return explainingExhaustion(describePaths(request.paths),
                                [&] { return Follower(request, job, onNotice).run(); });
}

} // namespace stallview
