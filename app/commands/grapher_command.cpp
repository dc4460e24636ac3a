#include "app/commands/common_options.h"
#include "app/commands/grapher_options.h"
#include "app/commands/headless_qt.h"
#include "app/commands/terminal.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/cmssw/assembly/timeline_assembler.h"
#include "core/formats/cmssw/grapher/grapher_text.h"
#include "core/io/file_source.h"
#include "core/io/output_file.h"
#include "core/load/file_reading.h"
#include "widgets/figure/timeline_figure.h"

#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr std::string_view kGrapherSummary =
    "Do what CMSSW's edmStreamStallGrapher.py does, with its arguments";

std::vector<Option> grapherExtras() {
    std::vector<Option> extras = loadOptions();
    std::erase_if(extras, [](const Option& option) {
        return option.name != "jobs" && option.name != "max-memory" && option.name != "strict" &&
               option.name != "time-unit";
    });
    for (Option& option : extras)
        option.letter = 0;
    return extras;
}

std::string grapherHelp() {
    std::string help = fmt::format("{}\nUsage: stallview grapher [OPTIONS] FILE\n\n"
                                   "FILE is a StallMonitor or Tracer log, compressed or not, or - "
                                   "for standard input.\n\nOptions:\n",
                                   kGrapherSummary);
    for (const Option& option : grapherOptions() + grapherExtras()) {
        const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
        help += fmt::format("  {:26} {}\n",
                            fmt::format("{}--{} {}", letter, option.name, option.valueName),
                            option.help);
    }
    return help + "\nEach line of the ASCII graph is a start (+) or a finish (-). It gives the "
                  "modules running\non each stream, the time in ms, the stream, and how long the "
                  "module waited. A wait of\nover 100 ms is marked STALLED and is listed in the "
                  "table at the end.\n";
}

std::optional<TimeRange> grapherAxisRange(const Arguments& arguments) {
    const auto seconds = [&](std::string_view name) {
        const std::string text = arguments.value(name).value_or("0");
        const std::optional<Nanos> time = parseScaled(trimmed(text), 9);
        if (!time || !isValidTime(*time))
            throw UsageError(fmt::format("--{} takes a number of seconds, not \"{}\"", name, text));
        return *time;
    };
    const TimeRange range{seconds("lowerxaxis"), seconds("upperxaxis")};
    if (!arguments.has("upperxaxis") || !arguments.has("graph"))
        return {};
    if (range.length() <= 0)
        throw UsageError("--upperxaxis must be greater than --lowerxaxis");
    return range;
}

std::string grapherFigurePath(const Arguments& arguments) {
    const std::string path = arguments.value("graph").value_or("");
    return std::filesystem::path(path).has_extension() ? path : path + ".pdf";
}

/// What the script prints, on standard output, before it exits with status 1.
std::optional<std::string> grapherRefusal(const Arguments& arguments) {
    if (!arguments.has("graph")) {
        if (arguments.has("stack"))
            return "The -s (--stack) option can be used only when the -g (--graph) option is "
                   "specified.\n";
        return {};
    }
    const std::string path = grapherFigurePath(arguments);
    try {
        static_cast<void>(pageFormatOf(path));
    } catch (const UsageError&) {
        return fmt::format("A graph cannot be saved to a filename with extension '{}'.\n"
                           "The allowed extensions are:\n   '.pdf'\n   '.png'\n   '.svg'\n",
                           printable(path.substr(path.rfind('.') + 1)));
    }
    if (arguments.has("no_streams") && !arguments.has("stack"))
        return "When using -g, one must either specify -s OR do not specify --no_streams\n";
    return {};
}

/// One pass over a log, for the text and, if a figure is wanted, the trace.
class GrapherRun {
public:
    explicit GrapherRun(const Arguments& arguments)
        : m_arguments(&arguments),
          m_job(jobOf(arguments)), m_input{arguments.operands.front(), false,
                                           requestOf(arguments).options},
          m_steps(m_input.options),
          m_text(m_steps.log(), arguments.has("graph") ? nullptr : printResult,
                 arguments.has("timings")) {
        if (arguments.has("graph"))
            m_timeline.emplace(m_steps.log(), m_input);
    }

    void read() {
        FileSource file(m_input.path, m_job);
        Lookahead stored(file);
        DecodedStream stream(stored, m_job);
        const cmssw::StepSink sink = [&](std::span<const cmssw::Step> steps,
                                         std::span<const cmssw::EventId> events) {
            announce();
            m_text.add(steps);
            if (m_timeline)
                m_timeline->add(steps, events, m_job);
        };
        const auto storeRecords = [this] {
            if (m_timeline)
                m_timeline->storeRecords();
        };
        try {
            m_steps.read(
                stream.bytes(), m_job, sink, [] {}, storeRecords);
            m_steps.finish(sink);
        } catch (const cmssw::ObsoleteLog& obsolete) {
            // The script accepts such a log and finds nothing in it.
            m_trouble.warn(obsolete.what());
        } catch (const cmssw::NotALog&) {
            printResult("Unknown input format.\n");
            throw;
        }
        announce();
        m_text.finish();
        if (const std::optional<Damage> damage = stream.damage(true))
            m_trouble.warn(damage->message);
        if (m_timeline)
            m_trace = std::make_shared<const Trace>(std::move(*m_timeline).finish(m_job));
        reportTrouble();
    }

