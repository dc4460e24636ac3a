#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/headless_qt.h"
#include "app/commands/output_guard.h"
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

constexpr const char* kTimingsPath = "module-timings.json";

struct GrapherOptions : CommonOptions {
    std::optional<std::string> graph;
    bool stack = false;
    bool noStreams = false;
    bool noExternal = false;
    bool timings = false;
    Nanos axisBegin = 0;
    std::optional<Nanos> axisEnd;
};

Nanos parseSeconds(const std::string& text) {
    const std::optional<Nanos> time = parseScaled(trimmed(text), 9);
    if (!time || !isValidTime(*time))
        throw UsageError(fmt::format("give a number of seconds, not \"{}\"", text));
    return *time;
}

std::optional<TimeRange> grapherAxisRange(const GrapherOptions& options) {
    if (!options.axisEnd || !options.graph)
        return {};
    const TimeRange range{options.axisBegin, *options.axisEnd};
    if (range.length() <= 0)
        throw UsageError("--upperxaxis must be greater than --lowerxaxis");
    return range;
}

std::string grapherFigurePath(const GrapherOptions& options) {
    const std::string path = options.graph.value_or("");
    return std::filesystem::path(path).has_extension() ? path : path + ".pdf";
}

/// What the script prints, on standard output, before it exits with status 1.
std::optional<std::string> grapherRefusal(const GrapherOptions& options) {
    if (!options.graph) {
        if (options.stack)
            return "The -s (--stack) option can be used only when the -g (--graph) option is "
                   "specified.\n";
        return {};
    }
    const std::string path = grapherFigurePath(options);
    try {
        static_cast<void>(pageFormatOf(path));
    } catch (const UsageError&) {
        return fmt::format("A graph cannot be saved to a filename with extension '{}'.\n"
                           "The allowed extensions are:\n   '.pdf'\n   '.png'\n   '.svg'\n",
                           printable(path.substr(path.rfind('.') + 1)));
    }
    if (options.noStreams && !options.stack)
        return "When using -g, one must either specify -s OR do not specify --no_streams\n";
    return {};
}

/// One pass over a log, for the text and, if a figure is wanted, the trace.
class GrapherRun {
public:
    explicit GrapherRun(const GrapherOptions& options)
        : m_options(&options), m_job(options.job), m_input{options.request.paths.front(), false,
                                                           options.request.options},
          m_steps(m_input.options),
          m_text(m_steps.log(), options.graph ? nullptr : printResult, options.timings) {
        if (options.graph)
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
            m_trouble.warn({"obsolete_log", obsolete.what()});
        } catch (const cmssw::NotALog&) {
            printResult("Unknown input format.\n");
            throw;
        }
        if (const std::optional<Damage> damage = stream.damage(true)) {
            if (damage->kind == Damage::Kind::Corrupt)
                throw ChecksumError(damage->message);
            m_trouble.warn({damage->key(), damage->message});
        }
        announce();
        m_text.finish();
        if (m_timeline)
            m_trace = std::make_shared<const Trace>(std::move(*m_timeline).finish(m_job));
        reportTrouble();
    }

    void draw(std::optional<TimeRange> axis) const {
        const Nanos zero = m_trace->start();
        FigureOptions look{
            .range = axis ? TimeRange{zero + axis->begin, zero + axis->end}
                          : TimeRange{zero, std::max(m_trace->extent().end, zero + kMillisecond)},
            .threshold = m_trace->rule.threshold,
            .lanes = std::vector<FigureLane>(),
            .showLanes = !m_options->noStreams,
            .showStack = m_options->stack,
            .showStalls = false,
            .showOffloaded = !m_options->noExternal,
            .axisUnit = kSecond,
            .palette = Palette::Grapher,
            .showPeaks = true};
        // As on the script's y axis, stream 0 is at the bottom.
        for (const Group& group : m_trace->groups) {
            for (auto lane = group.lanes.rbegin(); lane != group.lanes.rend(); ++lane)
                look.lanes->push_back({*lane});
        }
        if (look.showStack)
            printResult("> ... Generating stack\n");
        printResult(
            fmt::format("> ... Saving to file: '{}'\n", printable(m_options->graph.value_or(""))));
        startHeadlessQt();
        const Page page = figurePage(*m_trace, look);
        writePage(grapherFigurePath(*m_options), page, timelineFigure(m_trace, look, page, m_job));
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
        troubled.diagnostics.add(m_trouble);
        for (const Diagnostic& diagnostic : troubled.diagnostics.all()) {
            if (diagnostic.severity == Diagnostic::Severity::Note)
                printMessage("note: " + diagnostic.summary());
        }
        reportWarnings(*m_options, troubled);
    }

    const GrapherOptions* m_options;
    Job m_job;
    Input m_input;
    cmssw::StepReader m_steps;
    cmssw::GrapherText m_text;
    std::optional<cmssw::TimelineAssembler> m_timeline;
    TracePtr m_trace;
    Diagnostics m_trouble;
    bool m_announced = false;
};

