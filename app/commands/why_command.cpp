#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/terminal.h"
#include "core/report/why.h"
#include "core/write/table_writer.h"

namespace stallview {
namespace {

int runWhy(const CommonOptions& options) {
    const TracePtr trace = loadOperands(options);
    const WhyAnswer answer =
        askWhy(trace, options.thresholdFor(*trace), options.rangeIn(*trace), options.job);
    const OutputStyle style = options.style;
    printResult(style == OutputStyle::Json  ? toJson(answer)
                : style == OutputStyle::Csv ? toCsv(causeTable(answer.stalls))
                                            : toText(answer));
    return ExitDone;
}

} // namespace

void addWhyCommand(Command& program) {
    Command command =
        program.subcommand("why", "Say what limits the run, and what a fix would gain");
    CommonOptions& options = command.runs(runWhy);
    addThresholdOption(command, options);
    addRangeOptions(command, options);
    addStyleOptions(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
