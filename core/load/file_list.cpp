#include "core/load/file_list.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/time.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace stallview {
namespace {

class FileLister {
public:
    explicit FileLister(const Job& job) : m_job(job) {}

    /// Keeps a folder from giving again a file that the user names.
    void reserve(const std::string& path) {
        struct stat status {};
        if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
            isNew(status);
    }

    void add(const std::string& path, bool inFolder) {
        m_job.checkpoint();
        ListedFile file{.path = path, .inFolder = inFolder, .isStream = path == "-"};
        struct stat status {};
        if ((file.isStream ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) {
            file.error = std::generic_category().message(errno);
        } else if (S_ISDIR(status.st_mode) && !file.isStream) {
            if (isNew(status))
                addFolder(path, inFolder);
            return;
        } else if (inFolder && !(S_ISREG(status.st_mode) && isNew(status))) {
            return;
        } else if (S_ISREG(status.st_mode)) {
            file.version = {
                status.st_ino, static_cast<std::uint64_t>(status.st_size),
                saturatingAdd(status.st_mtim.tv_nsec,
                              std::clamp<Nanos>(status.st_mtim.tv_sec, 0, kTimeLimit / kSecond) *
                                  kSecond)};
        } else {
            file.isStream = true;
        }
        if (!file.isStream || m_streams.insert(path).second)
            m_files.push_back(std::move(file));
    }

    std::vector<ListedFile> take() { return std::move(m_files); }

private:
    bool isNew(const struct stat& status) {
        return m_seen.emplace(status.st_dev, status.st_ino).second;
    }

    void addFolder(const std::string& folder, bool inFolder) {
        std::vector<std::string> entries;
        std::error_code error;
        for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            m_job.checkpoint();
            if (!isHiddenPath(entry->path().filename().native()))
                entries.push_back(entry->path());
        }
        if (error)
            m_files.push_back({.path = folder, .inFolder = inFolder, .error = error.message()});
        std::sort(entries.begin(), entries.end(), naturalLess);
        for (const std::string& entry : entries)
            add(entry, true);
    }

    const Job& m_job;
    std::vector<ListedFile> m_files;
    std::set<std::pair<dev_t, ino_t>> m_seen;
    std::set<std::string> m_streams;
};

} // namespace

std::vector<ListedFile> listFiles(const std::vector<std::string>& paths, const Job& job) {
    FileLister lister(job);
    for (const std::string& path : paths)
        lister.reserve(path);
    for (const std::string& path : paths)
        lister.add(path, false);
    return lister.take();
}

bool isHiddenPath(std::string_view path) {
    const std::filesystem::path names(path);
    return std::any_of(names.begin(), names.end(), [](const std::filesystem::path& name) {
        return name.native().starts_with('.') && name != "." && name != "..";
    });
}

void shareThreadsAmongFiles(std::span<const std::uint64_t> sizes, const Job& job,
                            const std::function<void(std::size_t, const Job&)>& read) {
    std::vector<std::size_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    stableSort(order, [&](std::size_t a, std::size_t b) { return sizes[a] > sizes[b]; });
    const std::size_t threads = job.threadCount();
    // Threads that share a file lose some time to each other, so a little imbalance is cheaper.
    constexpr double kToleratedImbalance = 1.3;
    double bytesLeft = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    std::span<const std::size_t> left = order;
    while (!left.empty()) {
        const auto largest = static_cast<double>(sizes[left.front()]);
        if (largest * std::min(threads, left.size()) <= kToleratedImbalance * bytesLeft)
            break;
        read(left.front(), job);
        bytesLeft -= largest;
        left = left.subspan(1);
    }
    if (left.empty())
        return;
    Job share = job;
    share.threads = static_cast<unsigned>(threads / std::min(threads, left.size()));
    parallelFor(job, left.size(), [&](std::size_t index) { read(left[index], share); });
}

} // namespace stallview
