#include "app/commands/commands.h"
#include "app/window/window_command.h"
#include "core/base/memory.h"

#include <csignal>
#include <cstdlib>
#include <new>

// These make the memory limit hold between checkpoints too. A sanitizer needs its own.
#ifndef STALLVIEW_SANITIZED
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    stallview::countAllocation(bytes);
    if (void* memory = std::malloc(bytes))
        return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
    std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
    std::free(memory);
}
// simdjson asks this way for buffers that it seldom fills, and could not say why it was refused.
[[gnu::noinline]] void* operator new[](std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return std::malloc(bytes);
}
#endif

int main(int argc, char** argv) {
    using namespace stallview;
    // A closed pipe and a file past its size limit then show as errors of write().
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    tuneAllocator();
    return runCommandLine({argv, argv + argc}, [](Command& program) {
        for (const auto add :
             {addInfoCommand, addStallsCommand, addWhyCommand, addEventsCommand, addSqlCommand,
              addExportCommand, addConvertCommand, addReportCommand, addCompareCommand,
              addSurveyCommand, addRecordCommand, addGrapherCommand, addWindowCommand})
            add(program);
    });
}
