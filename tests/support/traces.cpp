#include "tests/support/traces.h"

#include "core/base/error.h"
#include "core/model/slice_arguments.h"

#include <fmt/format.h>

namespace stallview::test {
namespace {

std::string describeLabel(const Trace& trace, LabelId label) {
    return fmt::format("'{}' '{}' {} {}", trace.name(label), trace.category(label),
                       trace.state(label).name, trace.labels[label].flags);
}

void dumpLane(std::string& text, const Trace& trace, LaneId id, SliceArguments& arguments) {
    const auto out = std::back_inserter(text);
    const Lane& lane = trace.lanes[id];
    fmt::format_to(out, "lane {} '{}' pid {} tid {} kind {}\n", id, lane.name, lane.pid, lane.tid,
                   static_cast<int>(lane.kind));
    for (std::size_t row = 0; row < lane.rows.size(); ++row) {
        lane.rows[row].forEach([&](const Slice& slice, std::size_t index) {
            fmt::format_to(out, "slice {} row {} depth {} at {} for {} {} {}\n", slice.id, row,
                           lane.rows[row].nesting(index).depth, slice.start, slice.duration,
                           describeLabel(trace, slice.label), arguments.json(id, slice));
        });
    }
    lane.instants.forEach([&](const Slice& instant, std::size_t) {
        fmt::format_to(out, "instant at {} {} {}\n", instant.start,
                       describeLabel(trace, instant.label), arguments.json(id, instant));
    });
    lane.waits.forEach(TimeRange::all(), 0, [&](const Wait& wait, std::size_t) {
        fmt::format_to(out, "wait at {} for {} '{}' '{}' slice {} cause {}\n", wait.start,
                       wait.duration, trace.name(wait.label), trace.category(wait.label),
                       wait.slice, wait.cause);
    });
    for (std::size_t i = 0; i < lane.counter.size(); ++i)
        fmt::format_to(out, "point at {} is {}\n", lane.counter.at(i).time,
                       lane.counter.at(i).value);
}

} // namespace

Trace readBytes(const Format& format, std::string bytes, const ReadOptions& options,
                const Job& job) {
    MemorySource source(std::move(bytes));
    const std::unique_ptr<Reader> reader = format.open({"input", false, options});
    reader->read(source, job, [] {});
    return reader->finish(job);
}

std::string dump(const Trace& trace) {
    std::string text =
        fmt::format("{} from {} threshold {}\n", trace.format, trace.start(), trace.rule.threshold);
    SliceArguments arguments(trace);
    for (const Group& group : trace.groups) {
        text += "group '" + group.name + "'\n";
        for (const LaneId lane : group.lanes)
            dumpLane(text, trace, lane, arguments);
    }
    for (const Flow& flow : trace.findFlows())
        text += fmt::format("flow {} to {} '{}'\n", flow.from, flow.to, trace.name(flow.label));
    for (const Diagnostic& diagnostic : trace.diagnostics.all())
        text += diagnostic.summary() + "\n";
    return text;
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(nothing thrown)";
}

} // namespace stallview::test
