#include "app/commands/commands.h"
#include "app/commands/common_options.h"
#include "app/commands/result_printer.h"
#include "app/commands/terminal.h"
#include "core/base/units.h"
#include "core/io/json_writer.h"
#include "core/sql/query.h"
#include "core/write/argument_batches.h"
#include "core/write/event_list.h"

#include <array>

namespace stallview {
namespace {

struct EventsOptions : CommonOptions {
    EventFilter filter;
};

EventOrder parseEventOrder(const std::string& text) {
    constexpr std::array kOrders{EventOrder::Start, EventOrder::End, EventOrder::LongestFirst,
                                 EventOrder::File};
    return kOrders[placeAmong({"start", "end", "dur", "file"}, text)];
}

/// A pid or tid is a label, but scripts expect a number where it is one.
Value processOrThreadId(const std::string& id) {
    if (id.empty())
        return {};
    const Value typed = typedValue(id);
    return std::holds_alternative<std::int64_t>(typed) ? typed : id;
}

void printEventTable(const Trace& trace, std::span<const SliceRef> events) {
    ResultPrinter printer(OutputStyle::Text,
                          {{"start_ns", "Start", ColumnKind::Time},
                           {"dur_ns", "Duration", ColumnKind::Duration},
                           {"lane", "Lane"},
                           {"name", "Name"}},
                          trace.start());
    for (const SliceRef ref : events) {
        const Slice slice = trace.slice(ref);
        printer.add(std::array<Value, 4>{
            slice.start,
            trace.isUnfinished(slice.label) ? Value{"unfinished"} : Value{slice.duration},
            trace.lanePath(ref.lane), std::string(trace.name(slice.label))});
    }
    printer.finish();
}

/// Prints every field of each event, for scripts.
class EventRecordPrinter {
public:
    EventRecordPrinter(const Trace& trace, OutputStyle style)
        : m_trace(trace), m_style(style), m_printer(style, columns()) {}

    void add(SliceRef ref, const Slice& slice, std::string_view arguments) {
        fillCells(ref, slice, arguments);
        if (m_style == OutputStyle::Json) {
            writeObject(slice, arguments);
        } else {
            m_cells.emplace_back(std::string(arguments));
            m_printer.add(m_cells);
        }
    }

    void finish() { m_printer.finish(); }

private:
    static constexpr std::array kKeys = {
        "name",      "pid",       "tid",  "start_ns", "end_ns", "dur_ns", "process", "thread",
        "phase_pid", "phase_tid", "node", "category", "state",  "depth",  "id",      "lane_id"};

    static std::vector<Column> columns() {
        std::vector<Column> all;
        all.reserve(kKeys.size() + 1);
        for (const char* key : kKeys)
            all.push_back({key});
        all.push_back({"args"});
        return all;
    }

    /// In the order of kKeys.
    void fillCells(SliceRef ref, const Slice& slice, std::string_view arguments) {
        const Lane& lane = m_trace.lanes[ref.lane];
        const bool finished = !m_trace.isUnfinished(slice.label);
        m_cells = {std::string(m_trace.name(slice.label)),
                   processOrThreadId(realProcessId(lane, arguments)),
                   processOrThreadId(realThreadId(lane, arguments)),
                   slice.start,
                   finished ? Value{slice.end()} : Value{},
                   finished ? Value{slice.duration} : Value{},
                   m_trace.groups[lane.group].name,
                   lane.name,
                   processOrThreadId(lane.pid),
                   processOrThreadId(lane.tid),
                   m_trace.sources[lane.source].node,
                   std::string(m_trace.category(slice.label)),
                   m_trace.state(slice.label).name,
                   std::int64_t{m_trace.row(ref).nesting(ref.index).depth},
                   std::int64_t{slice.id},
                   std::int64_t{ref.lane}};
    }

    /// With ph, ts and dur in microseconds, the object is also a Chrome trace event.
    void writeObject(const Slice& slice, std::string_view arguments) {
        JsonWriter json(m_printer.beginJsonRow());
        json.beginObject();
        for (std::size_t i = 0; i < kKeys.size(); ++i)
            json.key(kKeys[i]).value(m_cells[i]);
        json.key("ph").text("X").key("ts").raw(formatScaled(slice.start, 3)).key("dur");
        json.raw(m_trace.isUnfinished(slice.label) ? "null" : formatScaled(slice.duration, 3));
        if (!arguments.empty() && arguments != "{}") {
            m_safeArguments.clear();
            appendSafeJson(m_safeArguments, arguments);
            json.key("args").raw(m_safeArguments);
        }
        json.endObject();
    }

    const Trace& m_trace;
    OutputStyle m_style;
    ResultPrinter m_printer;
    std::vector<Value> m_cells;
    std::string m_safeArguments;
};

int runEvents(const EventsOptions& options) {
    EventFilter filter = options.filter;
    const OutputStyle style = options.style;
    const Job& job = options.job;
    const TracePtr trace = loadOperands(options);
    filter.range = options.rangeIn(*trace);

    const std::vector<SliceRef> events = findEvents(*trace, filter, job);
    if (style == OutputStyle::Text) {
        printEventTable(*trace, events);
        if (events.empty())
            printMessage("no slice matches");
        return ExitDone;
    }
    EventRecordPrinter printer(*trace, style);
    forEachWithArguments(*trace, job, eachOf(events),
                         [&](SliceRef ref, const Slice& slice, std::string_view json) {
                             printer.add(ref, slice, json);
                         });
    printer.finish();
    return ExitDone;
}

} // namespace

void addEventsCommand(Command& program) {
    Command command = program.subcommand(
        "events", "List the slices that touch a range of time",
        "Examples:\n"
        "  stallview events run.json --from 250ms --to 1.5s\n"
        "  stallview events run.json --name 'nccl|Memcpy' --sort dur --csv\n"
        "  stallview events pevents/ --from 2020-07-13T17:50:24 --process 905 --json");
    EventsOptions& options = command.runs(runEvents);
    EventFilter& filter = options.filter;
    addRangeOptions(command, options);
    command.option({"--process", "P", "Only the process with this id or name"}, filter.process);
    command.option({"--thread", "T", "Only the threads with this id or name"}, filter.thread);
    command.option(
        {"--name", "RE", "Only slices whose name holds a match of this\nregular expression"},
        filter.name, [](const std::string& text) { return Pattern(text, Pattern::Syntax::Regex); });
    command.option({"--sort", "ORDER", "start (default), end, dur (longest first) or file"},
                   filter.order, parseEventOrder);
    addStyleOptions(command, options);
    addTraceOptions(command, options);
}

} // namespace stallview
