#pragma once

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/formats/registry.h"
#include "core/io/archive_reader.h"
#include "core/io/decoded_stream.h"
#include "core/load/foreign_formats.h"
#include "core/model/slice_arguments.h"

#include <fstream>

// What the fuzzer runs, and the ordinary tests replay. An Error is a fine answer to bad input;
// any other exception is a finding.
namespace stallview::test {

struct FuzzTarget {
    std::string name;
    std::function<void(std::string_view bytes)> run;
    /// Writes good inputs into an existing folder or below it. May write none.
    std::function<void(const std::string& folder)> writeSeeds;
};

inline void ignoringErrors(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error&) {
        // A refusal.
    }
}

/// Much of a file is interpreted only when someone looks at it, so this looks at everything.
inline void useWholeTrace(const Format& format, const TracePtr& trace, const Job& job) {
    constexpr std::size_t kSample = 200;
    SliceArguments arguments(*trace);
    for (LaneId lane = 0; lane < trace->lanes.size(); ++lane) {
        for (const Row& row : trace->lanes[lane].rows)
            row.forEach([&](const Slice& slice, std::size_t) {
                static_cast<void>(arguments.json(lane, slice));
            });
    }
    static_cast<void>(trace->findFlows());
    const StallSet found = findStalls(*trace, 0, TimeRange::all(), job);
    if (const std::shared_ptr<const Explainer> explainer = format.explainer(trace, job)) {
        for (std::size_t i = 0; i < std::min(kSample, found.stalls.size()); ++i)
            static_cast<void>(explainer->explain(found.stalls[i], Explainer::Detail::Full));
    }
    for (const Panel& panel : format.panels(trace, trace->rule.threshold))
        ignoringErrors([&] { panel.compute({}, job); });
    for (const SqlTable& table : format.tables(trace)) {
        ignoringErrors([&] {
            const std::size_t rows = std::min(kSample, table.rowCount());
            for (std::size_t cell = 0; cell < rows * table.columns.size(); ++cell)
                table.cell(cell / table.columns.size(), cell % table.columns.size());
        });
    }
}

inline void fuzzFormat(const Format& format, std::string_view bytes) {
    if (bytes.empty() || !format.recognises(bytes.substr(0, kHeadBytes)))
        return;
    const Job job{.threads = 1};
    MemorySource source{std::string(bytes)};
    // Small chunks, of a size that the fuzzer can vary, reach the code at their boundaries.
    const ReadOptions options{.chunkBytes = std::size_t{64} << (bytes.size() % 12)};
    ignoringErrors([&] {
        const std::unique_ptr<Reader> reader = format.open({"input", false, options});
        int chunks = 0;
        reader->read(source, job, [&] {
            if (++chunks == 3)
                static_cast<void>(reader->snapshot(job));
        });
        std::vector<Trace> traces;
        traces.push_back(reader->finish(job));
        const Format& original = formatOf(traces.front());
        useWholeTrace(original,
                      std::make_shared<const Trace>(original.combine(std::move(traces), job)), job);
    });
}

/// Stops after the head, since a few bytes can unpack to more than there is time for.
inline void fuzzContainers(std::string_view bytes) {
    MemorySource source{std::string(bytes)};
    Lookahead stored(source);
    ignoringErrors([&] {
        DecodedStream stream(stored, {});
        MemorySource head{std::string(stream.head())};
        static_cast<void>(describeUnrecognisedFile(stream.head()));
        if (!isArchive(stream.head()))
            return;
        Lookahead packed(head);
        ArchiveReader archive(packed, {});
        while (archive.nextFile())
            Lookahead(archive).peek(kHeadBytes);
    });
}

inline void fuzzTimes(std::string_view text) {
    ignoringErrors([&] { static_cast<void>(formatDuration(parseDuration(text))); });
    ignoringErrors([&] { static_cast<void>(formatBytes(parseByteSize(text))); });
    for (const Nanos start : {-kTimeLimit, Nanos{0}, kTimeLimit})
        ignoringErrors([&] { static_cast<void>(formatWallClock(parseTime(text, start))); });
}

inline void writeTimeSeeds(const std::string& folder) {
    int count = 0;
    for (const char* text : {"250ms", "-1.5e3 us", "2min", "@1591160699000000us", "512MiB",
                             "2024-03-05T14:20:02.37+01:00", "2024-02-29 23:59Z"})
        std::ofstream(folder + "/" + std::to_string(++count)) << text;
}

inline std::vector<FuzzTarget> fuzzTargets() {
    std::vector<FuzzTarget> targets = {{"containers", fuzzContainers, [](const std::string&) {}},
                                       {"times", fuzzTimes, writeTimeSeeds}};
    for (const Format* format : allFormats()) {
        targets.push_back({std::string(format->id()),
                           [format](std::string_view bytes) { fuzzFormat(*format, bytes); },
                           [format](const std::string& folder) {
                               if (const std::optional<Demo> demo = format->demo())
                                   demo->write(folder);
                           }});
    }
    return targets;
}

} // namespace stallview::test
