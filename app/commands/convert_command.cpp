#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "core/base/text.h"
#include "core/io/output_file.h"
#include "core/model/building/trace_rebuilder.h"
#include "core/sqlite/database.h"
#include "core/write/chrome_writer.h"
#include "core/write/sqlite_writer.h"

#include <fmt/format.h>

namespace stallview {
namespace {

struct ConvertOptions : CommonOptions {
    std::string output;
};

enum class Conversion : std::uint8_t { ChromeJson, Sqlite };

Conversion conversionFor(const std::string& path) {
    const std::string name = asciiLower(path);
    if (name.ends_with(".json") || name == "-")
        return Conversion::ChromeJson;
    if (name.ends_with(".sqlite") || name.ends_with(".sqlite3") || name.ends_with(".db"))
        return Conversion::Sqlite;
    throw UsageError(
        fmt::format("cannot tell what to write to {}: end its name in .json or .sqlite", path));
}

int runConvert(const ConvertOptions& options) {
    const std::string& path = options.output;
    const Conversion conversion = conversionFor(path);
    const Job& job = options.job;
    // Before loading, so that no one waits to hear that it cannot be written.
    guardOutput(options, path);
    OutputFile output(path);

    const TracePtr whole = loadOperands(options);
    const Nanos threshold = options.thresholdFor(*whole);
    const TracePtr trace = excerptOf(whole, options.rangeIn(*whole), job);
    if (conversion == Conversion::ChromeJson) {
        writeChromeJson(
            *trace, [&](std::string_view bytes) { output.write(bytes); }, job);
    } else {
        try {
            const Diagnostics notes =
                writeSqliteExport(trace, threshold, output.temporaryPath(), job);
            for (const Diagnostic& note : notes.all())
                printMessage("note: " + note.summary());
        } catch (const SqliteError& error) {
            throw Error(fmt::format("cannot write {}: {}", path, error.what()));
        }
    }
    output.commit();
    return ExitDone;
}

} // namespace

void addConvertCommand(Command& program) {
    Command command =
        program.subcommand("convert", "Write a trace as Chrome Trace JSON or SQLite",
                           "Examples:\n"
                           "  stallview convert run.log -o trace.json\n"
                           "  stallview convert rank-*.json.gz -o job.sqlite\n"
                           "  stallview convert big.json --from 10s --to 12s -o part.json");
    ConvertOptions& options = command.runs(runConvert);
    command.option({"-o,--output", "OUT",
                    "A name that ends in .json or .sqlite, or - for\nJSON on standard output",
                    Option::Once},
                   options.output);
    addForceOption(command, options);
    addThresholdOption(command, options);
    addRangeOptions(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
