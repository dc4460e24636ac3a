#pragma once

#include "core/base/text.h"
#include "core/formats/answers.h"
#include "core/load/loader.h"
#include "core/sqlite/database.h"
#include "tests/support/files.h"
#include "tests/support/paths.h"
#include "tests/support/text.h"
#include "tests/support/traces.h"

#include <QTest>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sstream>

// What the tests of the GPU profilers' databases share.
namespace stallview::test {

inline std::string writeDatabase(const Scratch& folder, const std::string& name,
                                 const std::string& sql) {
    Database(folder.path(name), SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE)
        .execute("pragma synchronous = off;" + sql);
    return folder.path(name);
}

inline TracePtr loadDatabase(const std::string& sql) {
    const Scratch folder;
    return loadTrace({.paths = {writeDatabase(folder, "made.db", sql)}});
}

inline std::string refusalOf(const std::string& sql) {
    return errorOf([&] { loadDatabase(sql); });
}

inline bool hasDiagnostic(const Trace& trace, std::string_view key) {
    const std::vector<Diagnostic>& all = trace.diagnostics.all();
    return std::any_of(all.begin(), all.end(),
                       [key](const Diagnostic& each) { return each.key == key; });
}

/// Returns "category: name" of each slice, on a line of its own.
inline std::string slicesOf(const Trace& trace) {
    std::string all = "\n";
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                all +=
                    fmt::format("{}: {}\n", trace.category(slice.label), trace.name(slice.label));
            });
        }
    }
    return all;
}

/// Returns "lane: name -> name" of each flow, on a line of its own.
inline std::string flowsOf(const Trace& trace) {
    std::string all;
    for (const Flow& flow : trace.findFlows()) {
        const SliceRef from = trace.findSlice(flow.from).value();
        all += fmt::format("{}: {} -> {}\n", trace.lanes[from.lane].tid,
                           trace.name(trace.slice(from).label),
                           trace.name(trace.slice(trace.findSlice(flow.to).value()).label));
    }
    return all;
}

/// Returns the last four columns of an expected.tsv: the kernels and the gaps between them.
inline std::string kernelColumnsOf(const Trace& trace) {
    constexpr Nanos kShortestGap = 30 * kMicrosecond;
    std::map<GroupId, std::multimap<Nanos, Nanos>> compute;
    std::int64_t kernels = 0;
    Nanos busy = 0;
    for (const Lane& lane : trace.lanes) {
        for (const Row& row : lane.rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                if (trace.category(slice.label) != "kernel")
                    return;
                ++kernels;
                busy += slice.duration;
                const std::string name = asciiLower(trace.name(slice.label));
                if (!mentions(name, "nccl") && !mentions(name, "rccl"))
                    compute[lane.group].emplace(slice.start, slice.end());
            });
        }
    }
    std::int64_t gaps = 0;
    Nanos idle = 0;
    for (const auto& [group, ranges] : compute) {
        Nanos reached = ranges.begin()->first;
        for (const auto& [start, end] : ranges) {
            if (start - reached >= kShortestGap) {
                ++gaps;
                idle += start - reached;
            }
            reached = std::max(reached, end);
        }
    }
    return kernels == 0 ? "-\t-\t-\t-" : fmt::format("{}\t{}\t{}\t{}", kernels, busy, gaps, idle);
}

/// Compares every row of the expected.tsv in a folder of samples.
inline void checkExpectedRows(const std::string& folder, int rows) {
    std::istringstream lines(readFile(sharedPath(folder + "expected.tsv")));
    std::string line;
    std::getline(lines, line);
    for (; std::getline(lines, line); --rows) {
        const std::string file = line.substr(0, line.find('\t'));
        const TracePtr trace = loadTrace({.paths = {sharedPath(folder + file)}});
        const Totals& totals = trace->totals;
        const std::string extent =
            totals.extent ? fmt::format("{}\t{}", totals.extent->begin, totals.extent->end)
                          : "-\t-";
        QCOMPARE(QString::fromStdString(fmt::format(
                     "{}\t{}\t{}\t{}\t{}\t{}\t{}", file, totals.slices, totals.duration,
                     totals.instants, totals.counterPoints, extent, kernelColumnsOf(*trace))),
                 QString::fromStdString(line));
        for (StringId id = 0; id < trace->strings.size(); ++id)
            QVERIFY2(!mentions(trace->strings[id], "stallview-canary"), file.c_str());
    }
    QCOMPARE(rows, 0);
}

} // namespace stallview::test
