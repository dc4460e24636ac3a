#include "core/analysis/argument_tree.h"
#include "core/analysis/drawing/analysed_trace.h"
#include "core/analysis/range_statistics.h"
#include "core/diagnosis/causes.h"
#include "core/formats/answers.h"
#include "core/formats/cmssw/grapher/grapher_text.h"
#include "core/formats/registry.h"
#include "core/load/loader.h"
#include "core/model/slice_arguments.h"
#include "core/report/report.h"
#include "core/write/chrome_writer.h"
#include "core/write/sqlite_writer.h"
#include "tests/fuzz/properties.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

namespace stallview::test {
namespace {

/// How many stalls or rows are looked at.
constexpr std::size_t kSample = 50;

struct Subject {
    const Format& format;
    TracePtr trace;
    Uses uses;
    std::size_t chance; ///< follows from the input

    /// Calls `use` with all of `items`, or with one.
    template <class Items, class Use>
    void forSome(const Items& items, const Use& use) const {
        for (std::size_t i = 0; i < std::size(items); ++i) {
            if (uses == Uses::All || i == chance % std::size(items))
                succeeds([&] { use(items[i]); });
        }
    }
};

void showSlices(const Subject& subject) {
    const Trace& trace = *subject.trace;
    SliceArguments arguments(trace);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        const auto show = [&](const Slice& slice, std::size_t) {
            static_cast<void>(argumentTree(arguments.json(lane, slice)));
        };
        for (const Row& row : trace.lanes[lane].rows)
            row.forEach(show);
        trace.lanes[lane].instants.forEach(show);
    }
    std::string json;
    writeChromeJson(
        trace, [&](std::string_view piece) { json += piece; }, kFuzzJob);
    requireJson(json);
}

void analyseForDrawing(const Subject& subject) {
    const Trace& trace = *subject.trace;
    require(analyse(subject.trace, 0, true, kFuzzJob)->stalls->stalls ==
                findStalls(trace, 0, TimeRange::all(), kFuzzJob).stalls,
            "the timeline and the commands find the same stalls");
    for (const NameStatistics& name : rangeStatistics(trace, trace.extent(), {}, kFuzzJob).names) {
        require(0 <= name.self && name.self <= name.total && name.median <= name.p99 &&
                    name.p99 <= name.longest && name.longest <= name.total,
                "a name's statistics agree with each other");
    }
}

void explainStalls(const Subject& subject) {
    const StallSet found = findStalls(*subject.trace, 0, TimeRange::all(), kFuzzJob);
    const auto explainer = explainerOf(subject.trace, kFuzzJob);
    for (std::size_t i = 0; explainer && i < std::min(kSample, found.stalls.size()); ++i) {
        const Stall& stall = found.stalls[i];
        requireSound(explainer->explain(stall, Explainer::Detail::Full), stall, *subject.trace);
    }
    const CauseTotals totals = totalCauses(found, explainer.get(), TimeRange::all(), kFuzzJob);
    Nanos booked = 0;
    for (const CauseTotal& cause : totals.causes)
        booked = saturatingAdd(booked, cause.total);
    require(booked == totals.stalled, "the causes add up to the stalled time");
}

void giveVerdicts(const Subject& subject) {
    for (const Diagnosis& diagnosis : diagnoseRuns(subject.trace, TimeRange::all(), kFuzzJob))
        requireSound(diagnosis, *subject.trace);
}

/// As it opens, then with something else chosen in each of its lists.
void showPanels(const Subject& subject) {
    subject.forSome(subject.format.panels(subject.trace, {0}), [&](const Panel& panel) {
        const Report report = makeReport(*subject.trace, 0, {panel}, {}, kFuzzJob);
        requireSound(report.panels.front(), *subject.trace);
        requireSafeForTerminal(toText(report, kSample));
        requireJson(toJson(report));
        PanelSettings settings;
        std::size_t chance = subject.chance;
        for (const Control& control : report.panels.front().controls) {
            chance /= 7;
            if (!control.choices.empty())
                settings[control.key] = control.choices[chance % control.choices.size()];
        }
        if (!settings.empty())
            requireSound(panel.compute(settings, kFuzzJob), *subject.trace);
    });
}

void readTables(const Subject& subject) {
    subject.forSome(subject.format.tables(subject.trace), [](const SqlTable& table) {
        const std::size_t rows = std::min(kSample, table.rowCount());
        for (std::size_t cell = 0; cell < rows * table.columns.size(); ++cell)
            table.cell(cell / table.columns.size(), cell % table.columns.size());
    });
}

void mergeWithItself(const Subject& subject) {
    const Trace merged = subject.format.combine({*subject.trace, *subject.trace}, kFuzzJob);
    requireSound(merged);
    static_cast<void>(findStalls(merged, 0, TimeRange::all(), kFuzzJob));
}

void exportAndReopen(const Subject& subject) {
    const Scratch folder;
    writeSqliteExport(subject.trace, 0, folder.path("export"));
    TracePtr reopened;
    require(succeeds([&] { reopened = loadTrace({.paths = {folder.path("export")}}, kFuzzJob); }),
            "an export opens");
    requireSound(*reopened);
    require(reopened->totals == subject.trace->totals, "an export has its trace's totals");
}

constexpr std::array kUses{showSlices, analyseForDrawing, explainStalls,   giveVerdicts,
                           showPanels, readTables,        mergeWithItself, exportAndReopen};

TracePtr readInChunks(const Format& format, std::string_view bytes, const ReadOptions& options) {
    MemorySource source{std::string(bytes)};
    const std::unique_ptr<Reader> reader = format.open({"input", false, options});
    int chunks = 0;
    reader->read(source, kFuzzJob, [&] {
        if (++chunks == 3)
            static_cast<void>(reader->snapshot(kFuzzJob));
    });
    std::vector<Trace> traces;
    traces.push_back(reader->finish(kFuzzJob));
    const Format& original = formatOf(traces.front());
    return std::make_shared<const Trace>(original.combine(std::move(traces), kFuzzJob));
}

/// `grapher` makes its text from a log's steps, and not from a trace.
void printAsGrapher(std::string_view bytes, const ReadOptions& options) {
    MemorySource source{std::string(bytes)};
    cmssw::StepReader reader(options);
    cmssw::GrapherText text(
        reader.log(), [](std::string_view) {}, true);
    const cmssw::StepSink sink = [&](auto steps, auto) { text.add(steps); };
    reader.read(source, kFuzzJob, sink, [] {});
    reader.finish(sink);
    text.finish();
    requireSafeForTerminal(text.stallTable());
    requireJson(text.timingsJson());
}

} // namespace

