#include "app/commands/stall_feed.h"

#include "app/commands/input_end.h"
#include "app/commands/terminal.h"
#include "core/analysis/stall_tables.h"
#include "core/base/error.h"
#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/load/file_list.h"
#include "core/write/table_writer.h"

#include <algorithm>
#include <chrono>
#include <fmt/format.h>
#include <map>
#include <set>
#include <thread>
#include <utility>

namespace stallview {
namespace {

/// Prints the stalls of a trace's snapshots that it has not printed yet.
class StallFeed {
public:
    explicit StallFeed(const CommonOptions& options) : m_options(&options) {}

    /// A wait that is still open grows with the trace, so it is printed only `atTheEnd`.
    void printNew(const TracePtr& trace, bool atTheEnd) {
        const Nanos threshold = m_options->thresholdFor(*trace);
        std::string out;
        if (!m_last && m_options->style == OutputStyle::Csv)
            appendCsvHeader(out, stallColumns());
        if (!m_last && m_options->style == OutputStyle::Text)
            out = printable(describeRule(trace->rule, threshold)) + "\n";
        for (const Stall& stall : takeNew(trace, threshold, atTheEnd))
            append(out, *trace, stall);
        printResult(out);
    }

    void restart() {
        m_printed.assign(m_printed.size(), {});
        m_lastThreshold.reset();
    }

private:
    /// How many of a lane's printed stalls end at each time.
    using Ends = std::map<Nanos, int>;

    std::vector<Stall> takeNew(const TracePtr& trace, Nanos threshold, bool atTheEnd) {
        const Trace none;
        const TraceChanges changes = changesBetween(m_last ? *m_last : none, *trace);
        const TimeRange range = m_options->rangeIn(*trace);
        const bool skipsUnchanged = m_lastThreshold == threshold && !atTheEnd;
        std::vector<Ends> printed(trace->lanes.size());
        std::vector<Stall> stalls;
        for (LaneId lane = 0; lane < printed.size(); ++lane) {
            const TraceChanges::OfLane& change = changes.lanes[lane];
            if (change.earlier)
                printed[lane] = std::move(m_printed[*change.earlier]);
            Ends seen;
            trace->lanes[lane].waits.forEach(
                {skipsUnchanged ? change.waitsFrom : -kTimeLimit, kEndless},
                trace->rule.shortestStall(threshold), [&](const Wait& wait, std::size_t) {
                    if (range.touches(wait.range()) &&
                        (atTheEnd || !trace->isUnfinished(wait.label)) &&
                        ++seen[wait.end()] > printed[lane][wait.end()]) {
                        ++printed[lane][wait.end()];
                        stalls.push_back({wait, lane});
                    }
                });
        }
        stableSort(stalls, [](const Stall& a, const Stall& b) { return a.start < b.start; });
        m_printed = std::move(printed);
        m_last = trace;
        m_lastThreshold = threshold;
        return stalls;
    }

    void append(std::string& out, const Trace& trace, const Stall& stall) const {
        const bool unfinished = trace.isUnfinished(stall.label);
        const std::vector<Value> cells = stallCells(trace, stall);
        if (m_options->style == OutputStyle::Csv) {
            appendCsvRow(out, cells);
        } else if (m_options->style == OutputStyle::Json) {
            JsonWriter json(out);
            json.beginObject();
            for (std::size_t i = 0; i < cells.size(); ++i)
                json.key(m_columns[i].key).value(cells[i]);
            json.key("unfinished").raw(unfinished ? "true" : "false").endObject();
            out += '\n';
        } else {
            out += fmt::format(
                "at {:>10}  {:>9}  {}  {}{}\n", formatDuration(stall.start - trace.start()),
                formatDuration(stall.duration), printable(trace.lanePath(stall.lane)),
                printable(trace.name(stall.label)), unfinished ? "  (unfinished)" : "");
        }
    }

