#include "app/commands/commands.h"
#include "app/window/window_command.h"
#include "core/base/memory.h"

#include <csignal>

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
