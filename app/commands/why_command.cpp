#include "app/commands/common_options.h"
#include "app/commands/terminal.h"
#include "core/report/why.h"
#include "core/write/table_writer.h"

namespace stallview {
namespace {

int runWhy(const Arguments& arguments) {
    const TracePtr trace = loadOperands(arguments);
    const WhyAnswer answer =
        askWhy(trace, thresholdOf(arguments, *trace), rangeOf(arguments, *trace), jobOf(arguments));
    const OutputStyle style = styleOf(arguments);
    printResult(style == OutputStyle::Json  ? toJson(answer)
                : style == OutputStyle::Csv ? toCsv(causeTable(answer.stalls))
                                            : toText(answer));
    return ExitDone;
}

} // namespace

Command whyCommand() {
    return {.name = "why",
            .summary = "Say what limits the run, what to fix, and what that would gain",
            .options = thresholdOption() + rangeOptions() + styleOptions() + loadOptions(),
            .run = runWhy};
}

} // namespace stallview
