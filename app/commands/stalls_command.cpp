#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/terminal.h"
#include "core/analysis/stall_tables.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>
#include <map>

namespace stallview {
namespace {

struct StallsOptions : CommonOptions {
    bool follow = false;
};

std::string stallsAsJson(const Trace& trace, const StallSet& set) {
    std::string out;
    JsonWriter json(out);
    json.beginObject().key("rule").text(describeRule(trace.rule, set.threshold));
    json.key("threshold_ns").integer(set.threshold).key("rows").beginArray();
    for (const StallGroup& group : set.groups) {
        json.beginObject().key("name").text(trace.strings[group.name]);
        json.key("count").integer(static_cast<std::int64_t>(group.members.size()));
        json.key("total_ns").integer(group.total).key("max_ns").integer(set.longest(group));
        json.key("durations_ns").beginArray();
        for (const std::uint32_t member : group.members)
            json.integer(set.stalls[member].duration);
        json.endArray().endObject();
    }
    json.endArray().endObject();
    return out + "\n";
}

std::string stallsAsText(const Trace& trace, const StallSet& set) {
    const std::string rule = printable(describeRule(trace.rule, set.threshold)) + "\n";
    if (set.stalls.empty())
        return rule + "There are none. Lower --threshold to see shorter waits.\n";
    Table table = stallSummaryTable(trace, set);
    for (std::vector<Value>& row : table.rows)
        row[0] = elided(std::get<std::string>(row[0]), 72);
    return fmt::format("{}{}, {} in all.\n\n{}", rule, formatCount(set.stalls.size(), "stall"),
                       formatDuration(set.total), toText(table));
}

/// Prints each stall once, as the snapshots of a growing trace reveal it.
class StallFeed {
public:
    explicit StallFeed(const StallsOptions& options)
        : m_options(&options), m_style(options.style) {}

    void printNew(const TracePtr& trace) {
        const Nanos threshold = m_options->thresholdFor(*trace);
        std::string out;
        if (!m_last && m_style == OutputStyle::Csv)
            appendCsvHeader(out, stallColumns());
        if (!m_last && m_style == OutputStyle::Text)
            out = printable(describeRule(trace->rule, threshold)) + "\n";
        for (const Stall& stall : takeNew(trace, threshold))
            append(out, *trace, stall);
        printResult(out);
    }

    void restart() {
        m_printed.assign(m_printed.size(), {});
        m_lastThreshold.reset();
    }

private:
    /// How many of a lane's stalls end at each time. A later snapshot may rename or shorten a
    /// stall, but its end stays.
    using Ends = std::map<Nanos, int>;

    std::vector<Stall> takeNew(const TracePtr& trace, Nanos threshold) {
        const Trace none;
        const TraceChanges changes = changesBetween(m_last ? *m_last : none, *trace);
        const TimeRange range = m_options->rangeIn(*trace);
        std::vector<Ends> printed(trace->lanes.size());
        std::vector<Stall> stalls;
        for (LaneId lane = 0; lane < printed.size(); ++lane) {
            const TraceChanges::OfLane& change = changes.lanes[lane];
            if (change.earlier)
                printed[lane] = std::move(m_printed[*change.earlier]);
            Ends seen;
            trace->lanes[lane].waits.forEach(
                {m_lastThreshold == threshold ? change.waitsFrom : -kTimeLimit, kEndless},
                trace->rule.shortestStall(threshold), [&](const Wait& wait, std::size_t) {
                    if (range.touches(wait.range()) &&
                        ++seen[wait.end()] > printed[lane][wait.end()]) {
                        ++printed[lane][wait.end()];
                        stalls.push_back({wait, lane});
                    }
                });
        }
        std::stable_sort(stalls.begin(), stalls.end(),
                         [](const Stall& a, const Stall& b) { return a.start < b.start; });
        m_printed = std::move(printed);
        m_last = trace;
        m_lastThreshold = threshold;
        return stalls;
    }

    void append(std::string& out, const Trace& trace, const Stall& stall) const {
        if (m_style == OutputStyle::Csv) {
            appendCsvRow(out, stallCells(trace, stall));
        } else if (m_style == OutputStyle::Json) {
            JsonWriter json(out);
            writeJsonRow(json, stallColumns(), stallCells(trace, stall));
            out += '\n';
        } else {
            out += fmt::format(
                "at {:>10}  {:>9}  {}  {}\n", formatDuration(stall.start - trace.start()),
                formatDuration(stall.duration), printable(trace.lanePath(stall.lane)),
                printable(trace.name(stall.label)));
        }
    }

    const StallsOptions* m_options;
    OutputStyle m_style;
    TracePtr m_last;
    std::optional<Nanos> m_lastThreshold;
    std::vector<Ends> m_printed; // by lane of m_last
};

void followStalls(const StallsOptions& options) {
    requireFiles(options.request);
    StallFeed feed(options);
    LoadRequest request = options.request;
    request.onSnapshot = [&feed](const TracePtr& trace) { feed.printNew(trace); };
    const TracePtr last = followTrace(request, options.job, [&feed](const std::string& notice) {
        printMessage(notice);
        feed.restart();
    });
    feed.printNew(last);
    reportWarnings(options, *last);
}

int runStalls(const StallsOptions& options) {
    if (options.follow && !options.demo) {
        followStalls(options);
        return ExitDone;
    }
    LoadRequest request = options.request;
    // A range counts from the trace's start, which may be that of a slice.
    request.options.onlyWaits = !options.from && !options.to;
    const TracePtr trace = loadWithMessages(options, std::move(request));
    const StallSet set =
        findStalls(*trace, options.thresholdFor(*trace), options.rangeIn(*trace), options.job);
    switch (options.style) {
    case OutputStyle::Json:
        printResult(stallsAsJson(*trace, set));
        break;
    case OutputStyle::Csv:
        printResult(toCsv(stallSummaryTable(*trace, set)));
        break;
    case OutputStyle::Text:
        printResult(stallsAsText(*trace, set));
        break;
    }
    return ExitDone;
}

} // namespace

void addStallsCommand(Command& program) {
    Command command =
        program.subcommand("stalls", "List what stalled, largest total first",
                           "Example: stallview stalls run.log --threshold 50ms --from 10s");
    StallsOptions& options = command.runs(runStalls);
    addThresholdOption(command, options);
    addRangeOptions(command, options);
    addStyleOptions(command, options);
    command.flag("--follow", "Keep reading, and print each stall on a line", options.follow);
    addTraceOptions(command, options);
}

} // namespace stallview
