#include "core/analysis/argument_tree.h"
#include "core/analysis/drawing/analysed_trace.h"
#include "core/analysis/range_statistics.h"
#include "core/diagnosis/causes.h"
#include "core/formats/cmssw/grapher/grapher_text.h"
#include "core/formats/registry.h"
#include "core/model/slice_arguments.h"
#include "core/report/report.h"
#include "core/write/chrome_writer.h"
#include "tests/fuzz/targets.h"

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
    writeChromeJson(
        trace, [](std::string_view) {}, kFuzzJob);
}

void analyseForDrawing(const Subject& subject) {
    static_cast<void>(analyse(subject.trace, 0, true, kFuzzJob));
    static_cast<void>(rangeStatistics(*subject.trace, subject.trace->extent(), {}, kFuzzJob));
}

void explainStalls(const Subject& subject) {
    const StallSet found = findStalls(*subject.trace, 0, TimeRange::all(), kFuzzJob);
    const auto explainer = subject.format.explainer(subject.trace, kFuzzJob);
    for (std::size_t i = 0; explainer && i < std::min(kSample, found.stalls.size()); ++i)
        static_cast<void>(explainer->explain(found.stalls[i], Explainer::Detail::Full));
    static_cast<void>(totalCauses(found, explainer.get(), TimeRange::all(), kFuzzJob));
}

/// As it opens, then with something else chosen in each of its lists.
void showPanels(const Subject& subject) {
    subject.forSome(subject.format.panels(subject.trace, {0}), [&](const Panel& panel) {
        const Report report = makeReport(*subject.trace, 0, {panel}, {}, kFuzzJob);
        static_cast<void>(toText(report, kSample));
        PanelSettings settings;
        std::size_t chance = subject.chance;
        for (const Control& control : report.panels.front().controls) {
            chance /= 7;
            if (!control.choices.empty())
                settings[control.key] = control.choices[chance % control.choices.size()];
        }
        if (!settings.empty())
            panel.compute(settings, kFuzzJob);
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
    static_cast<void>(findStalls(merged, 0, TimeRange::all(), kFuzzJob));
}

constexpr std::array kUses{showSlices, analyseForDrawing, explainStalls,
                           showPanels, readTables,        mergeWithItself};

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
    static_cast<void>(text.stallTable() + text.timingsJson());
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
    const Format& original = formatOf(*trace);
    Subject{original, trace, uses, chance}.forSome(kUses, [&](const auto& use) {
        use({original, trace, uses, chance / kUses.size()});
    });
    return true;
}

} // namespace stallview::test
