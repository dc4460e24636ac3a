#include "app/commands/command_line.h"
#include "app/window/window_command.h"

#include <csignal>
#include <malloc.h>

int main(int argc, char** argv) {
    // A closed pipe and a file past its size limit then show as errors of write().
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    // Readers allocate and free blocks of a few hundred KiB, which by default would each cost a
    // system call and fresh pages.
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    const std::vector<std::string> words(argv, argv + argc);
    return stallview::runCommandLine(words, stallview::windowCommand());
}
