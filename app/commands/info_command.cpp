#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/terminal.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/registry.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>
#include <set>

namespace stallview {
namespace {

std::int64_t lanesWithSlices(const Trace& trace) {
    return std::ranges::count_if(trace.lanes, [](const Lane& lane) { return !lane.rows.empty(); });
}

/// The first source to have a key gives its value.
void writeMeta(JsonWriter& json, std::span<const Source> sources) {
    std::set<std::string_view> seen;
    json.beginObject();
    for (const Source& source : sources) {
        for (const auto& [key, value] : source.meta) {
            if (seen.insert(key).second)
                json.key(key).value(value);
        }
    }
    json.endObject();
}

void writeDiagnostics(JsonWriter& json, const Trace& trace, Diagnostic::Severity severity) {
    json.beginArray();
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.severity != severity)
            continue;
        json.beginObject().key("key").text(diagnostic.key).key("message").text(diagnostic.message);
        json.key("count").integer(static_cast<std::int64_t>(diagnostic.count));
        json.key("examples").texts(diagnostic.examples).endObject();
    }
    json.endArray();
}

std::string infoAsJson(const Trace& trace, const StallSet& stalls) {
    std::string out;
    JsonWriter json(out);
    const Totals& totals = trace.totals;
    const auto count = [&json](const char* key, std::uint64_t value) {
        json.key(key).integer(static_cast<std::int64_t>(value));
    };
    json.beginObject().key("format").text(trace.format);
    json.key("lanes").integer(lanesWithSlices(trace));
    count("slices", totals.slices);
    count("unfinished", totals.unfinished);
    json.key("total_dur_ns").integer(totals.duration);
    count("instants", totals.instants);
    count("counter_points", totals.counterPoints);
    json.key("first_ns").value(totals.extent ? Value(totals.extent->begin) : Value());
    json.key("last_ns").value(totals.extent ? Value(totals.extent->end) : Value());
    count("stalls", stalls.stalls.size());
    json.key("threshold_ns").integer(stalls.threshold);
    writeMeta(json.key("meta"), trace.sources);
    json.key("sources").beginArray();
    for (const Source& source : trace.sources) {
        json.beginObject().key("path").text(source.path).key("node").text(source.node);
        writeMeta(json.key("meta"), {&source, 1});
        json.endObject();
    }
    json.endArray();
    writeDiagnostics(json.key("warnings"), trace, Diagnostic::Severity::Warning);
    writeDiagnostics(json.key("notes"), trace, Diagnostic::Severity::Note);
    json.endObject();
    return out + "\n";
}

std::string infoAsText(const Trace& trace, const StallSet& stalls) {
    std::string out;
    const auto line = [&out](std::string_view name, std::string_view value) {
        out += fmt::format("{:<15} {}\n", printable(name), printable(elided(value, 200)));
    };
    const auto countIfAny = [&](const char* name, std::uint64_t count) {
        if (count > 0)
            line(name, formatCount(static_cast<std::int64_t>(count)));
    };
    line("Format", formatOf(trace).title());
    if (trace.totals.extent && trace.sources.front().wallClock)
        line("Start", formatWallClock(trace.start()));
    line("Length", formatDuration(trace.extent().length()));
    line("Lanes", formatCount(lanesWithSlices(trace)));
    line("Slices",
         fmt::format("{}, {} in all", formatCount(static_cast<std::int64_t>(trace.totals.slices)),
                     formatDuration(trace.totals.duration)));
    countIfAny("Unfinished", trace.totals.unfinished);
    countIfAny("Instants", trace.totals.instants);
    countIfAny("Counter points", trace.totals.counterPoints);
    line("Stalls",
         fmt::format("{}, {} in all", formatCount(static_cast<std::int64_t>(stalls.stalls.size())),
                     formatDuration(stalls.total)));
    line("", describeRule(trace.rule, stalls.threshold));
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.severity == Diagnostic::Severity::Note)
            out += fmt::format("{:<15} {}\n", "Note", printable(diagnostic.summary()));
    }
    for (const Source& source : trace.sources) {
        out += "\n" + printable(source.path) + "\n";
        for (const auto& [key, value] : source.meta)
            line("  " + key, displayText(value, ColumnKind::Text));
    }
    return out;
}

int runInfo(const CommonOptions& options) {
    const TracePtr trace = loadOperands(options);
    const StallSet stalls =
        findStalls(*trace, options.thresholdFor(*trace), TimeRange::all(), options.job);
    printResult(options.style == OutputStyle::Json ? infoAsJson(*trace, stalls)
                                                   : infoAsText(*trace, stalls));
    return ExitDone;
}

} // namespace

void addInfoCommand(Command& program) {
    Command command = program.subcommand("info", "Say what a trace holds");
    CommonOptions& options = command.runs(runInfo);
    addJsonOption(command, options);
    addThresholdOption(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
