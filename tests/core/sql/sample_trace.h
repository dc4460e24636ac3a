#pragma once

#include "core/io/argument_store.h"
#include "core/model/building/merge.h"
#include "core/model/building/trace_builder.h"
#include "core/sql/query.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>
#include <random>

namespace stallview::test {

inline std::vector<State> sampleStates() {
    return {{"running", Hue::Green, StateRole::Work},
            {"step", Hue::Grey, StateRole::Span},
            {"blocked", Hue::Slate, StateRole::Waiting}};
}

/// One file's worth of everything that a trace can hold, from `base` on. Slice ids: 1 step, which
/// holds 2 and 3; 4 unfinished; 5 event, which holds 6 and 7, and those overlap.
inline Trace sampleFile(const std::string& node, Nanos base) {
    TraceBuilder builder("chrome", sampleStates());
    auto store = std::make_shared<ArgumentStore>();
    const GroupId host = builder.addGroup({"host", 2, ""});
    const GroupId device = builder.addGroup({"device", 1, "shared device"});
    const LaneId thread = builder.addLane({host, "main", "7", "007"});
    const LaneId stream = builder.addLane({device, "stream", "0", "", LaneKind::Concurrent, -3});
    const LaneId memory = builder.addLane({host, "memory", "7", "", LaneKind::Heat, 5, "MiB"});

    builder.newSliceIds(9);
    builder.addSlice(thread, {0, 100, builder.label("step", "loop", 1), 1});
    builder.addSlice(thread, {10, 30, builder.label("kernel<float, 4>", "op", 0), 2,
                              store->add(R"({"n":1,"tag":"a"})"), store->add(R"({"n":2})")});
    builder.addSlice(thread, {50, 20, builder.label("=1+1", "", 2, Label::Estimated), 3});
    builder.addUnfinished(thread, {150, 0, builder.label("open", "op", 0), 4});
    builder.addSlice(stream, {0, 200, builder.label("event", "", 1), 5});
    builder.addSlice(stream, {20, 60, builder.label("load", "op", 0), 6});
    builder.addSlice(stream, {40, 105, builder.label("load", "op", 0), 7});
    builder.addWait(stream, {5, 15, builder.label("load", "host", 0), 6, 2});
    builder.addWait(stream, {35, 5, builder.label("load", "queued", 2), 7, 0});
    builder.addInstant(thread, 60, builder.label("mark", "gc", 2), store->add(R"({"é":[1]})"));
    builder.addInstant(thread, 61, builder.label("tick", "", 0, Label::Sample));
    builder.addCounterPoint(memory, {0, 1.5});
    builder.addCounterPoint(memory, {90, 4});

    builder.setTimeBase(base);
    builder.setOrigin(-5);
    builder.setStackTitle("Threads");
    builder.rule() = {"a test's wait", 10, false, false};
    builder.diagnostics().warn({"skipped", "an event was skipped"}, "line 3", 2);
    builder.diagnostics().note({"ignored", "objects are ignored"});
    Source& source = builder.source();
    source.path = node + ".json";
    source.node = node;
    source.wallClock = true;
    source.meta = {{"rank", std::int64_t{1}}, {"version", "1.10"}, {"rate", 0.5}, {"none", {}}};
    source.arguments = store;
    source.flows = [flow = Flow{2, 6, builder.label("launch", "ac2g", 0)}] {
        return std::vector{flow};
    };
    return std::move(builder).build({});
}

inline constexpr Nanos kSampleEpoch = 1'712'195'495'519'689'047;

inline TracePtr singleTrace() {
    return std::make_shared<const Trace>(sampleFile("a", 0));
}

/// Two files on the Unix clock. The first's unfinished slice stops before the trace does.
inline TracePtr mergedTrace() {
    Trace trace = mergeTraces({sampleFile("a", kSampleEpoch), sampleFile("b", kSampleEpoch + 500)});
    setClockOffset(trace, 1, 25);
    return std::make_shared<const Trace>(std::move(trace));
}

/// Slices that nest, overlap, touch and have no length, by chance.
inline TracePtr randomTrace(unsigned seed, std::uint32_t count, Nanos base = 0) {
    std::mt19937 random(seed);
    const auto below = [&](std::uint32_t limit) {
        return static_cast<std::uint32_t>(random() % limit);
    };
    TraceBuilder builder("chrome", sampleStates());
    auto store = std::make_shared<ArgumentStore>();
    const GroupId group = builder.addGroup({"process"});
    for (int lane = 0; lane < 4; ++lane)
        builder.addLane({group, fmt::format("lane {}", lane), "1", lane < 3 ? "5" : "x",
                         lane % 2 == 0 ? LaneKind::Nested : LaneKind::Concurrent});
    for (std::uint32_t i = 0; i < count; ++i) {
        const LaneId lane = below(4);
        const Nanos start = below(2 * count);
        const LabelId label = builder.label(fmt::format("{}", below(12)), below(2) ? "a" : "b",
                                            static_cast<StateId>(below(2)));
        const Slice slice{start, below(4) ? below(12) : below(90), label, builder.newSliceIds(),
                          below(2) ? store->add(fmt::format(R"({{"i":{}}})", i)) : 0};
        if (below(400) == 0)
            builder.addUnfinished(lane, slice);
        else
            builder.addSlice(lane, slice);
        if (below(3) == 0)
            builder.addWait(lane, {start, below(30), label, slice.id, 0});
        if (below(5) == 0)
            builder.addInstant(lane, start, label);
    }
    builder.setTimeBase(base);
    builder.rule() = {"a test's wait", 10, true, false};
    builder.source().arguments = store;
    builder.source().path = "random.json";
    return std::make_shared<const Trace>(std::move(builder).build({}));
}

/// A query's rows, as CSV without the header.
inline std::string answer(const TracePtr& trace, const std::string& sql,
                          std::vector<Value> parameters = {}, const Job& job = {}) {
    Query query({trace, trace->rule.threshold, sql, std::move(parameters)}, job);
    std::string text;
    for (std::vector<Value> row; query.next(row);)
        appendCsvRow(text, row);
    return text;
}

} // namespace stallview::test
