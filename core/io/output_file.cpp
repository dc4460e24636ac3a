#include "core/io/output_file.h"

#include "core/base/error.h"

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <poll.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace stallview {
namespace {

namespace fs = std::filesystem;

/// The temporary files that exist now, in a form that a signal handler may read.
std::array<std::atomic<const char*>, 64> temporaryFiles;

void replaceTemporaryFile(const char* from, const char* to) noexcept {
    for (auto& entry : temporaryFiles) {
        const char* expected = from;
        if (entry.compare_exchange_strong(expected, to))
            return;
    }
}

void discardAndDie(int signal) {
    for (const auto& entry : temporaryFiles) {
        if (const char* path = entry.load())
            unlink(path);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void handleIfDefault(int signal, void (*handler)(int)) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
        return;
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
}

void guardAgainstSignals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP})
        handleIfDefault(signal, discardAndDie);
    // Past `ulimit -f`, write() then fails instead of ending the process.
    handleIfDefault(SIGXFSZ, [](int) {});
}

[[noreturn]] void failToWrite(const std::string& path, int code = errno) {
    throw Error("cannot write " + path + ": " + std::generic_category().message(code));
}

void writeAll(int descriptor, std::string_view bytes, const std::string& path) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            pollfd writable{descriptor, POLLOUT, 0};
            poll(&writable, 1, -1);
        } else if (errno == EPIPE && path == "-") {
            // The reader of a pipeline, such as head, has had all that it wants.
            return;
        } else if (errno != EINTR) {
            failToWrite(path);
        }
    }
}

struct OutputTarget {
    fs::path path;
    int descriptor = -1; ///< if the path names one that this process has open
};

/// Follows links by hand, because the last may dangle or lead to an open descriptor.
OutputTarget resolveTarget(const std::string& path) {
    if (path == "-")
        return {{}, STDOUT_FILENO};
    constexpr int kMaxLinks = 40;
    std::error_code error;
    const fs::path descriptors = fs::canonical("/proc/self/fd", error);
    fs::path current = fs::absolute(path, error);
    for (int links = 0; links < kMaxLinks; ++links) {
        const fs::path next = fs::read_symlink(current, error);
        if (error)
            return {current};
        if (fs::equivalent(current.parent_path(), descriptors, error)) {
            const std::string name = current.filename();
            OutputTarget target{current};
            std::from_chars(name.data(), name.data() + name.size(), target.descriptor);
            return target;
        }
        current = current.parent_path() / next;
    }
    failToWrite(path, ELOOP);
}

bool isAnInput(const struct stat& target, std::span<const std::string> inputs) {
    for (const std::string& input : inputs) {
        struct stat status {};
        fs::path file = input;
        // "runs.zip/rank0.json" lies in runs.zip.
        while (stat(file.c_str(), &status) != 0 && errno == ENOTDIR)
            file = file.parent_path();
        const int result =
            input == "-" ? fstat(STDIN_FILENO, &status) : stat(file.c_str(), &status);
        if (result == 0 && status.st_dev == target.st_dev && status.st_ino == target.st_ino)
            return true;
    }
    return false;
}

[[noreturn]] void refuseInput(const std::string& path) {
    throw Error("cannot write " + path + ": it is one of the inputs; choose another name");
}

/// Returns once the file's bytes are on the disk.
void syncFile(const std::string& temporaryPath, const std::string& path) {
    // By name, since a library may have made the file anew.
    const int descriptor = open(temporaryPath.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        failToWrite(path);
    const int error = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    // Some file systems have no such operation.
    if (error != 0 && error != EINVAL && error != ENOTSUP)
        failToWrite(path, error);
}

} // namespace

bool isAmongInputs(const std::string& path, std::span<const std::string> inputs) {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && isAnInput(status, inputs);
}

void refuseToReplace(const std::string& path, std::span<const std::string> inputs) {
    if (isAmongInputs(path, inputs))
        refuseInput(path);
}

