#include "app/commands/child_process.h"

#include "app/commands/terminal.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace stallview {

CommandEnd runChild(std::vector<std::string> words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);

    sigset_t awaited;
    sigset_t original;
    sigset_t restored;
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP})
        sigaddset(&awaited, number);
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    std::signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &awaited, &original);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, pointers.front(), nullptr, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        const std::string reason = fmt::format("cannot run {}: {}", words[0], std::strerror(error));
        printMessage(reason);
        return {error == ENOENT ? 127 : 126, reason};
    }

    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t signal{};
        // What the terminal sends has reached the command already.
        if (sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD &&
            signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
    }
    if (WIFSIGNALED(status))
        return {128 + WTERMSIG(status), fmt::format("killed by signal {}", WTERMSIG(status))};
    if (WEXITSTATUS(status) != 0)
        return {WEXITSTATUS(status), fmt::format("exit status {}", WEXITSTATUS(status))};
    return {};
}

} // namespace stallview
