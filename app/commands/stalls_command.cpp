#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/stall_feed.h"
#include "app/commands/terminal.h"
#include "core/analysis/stall_tables.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

struct StallsOptions : CommonOptions {
    bool follow = false;
};

/// Counts the group's stalls that were still going on where the trace ends.
std::int64_t unfinishedIn(const Trace& trace, const StallSet& set, const StallGroup& group) {
    return std::count_if(group.members.begin(), group.members.end(), [&](std::uint32_t member) {
        return trace.isUnfinished(set.stalls[member].label);
    });
}

std::string stallsAsJson(const Trace& trace, const StallSet& set) {
    std::string out;
    JsonWriter json(out);
    json.beginObject().key("rule").text(describeRule(trace.rule, set.threshold));
    json.key("threshold_ns").integer(set.threshold).key("rows").beginArray();
    for (const StallGroup& group : set.groups) {
        json.beginObject().key("name").text(trace.strings[group.name]);
        json.key("count").integer(static_cast<std::int64_t>(group.members.size()));
        json.key("total_ns").integer(group.total).key("max_ns").integer(set.longest(group));
        json.key("unfinished").integer(unfinishedIn(trace, set, group));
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
    if (std::ranges::all_of(trace.lanes, [](const Lane& lane) { return lane.waits.empty(); }))
        return rule +
               "There are none at any threshold. `why` also counts lost time that is no stall.\n";
    if (set.stalls.empty())
        return rule + "There are none. Lower --threshold to see shorter waits.\n";
    Table table = stallSummaryTable(trace, set);
    std::int64_t unfinished = 0;
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        std::vector<Value>& row = table.rows[i];
        row[0] = elided(std::get<std::string>(row[0]), 72);
        const std::int64_t count = unfinishedIn(trace, set, set.groups[i]);
        row.push_back(count > 0 ? Value(count) : Value());
        unfinished += count;
    }
    std::string summary = fmt::format("{}, {} in all.", formatCount(set.stalls.size(), "stall"),
                                      formatDuration(set.total));
    if (unfinished > 0) {
        table.columns.push_back({"unfinished", "Unfinished", ColumnKind::Integer});
        summary += fmt::format(" {} had not ended where the trace does.", formatCount(unfinished));
    }
    for (std::vector<Value>& row : table.rows)
        row.resize(table.columns.size());
    return fmt::format("{}{}\n\n{}", rule, summary, toText(table));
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
    const OutputStyle style = options.style;
    printResult(style == OutputStyle::Json  ? stallsAsJson(*trace, set)
                : style == OutputStyle::Csv ? toCsv(stallSummaryTable(*trace, set))
                                            : stallsAsText(*trace, set));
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
    command.flag("--follow",
                 "Keep reading, and print each stall on a line once\nno later record can change it",
                 options.follow);
    addTraceOptions(command, options);
}

} // namespace stallview
