#pragma once

#include "core/formats/chrome/chrome_format.h"
#include "core/model/slice_arguments.h"
#include "tests/support/traces.h"

#include <QTest>
#include <algorithm>
#include <fmt/format.h>

#define COMPARE_TEXT(actual, expected)                                                             \
    QCOMPARE(QString::fromStdString(std::string(actual)),                                          \
             QString::fromStdString(std::string(expected)))

namespace stallview::test {

inline Trace readChrome(std::string json, const ReadOptions& options = {}, const Job& job = {}) {
    return readBytes(chromeFormat(), std::move(json), options, job);
}

/// JSON written with single quotes, which are easier on the eye in C++.
inline std::string json(std::string text) {
    std::replace(text.begin(), text.end(), '\'', '"');
    return text;
}

/// An event on thread `tid` of process 1, with a comma after it. `rest` is further members.
inline std::string phased(char phase, const std::string& name, int tid, long time,
                          const std::string& rest = {}) {
    return json(fmt::format("{{'ph':'{}','name':'{}','pid':1,'tid':{},'ts':{}{}{}}},\n", phase,
                            name, tid, time, rest.empty() ? "" : ",", rest));
}

inline std::string complete(const std::string& name, int tid, long time, long duration,
                            const std::string& rest = {}) {
    return phased('X', name, tid, time,
                  fmt::format("'dur':{}{}{}", duration, rest.empty() ? "" : ",", rest));
}

/// "name start+duration arguments" in nanoseconds for each slice, in the order of the file.
inline std::string slicesOf(const Trace& trace) {
    std::string text;
    SliceArguments arguments(trace);
    for (SliceId id = 1; id <= trace.lastSliceId; ++id) {
        const std::optional<SliceRef> ref = trace.findSlice(id);
        if (!ref)
            continue;
        const Slice slice = trace.slice(*ref);
        text += fmt::format("{}{} {}+{}{}", text.empty() ? "" : "; ", trace.name(slice.label),
                            slice.start,
                            trace.isUnfinished(slice.label) ? "?" : std::to_string(slice.duration),
                            arguments.json(ref->lane, slice));
    }
    return text;
}

inline std::string lanesOf(const Trace& trace) {
    std::string text;
    for (const Group& group : trace.groups) {
        for (const LaneId lane : group.lanes)
            text += (text.empty() ? "" : "; ") + trace.lanePath(lane);
    }
    return text;
}

/// "kind:name start+duration" in microseconds for each wait, lane by lane.
inline std::string waitsOf(const Trace& trace) {
    std::string text;
    for (const Lane& lane : trace.lanes) {
        lane.waits.forEach(TimeRange::all(), 0, [&](const Wait& wait, std::size_t) {
            text += fmt::format("{}{}:{} {}+{}", text.empty() ? "" : "; ",
                                trace.category(wait.label), trace.name(wait.label),
                                wait.start / kMicrosecond, wait.duration / kMicrosecond);
        });
    }
    return text;
}

/// The count of the diagnostic whose message holds `words`.
inline int troubleCount(const Trace& trace, std::string_view words) {
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.message.find(words) != std::string::npos)
            return static_cast<int>(diagnostic.count);
    }
    return 0;
}

/// Every phase and oddity, with text that looks like an event boundary where there is none.
inline std::string awkwardTrace() {
    std::string text = json("{'otherData':{'list':[{'name':'a'},{'name':'b'}]},'traceEvents':[\n");
    for (long i = 0; i < 6; ++i) {
        const long at = 1000 * (5 - i);
        const std::string id = fmt::format("'id':{},'cat':'c'", i % 4);
        text += complete("child ]},{", 1, at + 20, 30, "'args':{'a':[{'ph':'X'},{'ts':1}]}") +
                complete("lib\\optim", 1, at, 500, "'args':{'x':NaN}") +
                phased('E', "", 2, at + 90, "'args':{'end':true}") +
                phased('B', "caf\\u00e9", 2, at + 10, "'args':{'begin':null}") +
                phased('b', "load", 1, at, id) + phased('e', "load", 2, at + 1500, id) +
                phased('s', "hand", 1, at + 25, id) + phased('f', "hand", 2, at + 1005, id) +
                phased('C', "memory", 1, at, "'args':{'used':1.5,'free':'2'}") +
                phased('i', "tick", 3, at, "'s':'g'") + phased('P', "sample", 1, at, "'sf':2") +
                phased('O', "object", 1, at) +
                phased('M', "thread_name", 2, 0, "'args':{'name':'t'}");
    }
    return text + phased('B', "open", 4, 7) +
           json("{}],'stackFrames':{'1':{'name':'main'},'2':{'name':'f','parent':1}},"
                "'samples':[{'tid':1,'ts':3,'sf':1},{'tid':9,'ts':4,'sf':2}],"
                "'baseTimeNanoseconds':1700000000000000001}\n");
}

} // namespace stallview::test
