#pragma once

#include "core/analysis/stall_set.h"
#include "core/base/error.h"
#include "core/formats/cmssw/cmssw_format.h"
#include "core/model/slice_arguments.h"
#include "tests/support/traces.h"

#include <QStringList>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <random>
#include <stdexcept>

// Small hand-made CMSSW logs, and views of a trace that are easy to compare.
namespace stallview::test {

inline const std::string kModuleNames = "#M 1 tracks\n#M 2 jets\n#M 3 out\n#N 0 field\n";
/// Of a StallMonitor log in microseconds. Records start on line 8.
inline const std::string kMonitorHeader = "# Transition       Symbol\n# eventSetupCall  5\n"
                                          "# preSourceEvent S <Time since beginJob (ms)>\n" +
                                          kModuleNames;
inline const std::string kCompactHeader =
    "# Transition Symbol\n# Event 0\n# Step Symbol Entries\n"
    "# preSourceTransition S <Time since begin of cmsRun (us)>\n";

inline Trace readLog(std::string log, const ReadOptions& options = {}, const Job& job = {}) {
    return readBytes(cmsswFormat(), std::move(log), options, job);
}

inline Trace readRecords(const std::string& records) {
    return readLog(kMonitorHeader + records);
}

inline std::string tracerLine(std::string_view stamp, std::string_view text) {
    return fmt::format("{}  ++++ {}\n", stamp, text);
}

/// "tid name [category] start+duration arguments" in microseconds, in the order of the file.
inline QStringList sliceLines(const Trace& trace) {
    std::map<SliceId, std::string> lines;
    SliceArguments arguments(trace);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (const Row& row : trace.lanes[lane].rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                const Label& label = trace.labels[slice.label];
                lines[slice.id] = fmt::format(
                    "{} {} [{}] {}+{}{}{} {}", trace.lanes[lane].tid, trace.name(slice.label),
                    trace.category(slice.label), (slice.start - trace.start()) / kMicrosecond,
                    slice.duration / kMicrosecond, label.has(Label::Estimated) ? "~" : "",
                    label.has(Label::Unfinished) ? "..." : "", arguments.json(lane, slice));
            });
        }
    }
    QStringList list;
    for (const auto& entry : lines)
        list << QString::fromStdString(entry.second).trimmed();
    return list;
}

/// "name duration duration..." in microseconds, as the stall table orders them.
inline QStringList stallLines(const Trace& trace) {
    const StallSet stalls = findStalls(trace, trace.rule.threshold);
    QStringList list;
    for (const StallGroup& group : stalls.groups) {
        std::string line(trace.strings[group.name]);
        for (const std::uint32_t member : group.members)
            line += fmt::format(" {}", stalls.stalls[member].duration / kMicrosecond);
        list << QString::fromStdString(line);
    }
    return list;
}

inline QString troubleIn(const Trace& trace) {
    std::string text;
    for (const Diagnostic& entry : trace.diagnostics.all())
        text += fmt::format("{} x{} <{}>\n", entry.message, entry.count,
                            fmt::join(entry.examples, "|"));
    return QString::fromStdString(text);
}

/// As a followed file is read: in pieces of any size, with a snapshot after each.
inline Trace readInPieces(std::string_view log, std::mt19937& random) {
    MemorySource source;
    const std::unique_ptr<Reader> reader = cmsswFormat().open({"input"});
    std::vector<std::pair<Trace, std::string>> snapshots;
    for (std::size_t at = 0; at < log.size();) {
        const std::size_t size = 1 + random() % (at < 300 ? 40 : log.size() / 10);
        source.append(log.substr(at, size));
        at += size;
        reader->read(source, {}, [] {});
        if (const std::optional<Trace> snapshot = reader->snapshot({}))
            snapshots.emplace_back(*snapshot, dump(*snapshot));
    }
    Trace trace = reader->finish({});
    if (snapshots.empty() || dump(snapshots[0].first) != snapshots[0].second)
        throw Error("there was no snapshot, or it changed");
    return trace;
}

/// Reads and analyses 600 cut or corrupted copies, and counts those that were not refused.
inline int damagedCopiesRead(const std::string& log) {
    constexpr std::string_view kBytes = "0123456789 -\n#MmAaEe'=:\xff";
    std::mt19937 random(42);
    int read = 0;
    for (int round = 0; round < 600; ++round) {
        std::string damaged = log;
        if (round % 3 == 0)
            damaged.resize(random() % log.size());
        for (int flips = round % 3 * 2; flips > 0; --flips)
            damaged[random() % log.size()] = kBytes[random() % kBytes.size()];
        try {
            const auto trace = std::make_shared<const Trace>(readLog(damaged, {}, {.threads = 1}));
            const auto explainer = cmsswFormat().explainer(trace, {.threads = 1});
            for (const Stall& stall :
                 findStalls(*trace, 0, TimeRange::all(), {.threads = 1}).stalls)
                static_cast<void>(explainer->explain(stall, Explainer::Detail::Full));
            const Budget budget =
                cmsswFormat().diagnose(trace, TimeRange::all(), {.threads = 1}).budget;
            const auto threads = static_cast<Nanos>(budget.resources);
            if (budget.span < kTimeLimit / threads && budget.total() != budget.span * threads)
                throw std::logic_error("the budget does not add up");
            for (const Panel& panel : cmsswFormat().panels(trace, {0}))
                panel.compute({}, {.threads = 1});
            read += dump(*trace).empty() ? 0 : 1;
        } catch (const Error&) {
            continue;
        }
    }
    return read;
}

} // namespace stallview::test
