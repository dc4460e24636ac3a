#include "app/commands/common_options.h"

#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/load/demo.h"
#include "core/model/source_paths.h"

#include <charconv>
#include <fmt/format.h>

namespace stallview {
namespace {

/// Names the option in the message of a bad value.
template <class Parse>
auto parsedOption(const Arguments& arguments, const std::string& name, Parse parse)
    -> std::optional<decltype(parse(std::string()))> {
    const std::optional<std::string> text = arguments.value(name);
    try {
        return text ? std::optional(parse(*text)) : std::nullopt;
    } catch (const UsageError& error) {
        throw UsageError("--" + name + ": " + error.what());
    }
}

unsigned parseThreadCount(const std::string& text) {
    unsigned count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > 1024)
        throw UsageError("give a whole number from 1 to 1024, not \"" + text + "\"");
    return count;
}

Nanos parseLogUnit(const std::string& text) {
    if (text == "ms")
        return kMillisecond;
    if (text == "us" || text == "µs")
        return kMicrosecond;
    throw UsageError("give ms or us, not \"" + text + "\"");
}

Nanos parseThreshold(const std::string& text) {
    const Nanos threshold = parseDuration(text);
    if (threshold < 0)
        throw UsageError("it cannot be negative");
    return threshold;
}

} // namespace

std::vector<Option> operator+(std::vector<Option> a, const std::vector<Option>& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

std::size_t choiceOf(const Arguments& arguments, const std::string& name,
                     const std::vector<std::string>& choices, std::size_t fallback) {
    const std::optional<std::string> value = arguments.value(name);
    if (!value)
        return fallback;
    const auto found = std::find(choices.begin(), choices.end(), asciiLower(*value));
    if (found == choices.end())
        throw UsageError(fmt::format("--{} takes one of {}, not \"{}\"", name,
                                     fmt::join(choices, ", "), *value));
    return static_cast<std::size_t>(found - choices.begin());
}

std::vector<Option> loadOptions() {
    return {
        {"jobs", "N", "Threads to use (default: every core)", 'j'},
        {"max-memory", "SIZE", "Refuse to use more, such as 4G (default: 80% of what is allowed)"},
        {"strict", "", "Treat a warning as an error"},
        {"time-unit", "ms|us", "The unit of a StallMonitor log, in place of the guess"},
        {.name = "clock-offset",
         .valueName = "FILE=T",
         .help = "Add T to every time in FILE",
         .repeatable = true},
        {.name = "wait-name",
         .valueName = "NAME",
         .help = "Slices of this name are waits (* for any text); replaces the built-in list",
         .repeatable = true},
        {"demo", "", "Use a simulated trace; in place of FILE, name its format (default: cmssw)"},
    };
}

Job jobOf(const Arguments& arguments) {
    return {.threads = parsedOption(arguments, "jobs", parseThreadCount).value_or(0),
            .memoryLimit = parsedOption(arguments, "max-memory", parseByteSize).value_or(0)};
}

LoadRequest requestOf(const Arguments& arguments) {
    LoadRequest request{.paths = arguments.operands};
    request.options.timeUnit = parsedOption(arguments, "time-unit", parseLogUnit);
    if (arguments.has("wait-name"))
        request.options.waitNames = arguments.values("wait-name");
    for (const std::string& pair : arguments.values("clock-offset")) {
        const std::size_t equals = pair.rfind('=');
        if (equals == std::string::npos)
            throw UsageError("--clock-offset: give a file and a time, such as rank1.json=-2.5ms");
        request.clockOffsets[pair.substr(0, equals)] = parseDuration(pair.substr(equals + 1));
    }
    return request;
}

TracePtr loadWithMessages(const Arguments& arguments, LoadRequest request) {
    TracePtr trace;
    if (arguments.has("demo")) {
        trace = loadDemo(request.paths.empty() ? kDefaultDemo : request.paths.front(),
                         jobOf(arguments));
    } else {
        ProgressBar bar;
        request.onProgress = [&bar](const LoadProgress& progress) { bar.update(progress); };
        trace = loadTrace(request, jobOf(arguments));
    }
    reportWarnings(arguments, *trace);
    return trace;
}

TracePtr loadOperands(const Arguments& arguments) {
    return loadWithMessages(arguments, requestOf(arguments));
}

std::vector<std::string> inputPaths(const Arguments& arguments, const Trace& trace) {
    std::vector<std::string> paths = sourcePaths(trace);
    paths.insert(paths.end(), arguments.operands.begin(), arguments.operands.end());
    return paths;
}

std::vector<Option> thresholdOption() {
    return {{"threshold", "T",
             "The shortest wait that is a stall, such as 50ms (default: the format's)"}};
}

Nanos thresholdOf(const Arguments& arguments, const Trace& trace) {
    return parsedOption(arguments, "threshold", parseThreshold).value_or(trace.rule.threshold);
}

std::vector<Option> rangeOptions() {
    return {{"from", "T",
             "Start of the range: 1.5s from the start, @TIME on the trace's clock, or an ISO 8601 "
             "date and time"},
            {"to", "T", "End of the range"}};
}

TimeRange rangeOf(const Arguments& arguments, const Trace& trace, TimeRange fallback) {
    const auto parse = [&trace](const std::string& text) { return parseTime(text, trace.start()); };
    const TimeRange range{parsedOption(arguments, "from", parse).value_or(fallback.begin),
                          parsedOption(arguments, "to", parse).value_or(fallback.end)};
    if (range.end < range.begin)
        throw UsageError("the range ends before it starts; the trace runs for " +
                         formatDuration(trace.extent().end - trace.start()));
    return range;
}

std::vector<Option> jsonOption() {
    return {{"json", "", "Print JSON"}};
}

std::vector<Option> styleOptions() {
    return jsonOption() + std::vector<Option>{{"csv", "", "Print CSV with a header row"}};
}

OutputStyle styleOf(const Arguments& arguments) {
    if (arguments.has("json") && arguments.has("csv"))
        throw UsageError("give --json or --csv, not both");
    return arguments.has("json")  ? OutputStyle::Json
           : arguments.has("csv") ? OutputStyle::Csv
                                  : OutputStyle::Text;
}

void checkCommonOptions(const Arguments& arguments) {
    static_cast<void>(jobOf(arguments));
    static_cast<void>(requestOf(arguments));
    static_cast<void>(styleOf(arguments));
    parsedOption(arguments, "threshold", parseThreshold);
    for (const char* end : {"from", "to"})
        parsedOption(arguments, end, [](const std::string& text) { return parseTime(text, 0); });
}

void reportWarnings(const Arguments& arguments, const Trace& trace) {
    const std::string file = trace.sources.size() == 1 ? trace.sources.front().path + ": " : "";
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.severity == Diagnostic::Severity::Warning)
            printMessage("warning: " + file + diagnostic.summary());
    }
    if (arguments.has("strict") && trace.diagnostics.hasWarnings())
        throw Error("stopped by --strict, as there were warnings");
}

} // namespace stallview
