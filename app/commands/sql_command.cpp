#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/result_printer.h"
#include "core/model/building/trace_rebuilder.h"
#include "core/sql/query.h"

namespace stallview {
namespace {

struct SqlOptions : CommonOptions {
    std::string query;
    std::vector<std::string> parameters;
};

int runSql(const SqlOptions& options) {
    const Job& job = options.job;
    const TracePtr trace = loadOperands(options);
    QueryRequest request{.trace = excerptOf(trace, options.rangeIn(*trace), job),
                         .threshold = options.thresholdFor(*trace),
                         .sql = options.query};
    for (const std::string& parameter : options.parameters)
        request.parameters.push_back(typedValue(parameter));

    Query query(std::move(request), job);
    std::vector<Column> columns;
    for (const std::string& name : query.columnNames())
        columns.push_back({name, name});
    ResultPrinter printer(options.style, std::move(columns));
    for (std::vector<Value> row; query.next(row);)
        printer.add(row);
    printer.finish();
    return ExitDone;
}

} // namespace

void addSqlCommand(Command& program) {
    Command command = program.subcommand(
        "sql", "Run a read-only SQL query on a trace",
        "Tables: lane, slice, wait, stall, instant, sample, counter, flow, meta, budget,\n"
        "finding and the format's own. Times are nanoseconds.\n"
        "\n"
        "Examples:\n"
        "  stallview sql run.json -q 'select name from sqlite_schema'\n"
        "  stallview sql run.json -q 'select name, sum(dur) from slice group by name'\n"
        "  stallview sql run.log -q 'select * from stall where name = ?' --param tracks --csv");
    SqlOptions& options = command.runs(runSql);
    command.option({"-q,--query", "SQL", "One SELECT statement, in SQLite's dialect", Option::Once},
                   options.query);
    command.list({"--param", "VALUE", "Fills the next ? in the query"}, options.parameters);
    addStyleOptions(command, options);
    addThresholdOption(command, options);
    addRangeOptions(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