OutputFile::OutputFile(std::string path, std::span<const std::string> inputs)
    : m_path(std::move(path)) {
    if (m_path.empty())
        throw Error("the output file has no name");
    const OutputTarget target = resolveTarget(m_path);
    struct stat status {};
    const bool exists = (target.descriptor >= 0 ? fstat(target.descriptor, &status)
                                                : stat(target.path.c_str(), &status)) == 0;
    if (!exists && (errno != ENOENT || !target.path.has_filename()))
        failToWrite(m_path);
    if (exists && S_ISDIR(status.st_mode))
        failToWrite(m_path, EISDIR);
    if (exists && S_ISREG(status.st_mode) && isAnInput(status, inputs))
        refuseInput(m_path);
    guardAgainstSignals();

    if (target.descriptor < 0 && (!exists || S_ISREG(status.st_mode))) {
        // Renaming would get past a file's write protection.
        if (exists && access(target.path.c_str(), W_OK) != 0)
            failToWrite(m_path);
        m_target = target.path;
        createTemporary(target.path.parent_path(), exists ? (status.st_mode & 0666) | 0600 : 0666);
        return;
    }
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    m_stream = target.descriptor >= 0 ? fcntl(target.descriptor, F_DUPFD_CLOEXEC, 0)
                                      : open(target.path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (m_stream < 0)
        failToWrite(m_path);
    try {
        createTemporary(error ? "/tmp" : folder, 0600);
    } catch (...) {
        close(m_stream);
        throw;
    }
}

OutputFile::~OutputFile() {
    removeTemporary();
    for (const int descriptor : {m_descriptor, m_stream}) {
        if (descriptor >= 0)
            close(descriptor);
    }
}

void OutputFile::createTemporary(const std::string& folder, unsigned mode) {
    std::random_device random;
    for (;;) {
        m_temporaryPath = fmt::format("{}/.stallview-{:08x}.tmp", folder, random());
        // Listed first, so that there is no moment when a signal would leave it behind.
        replaceTemporaryFile(nullptr, m_temporaryPath.c_str());
        m_descriptor = open(m_temporaryPath.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (m_descriptor >= 0)
            return;
        replaceTemporaryFile(m_temporaryPath.c_str(), nullptr);
        if (errno != EEXIST)
            failToWrite(m_path);
    }
}

void OutputFile::removeTemporary() noexcept {
    if (m_temporaryPath.empty())
        return;
    unlink(m_temporaryPath.c_str());
    replaceTemporaryFile(m_temporaryPath.c_str(), nullptr);
    m_temporaryPath.clear();
}

void OutputFile::write(std::string_view bytes) {
    writeAll(m_descriptor, bytes, m_path);
}

void OutputFile::copyToStream() {
    // By name, since a library may have made the file anew.
    m_descriptor = open(m_temporaryPath.c_str(), O_RDONLY | O_CLOEXEC);
    if (m_descriptor < 0)
        failToWrite(m_path);
    // Before writing, because a closed pipe may end the process.
    removeTemporary();
    std::string buffer(std::size_t{1} << 20, '\0');
    while (const ssize_t count = read(m_descriptor, buffer.data(), buffer.size())) {
        if (count < 0)
            failToWrite(m_path);
        writeAll(m_stream, {buffer.data(), static_cast<std::size_t>(count)}, m_path);
    }
}

void OutputFile::commit() {
    // A network file system may report a full disk only now.
    if (close(std::exchange(m_descriptor, -1)) != 0)
        failToWrite(m_path);
    if (m_stream >= 0) {
        copyToStream();
        return;
    }
    // Otherwise a crash could leave the new name on an empty file, and the earlier one gone.
    syncFile(m_temporaryPath, m_path);
    struct stat earlier {};
    if (stat(m_target.c_str(), &earlier) == 0) {
        // Where the group cannot be kept, its rights must not pass to another.
        const bool sameGroup =
            chown(m_temporaryPath.c_str(), earlier.st_uid, earlier.st_gid) == 0 ||
            chown(m_temporaryPath.c_str(), -1, earlier.st_gid) == 0;
        chmod(m_temporaryPath.c_str(), earlier.st_mode & (sameGroup ? 0777 : 0707));
    }
    if (rename(m_temporaryPath.c_str(), m_target.c_str()) != 0)
        failToWrite(m_path);
    replaceTemporaryFile(m_temporaryPath.c_str(), nullptr);
    m_temporaryPath.clear();
}

void writeWholeFile(std::string path, std::string_view bytes, std::span<const std::string> inputs) {
    OutputFile file(std::move(path), inputs);
    file.write(bytes);
    file.commit();
}

} // namespace stallview