    void draw(std::optional<TimeRange> axis) const {
        const Nanos zero = m_trace->start();
        FigureOptions options{
            .range = axis ? TimeRange{zero + axis->begin, zero + axis->end}
                          : TimeRange{zero, std::max(m_trace->extent().end, zero + kMillisecond)},
            .threshold = m_trace->rule.threshold,
            .lanes = std::vector<FigureLane>(),
            .showLanes = !m_arguments->has("no_streams"),
            .showStack = m_arguments->has("stack"),
            .showStalls = false,
            .showOffloaded = !m_arguments->has("external"),
            .axisUnit = kSecond,
            .palette = Palette::Grapher};
        // As on the script's y axis, stream 0 is at the bottom.
        for (const Group& group : m_trace->groups) {
            for (auto lane = group.lanes.rbegin(); lane != group.lanes.rend(); ++lane)
                options.lanes->push_back({*lane});
        }
        if (options.showStack)
            printResult("> ... Generating stack\n");
        printResult(fmt::format("> ... Saving to file: '{}'\n",
                                printable(m_arguments->value("graph").value_or(""))));
        startHeadlessQt();
        const Page page = figurePage(*m_trace, options);
        writePage(grapherFigurePath(*m_arguments), page,
                  timelineFigure(m_trace, options, page, m_job), m_arguments->operands);
    }

    [[nodiscard]] const cmssw::GrapherText& text() const noexcept { return m_text; }

private:
    void announce() {
        if (!m_announced)
            printResult(m_steps.log().kind == cmssw::LogKind::StallMonitor
                            ? "> ... Parsing StallMonitor output.\n"
                            : "> ... Parsing Tracer output.\n");
        m_announced = true;
    }

    void reportTrouble() const {
        Trace troubled;
        troubled.diagnostics = m_trace ? m_trace->diagnostics : m_steps.log().allDiagnostics();
        for (const Diagnostic& diagnostic : m_trouble.all())
            troubled.diagnostics.add(diagnostic);
        for (const Diagnostic& diagnostic : troubled.diagnostics.all()) {
            if (diagnostic.severity == Diagnostic::Severity::Note)
                printMessage("note: " + diagnostic.summary());
        }
        reportWarnings(*m_arguments, troubled);
    }

    const Arguments* m_arguments;
    Job m_job;
    Input m_input;
    cmssw::StepReader m_steps;
    cmssw::GrapherText m_text;
    std::optional<cmssw::TimelineAssembler> m_timeline;
    TracePtr m_trace;
    Diagnostics m_trouble;
    bool m_announced = false;
};

int runGrapher(std::span<const std::string> words) {
    const Arguments arguments = parseGrapherWords(words, grapherExtras());
    if (arguments.has("help")) {
        printResult(grapherHelp());
        return ExitDone;
    }
    if (arguments.operands.size() != 1)
        throw UsageError(arguments.operands.empty() && arguments.has("graph")
                             ? "grapher needs a log; give it before -g, which takes the next word "
                               "as the figure's name"
                             : "grapher takes one log");
    const std::string& path = arguments.operands.front();
    // To argparse, a file that is not there is a wrong argument.
    if (std::error_code error; path != "-" && !std::filesystem::exists(path, error))
        throw UsageError(path + ": no such file");
    checkCommonOptions(arguments);
    const std::optional<TimeRange> axis = grapherAxisRange(arguments);
    if (const std::optional<std::string> refusal = grapherRefusal(arguments)) {
        printResult(*refusal);
        return ExitFailed;
    }

    GrapherRun run(arguments);
    const FileResult result = resultOrSkipped(path, [&] {
        run.read();
        return FileResult();
    });
    if (!result.skipped.empty())
        throw Error(displayPath(path) + ": " + result.skipped.front().cause);
    if (arguments.has("graph"))
        run.draw(axis);
    printResult(run.text().stallTable());
    if (arguments.has("timings")) {
        OutputFile file("module-timings.json", arguments.operands);
        file.write(run.text().timingsJson());
        file.commit();
    }
    return ExitDone;
}

} // namespace

Command grapherCommand() {
    return {.name = "grapher", .summary = std::string(kGrapherSummary), .runRaw = runGrapher};
}

} // namespace stallview
