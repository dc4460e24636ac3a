#include "app/commands/command.h"
#include "app/commands/common_options.h"
#include "app/commands/result_printer.h"
#include "core/sql/query.h"
#include "core/write/trace_rebuilder.h"

namespace stallview {
namespace {

int runSql(const Arguments& arguments) {
    const Job job = jobOf(arguments);
    const TracePtr trace = loadOperands(arguments);
    QueryRequest request{.trace = excerptOf(trace, rangeOf(arguments, *trace), job),
                         .threshold = thresholdOf(arguments, *trace),
                         .sql = arguments.value("query").value_or("")};
    for (const std::string& parameter : arguments.values("param"))
        request.parameters.push_back(typedValue(parameter));

    Query query(std::move(request), job);
    std::vector<Column> columns;
    for (const std::string& name : query.columnNames())
        columns.push_back({name, name});
    ResultPrinter printer(styleOf(arguments), std::move(columns));
    for (std::vector<Value> row; query.next(row);)
        printer.add(row);
    printer.finish();
    return ExitDone;
}

} // namespace

Command sqlCommand() {
    const std::vector<Option> own = {
        {.name = "query",
         .valueName = "SQL",
         .help = "One SELECT statement, in SQLite's dialect",
         .letter = 'q',
         .required = true},
        {.name = "param",
         .valueName = "VALUE",
         .help = "Fills the next ? in the query",
         .repeatable = true},
    };
    return {
        .name = "sql",
        .summary = "Run a read-only SQL query on a trace",
        .options = own + styleOptions() + thresholdOption() + rangeOptions() + loadOptions(),
        .footer =
            "Tables: lane, slice, wait, stall, instant, sample, counter, flow, meta and the\n"
            "format's own. Times are nanoseconds.\n"
            "\n"
            "Examples:\n"
            "  stallview sql run.json -q 'select name from sqlite_schema'\n"
            "  stallview sql run.json -q 'select name, sum(dur) from slice group by name'\n"
            "  stallview sql run.log -q 'select * from stall where name = ?' --param tracks --csv",
        .run = runSql,
    };
}

} // namespace stallview