bool fuzzFormat(const Format& format, std::string_view bytes, Uses uses) {
    if (bytes.empty() || !format.recognises(bytes))
        return false;
    const std::size_t chance = std::hash<std::string_view>()(bytes);
    // Small chunks, of a size that the fuzzer can vary, reach the code at their boundaries.
    const ReadOptions options{.chunkBytes = std::size_t{64} << (bytes.size() % 8)};
    if (format.id() == "cmssw" && (uses == Uses::All || chance % 5 == 0))
        succeeds([&] { printAsGrapher(bytes, options); });
    TracePtr trace;
    if (!succeeds([&] { trace = readInChunks(format, bytes, options); }))
        return false;
    requireSound(*trace);
    const Format& original = formatOf(*trace);
    if (uses == Uses::All || chance % 3 == 0) {
        // The same bytes were read a moment ago, so an Error here is a finding.
        const Trace atOnce =
            original.combine({readBytes(format, std::string(bytes), {}, kFuzzJob)}, kFuzzJob);
        require(dump(atOnce) == dump(*trace), "chunks and snapshots change nothing in a trace");
    }
    Subject{original, trace, uses, chance}.forSome(kUses, [&](const auto& use) {
        use({original, trace, uses, chance / kUses.size()});
    });
    return true;
}

} // namespace stallview::test