    const CommonOptions* m_options;
    std::vector<Column> m_columns = stallColumns();
    TracePtr m_last;
    std::optional<Nanos> m_lastThreshold;
    std::vector<Ends> m_printed; // by lane of m_last
};

/// Decides which snapshots the feed gets. Only a CMSSW log is written in order of time. In the
/// other formats any later record can shorten, rename or remove a stall, or move the threshold.
class StallFollower {
public:
    explicit StallFollower(const CommonOptions& options)
        : m_options(&options), m_feed(options), m_end(options.request.paths, options.job) {}

    void run() {
        LoadRequest request = m_options->request;
        request.onSnapshot = [this](const TracePtr& trace) { take(trace); };
        try {
            m_last = followTrace(request, m_options->job, [this](const std::string& notice) {
                printMessage(notice);
                m_feed.restart();
                m_end.restart();
            });
            m_feed.printNew(m_last, true);
        } catch (const Cancelled&) {
            // Nobody reads the output any more.
        }
        if (m_last)
            warnAbout(*m_last);
    }

private:
    void take(const TracePtr& trace) {
        m_last = trace;
        if (trace->format == "cmssw")
            m_feed.printNew(trace, false);
        else if (!trace->partial && isComplete(*trace))
            printComplete();
        if (isOutputClosed())
            throw Cancelled();
    }

    void printComplete() {
        try {
            // The end may have been written after the last snapshot was taken.
            m_last = loadTrace(m_options->request, m_options->job);
        } catch (const Error& error) {
            // A bad file that came later is no reason to stop following the others.
            printMessage(std::string("warning: ") + error.what());
        }
        m_feed.printNew(m_last, true);
        warnAbout(*m_last);
    }

    void warnAbout(const Trace& trace) {
        bool isNew = false;
        for (const Diagnostic& diagnostic : trace.diagnostics.all())
            isNew |= m_warnings.insert(diagnostic.message).second;
        if (isNew)
            reportWarnings(*m_options, trace);
    }

    bool isComplete(const Trace& trace) {
        const Ending ending = m_end.endingOf(trace);
        if (ending == Ending::Reached)
            return true;
        if (!std::exchange(m_hasExplained, true))
            printMessage(
                ending == Ending::ToCome
                    ? "note: a later record may change any stall of this trace, so none is printed "
                      "until it is complete; without --follow, `stalls` lists them as they stand"
                    : fmt::format("note: nothing marks the end of this trace, so its stalls are "
                                  "printed once it has not changed for {} s; a later record may "
                                  "still change them",
                                  InputEnd::kRest.count()));
        return ending == Ending::Unmarked && awaitRest(trace);
    }

    /// Gives up if a file of the trace is replaced, cut or grows, since another snapshot then
    /// follows.
    bool awaitRest(const Trace& trace) {
        constexpr std::chrono::milliseconds kPollInterval(250);
        std::vector<std::string> paths;
        paths.reserve(trace.sources.size());
        for (const Source& source : trace.sources)
            paths.push_back(source.path);
        const std::vector<ListedFile> before = listFiles(paths, m_options->job);
        const auto isSame = [](const ListedFile& old, const ListedFile& now) {
            return old.version.inode == now.version.inode && old.version.size == now.version.size;
        };
        m_end.ignoreAllBut(paths);
        while (!m_end.isAtRest()) {
            std::this_thread::sleep_for(kPollInterval);
            if (isOutputClosed() ||
                !std::ranges::equal(before, listFiles(paths, m_options->job), isSame))
                return false;
        }
        return true;
    }

    const CommonOptions* m_options;
    StallFeed m_feed;
    InputEnd m_end;
    TracePtr m_last;
    std::set<std::string> m_warnings; // that have been printed
    bool m_hasExplained = false;
};

} // namespace

void followStalls(const CommonOptions& options) {
    requireFiles(options.request);
    StallFollower(options).run();
}

} // namespace stallview
