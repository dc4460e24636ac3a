#include "app/commands/command_line.h"
#include "app/window/window_command.h"
#include "core/base/memory.h"

#include <csignal>

int main(int argc, char** argv) {
    // A closed pipe and a file past its size limit then show as errors of write().
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    stallview::tuneAllocator();
    const std::vector<std::string> words(argv, argv + argc);
    return stallview::runCommandLine(words, stallview::windowCommand());
}