int runGrapher(const GrapherOptions& options) {
    if (options.request.paths.size() != 1)
        throw UsageError(options.request.paths.empty() && options.graph
                             ? "grapher needs a log; give it before -g, which takes the next word "
                               "as the figure's name"
                             : "grapher takes one log");
    const std::string& path = options.request.paths.front();
    // To argparse, a file that is not there is a wrong argument.
    if (std::error_code error; path != "-" && !std::filesystem::exists(path, error))
        throw UsageError(path + ": no such file");
    const std::optional<TimeRange> axis = grapherAxisRange(options);
    if (const std::optional<std::string> refusal = grapherRefusal(options)) {
        printResult(*refusal);
        return ExitFailed;
    }

    if (options.graph)
        guardOutput(options, grapherFigurePath(options));
    if (options.timings)
        guardOutput(options, kTimingsPath);

    GrapherRun run(options);
    const FileResult result = resultOrSkipped(path, [&] {
        run.read();
        return FileResult();
    });
    if (!result.skipped.empty())
        throw Error(displayPath(path) + ": " + result.skipped.front().cause);
    if (options.graph)
        run.draw(axis);
    printResult(run.text().stallTable());
    if (options.timings)
        writeWholeFile(kTimingsPath, run.text().timingsJson());
    return ExitDone;
}

} // namespace

void addGrapherCommand(Command& program) {
    Command command = program.subcommand(
        "grapher", "Stand in for CMSSW's edmStreamStallGrapher.py",
        "Each line of the ASCII graph is a start (+) or a finish (-). It gives the\n"
        "modules running on each stream, the time in ms, the stream, and how long the\n"
        "module waited. A wait of over 100 ms is marked STALLED and is listed in the\n"
        "table at the end.");
    GrapherOptions& options = command.runs(runGrapher);
    command.list(
        {"FILE", "", "One StallMonitor or Tracer log, compressed or not,\nor - for standard input"},
        options.request.paths);
    // To argparse, the last value of a repeated option counts.
    command.option({"-g,--graph", "[FILE]",
                    "Draw a PDF, PNG or SVG figure (stall.pdf) instead\nof the ASCII graph",
                    Option::Repeatedly},
                   options.graph);
    command.flag("-s,--stack", "With -g, add the stack plot", options.stack);
    command.flag("--no_streams", "With -g and -s, draw only the stack plot", options.noStreams);
    command.flag("-e,--external", "Leave external work out of the figure", options.noExternal);
    command.flag("-o,--order", "Repair finishes written before their start, which\nis always done",
                 [] {});
    command.flag("-t,--timings", "Write each module's event times to\nmodule-timings.json",
                 options.timings);
    command.option(
        {"-l,--lowerxaxis", "SECONDS", "With -u, where the figure starts (0)", Option::Repeatedly},
        options.axisBegin, parseSeconds);
    command.option({"-u,--upperxaxis", "SECONDS", "Where the figure ends", Option::Repeatedly},
                   options.axisEnd, parseSeconds);
    addBasicOptions(command, options);
    addForceOption(command, options);
    addStrictOption(command, options);
}

} // namespace stallview
