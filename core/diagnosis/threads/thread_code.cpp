#include "core/diagnosis/threads/thread_code.h"

#include "core/base/pattern.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/cause_kinds.h"

namespace stallview {

bool hasRole(const Trace& trace, SliceRole role) {
    return std::any_of(trace.labels.begin(), trace.labels.end(),
                       [role](const Label& label) { return label.role == role; });
}

std::string_view rankOf(const Trace& trace, LaneId lane) {
    // Merging puts the file's name before that of the process.
    static const Pattern ofRank(R"((^| · )rank \d+$)", Pattern::Syntax::Regex);
    const std::string_view node = trace.sources[trace.lanes[lane].source].node;
    const std::string_view process = trace.groups[trace.lanes[lane].group].name;
    return node.empty() && ofRank.foundIn(process) ? process.substr(process.rfind("rank ")) : node;
}

TimeRange lifetimeOf(const Lane& lane) {
    std::optional<TimeRange> life;
    for (const Row& row : lane.rows) {
        if (row.empty())
            continue;
        const TimeRange own{row.start(0), row.end(row.size() - 1)};
        life = life ? life->united(own) : own;
    }
    return life.value_or(TimeRange{});
}

std::optional<Wait> waitAt(const Lane& lane, Nanos time) {
    const std::size_t next = lane.waits.firstStartingFrom(time + 1);
    if (next == 0 || lane.waits.at(next - 1).end() <= time)
        return {};
    return lane.waits.at(next - 1);
}

SliceRef tellingFrame(const Trace& trace, SliceRef slice) {
    constexpr int kMostLevels = 64;
    // A function that is called once and is quick beside its thread's life is not a main loop.
    const auto isMainLoop = [&trace](SliceRef frame) {
        const Row& top = trace.lanes[frame.lane].rows.front();
        return trace.slice(frame).duration > (top.end(top.size() - 1) - top.start(0)) / 2;
    };
    std::optional<SliceRef> innermost;
    std::optional<SliceRef> outermost;
    std::optional<SliceRef> frame = slice;
    for (int level = 0; frame && level < kMostLevels; frame = trace.parent(*frame), ++level) {
        const Label& label = labelAt(trace, *frame);
        if (label.role == SliceRole::BuildStep)
            return *frame;
        if (label.role == SliceRole::OwnCode)
            return outermost && isMainLoop(*frame) ? *outermost : *frame;
        if (label.role == SliceRole::FrameworkCode || label.role == SliceRole::Step)
            continue;
        // A wait is known by its caller.
        if (trace.states[label.state].role == StateRole::Waiting)
            continue;
        outermost = frame;
        // The program's own range says more than the library's call in it.
        if (innermost && label.role == SliceRole::Annotation &&
            labelAt(trace, *innermost).role == SliceRole::LibraryCode && !isMainLoop(*frame))
            innermost = frame;
        innermost = innermost.value_or(*frame);
    }
    return innermost.value_or(slice);
}

std::optional<SliceRef> codeAt(const Trace& trace, LaneId lane, Nanos time) {
    const std::optional<SliceRef> deepest = deepestCovering(trace, lane, {time, time + 1});
    return deepest ? std::optional(tellingFrame(trace, *deepest)) : std::nullopt;
}

void sampleCode(CodeTimes& profile, const Trace& trace, LaneId lane, TimeRange range,
                Nanos samples) {
    forEachSample(range, samples, [&](Nanos time, Nanos weight) {
        const std::optional<SliceRef> deepest = deepestCovering(trace, lane, {time, time + 1});
        const std::optional<Wait> wait = waitAt(trace.lanes[lane], time);
        if (wait && (trace.category(wait->label) == kind::kCollective ||
                     (deepest && labelAt(trace, *deepest).role == SliceRole::Collective))) {
            profile.add(0, weight);
        } else if (deepest) {
            const SliceRef code = tellingFrame(trace, *deepest);
            if (const StringId name = labelAt(trace, code).name; name != 0)
                profile.add(name, weight, code);
        }
    });
}

std::optional<CodeTimes::Entry> largestExcess(const CodeTimes& slow, const CodeTimes& usual) {
    std::optional<CodeTimes::Entry> largest;
    for (CodeTimes::Entry entry : slow.ranked()) {
        entry.total -= usual.totalOf(entry.key);
        if (entry.total > (largest ? largest->total : 0))
            largest = entry;
    }
    return largest;
}

} // namespace stallview
