#include "app/commands/common_options.h"

#include "app/commands/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/io/number_text.h"
#include "core/load/copies.h"
#include "core/load/demo.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utility>

namespace stallview {
namespace {

unsigned parseThreadCount(const std::string& text) {
    const unsigned count = numberFrom<unsigned>(text).value_or(0);
    if (count < 1 || count > 1024)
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

void addClockOffset(LoadRequest& request, const std::string& pair) {
    const std::size_t equals = pair.rfind('=');
    if (equals == std::string::npos)
        throw UsageError("give a file and a time, such as rank1.json=-2.5ms");
    request.clockOffsets[pair.substr(0, equals)] = parseDuration(pair.substr(equals + 1));
}

/// Appends to a list that is absent until its option is first given.
Command::TakeValue appendingTo(std::optional<std::vector<std::string>>& names) {
    return
        [&names](const std::string& name) { (names ? *names : names.emplace()).push_back(name); };
}

std::function<void()> choosingStyle(CommonOptions& options, OutputStyle style) {
    return [&options, style] {
        if (std::exchange(options.style, style) != OutputStyle::Text)
            throw UsageError("give --json or --csv, not both");
    };
}

} // namespace

TimeRange CommonOptions::rangeIn(const Trace& trace, TimeRange fallback) const {
    const TimeRange range{from ? parseTime(*from, trace.start()) : fallback.begin,
                          to ? parseTime(*to, trace.start()) : fallback.end};
    if (range.end < range.begin)
        throw UsageError("the range ends before it starts; the trace runs for " +
                         formatDuration(trace.extent().end - trace.start()));
    return range;
}

void addBasicOptions(Command& command, CommonOptions& options) {
    command.option({"-j,--jobs", "N", "Threads to use (default: every core)"}, options.job.threads,
                   parseThreadCount);
    command.option({"--max-memory", "SIZE",
                    "Refuse to use more, such as 4G\n(default: 80% of what is allowed)"},
                   options.job.memoryLimit, parseByteSize);
    command.option({"--time-unit", "ms|us", "The unit of a StallMonitor log, if you know it"},
                   options.request.options.timeUnit, parseLogUnit);
    command.flag("--ignore-checksums", "Open a compressed file whose checksum is wrong",
                 options.request.options.ignoreChecksums);
}

void addReadOptions(Command& command, CommonOptions& options) {
    addBasicOptions(command, options);
    ReadOptions& reading = options.request.options;
    command.option({"--wait-name", "NAME",
                    "Slices of this name are waits (* for any text), in\nplace of the built-in "
                    "list; may be repeated",
                    Option::Repeatedly},
                   appendingTo(reading.waitNames));
    command.list({"--communication-name", "NAME",
                  "Kernels and slices of this name are communication\ntoo (* for any text); may be "
                  "repeated"},
                 reading.communicationNames);
}

void addLoadOptions(Command& command, CommonOptions& options) {
    addReadOptions(command, options);
    command.option({"--clock-offset", "FILE=T", "Add T to every time in FILE", Option::Repeatedly},
                   [&options](const std::string& pair) { addClockOffset(options.request, pair); });
    command.flag("--demo",
                 "Use an example trace; in place of FILE, name its\nformat (default: cmssw)",
                 options.demo);
}

void addStrictOption(Command& command, CommonOptions& options) {
    command.flag("--strict", "Treat a warning as an error", options.strict);
}

void addTraceOptions(Command& command, CommonOptions& options) {
    command.list({"FILE", "", "Traces, compressed or not, folders, or - for\nstandard input"},
                 options.request.paths);
    addLoadOptions(command, options);
    addStrictOption(command, options);
}

void addThresholdOption(Command& command, CommonOptions& options) {
    command.option({"--threshold", "T",
                    "The shortest wait that is a stall, such as 50ms\n(default: the format's)"},
                   options.threshold, parseThreshold);
}

void addRangeOptions(Command& command, CommonOptions& options) {
    const auto checked = [](const std::string& text) {
        static_cast<void>(parseTime(text, 0));
        return text;
    };
    command.option({"--from", "T",
                    "Start of the range: 1.5s from the start, @TIME on\nthe trace's clock, or an "
                    "ISO 8601 date and time"},
                   options.from, checked);
    command.option({"--to", "T", "End of the range"}, options.to, checked);
}

void addJsonOption(Command& command, CommonOptions& options) {
    command.flag("--json", "Print JSON", choosingStyle(options, OutputStyle::Json));
}

void addStyleOptions(Command& command, CommonOptions& options) {
    addJsonOption(command, options);
    command.flag("--csv", "Print CSV with a header row", choosingStyle(options, OutputStyle::Csv));
}

std::size_t placeAmong(const std::vector<std::string>& names, const std::string& text) {
    const auto found = std::find(names.begin(), names.end(), asciiLower(text));
    if (found == names.end())
        throw UsageError(fmt::format("give one of {}, not \"{}\"", fmt::join(names, ", "), text));
    return static_cast<std::size_t>(found - names.begin());
}

void requireFiles(const LoadRequest& request) {
    if (request.paths.empty())
        throw UsageError("this command needs FILE: a trace, a folder, or - for standard input");
}

TracePtr loadWithMessages(const CommonOptions& options, LoadRequest request) {
    TracePtr trace;
    if (options.demo) {
        trace = loadDemo(request.paths.empty() ? kDefaultDemo : request.paths.front(), options.job);
    } else {
        requireFiles(request);
        ProgressBar bar;
        request.onProgress = [&bar](const LoadProgress& progress) {
            bar.update(progress.phase, progress.bytesDone, progress.bytesTotal, formatBytes);
        };
        trace = loadTrace(request, options.job);
    }
    reportWarnings(options, *trace);
    return trace;
}

TracePtr loadOperands(const CommonOptions& options) {
    return loadWithMessages(options, options.request);
}

void reportWarnings(const CommonOptions& options, const Trace& trace) {
    const std::string file = trace.sources.size() == 1 ? trace.sources.front().path + ": " : "";
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.severity == Diagnostic::Severity::Warning)
            printMessage("warning: " + file + diagnostic.summary());
        else if (diagnostic.key == kCopyLeftOut)
            printMessage("note: " + diagnostic.summary());
    }
    if (options.strict && trace.diagnostics.hasWarnings())
        throw Error("stopped by --strict, as there were warnings");
}

} // namespace stallview
