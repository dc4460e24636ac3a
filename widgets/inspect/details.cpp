#include "widgets/inspect/details.h"

#include "core/analysis/slice_relations.h"
#include "core/base/units.h"
#include "core/diagnosis/causes.h"
#include "core/formats/registry.h"
#include "core/write/table_writer.h"

#include <fmt/format.h>
#include <numeric>
#include <utility>

namespace stallview {
namespace {

using Line = Details::Line;

constexpr std::size_t kMostLines = 200;

Line stallLine(const Trace& trace, const Stall& stall, Nanos time) {
    return {formatDuration(time),
            fmt::format("{} · {}", trace.lanes[stall.lane].name, trace.name(stall.label)), stall};
}

std::string titleOfKey(std::string key) {
    std::replace(key.begin(), key.end(), '_', ' ');
    if (!key.empty() && key[0] >= 'a' && key[0] <= 'z')
        key[0] = static_cast<char>(key[0] - 'a' + 'A');
    return key;
}

Details describeTrace(const AnalysedTrace& data) {
    const Trace& trace = *data.trace;
    Details details{std::string(formatOf(trace).title())};

    bool adviceShown = false;
    for (const Diagnostic& diagnostic : trace.diagnostics.all()) {
        if (diagnostic.severity != Diagnostic::Severity::Note)
            continue;
        // A line is cut short, and a long note is usually advice that has to be read whole.
        constexpr std::size_t kLongNote = 100;
        if (diagnostic.message.size() > kLongNote && !std::exchange(adviceShown, true))
            details.sentence = diagnostic.summary();
        else
            details.lines.push_back({"Note", diagnostic.summary()});
    }
    details.lines.push_back({"Length", formatDuration(trace.extent().length())});
    if (trace.totals.extent && trace.sources.front().wallClock)
        details.lines.push_back({"Began", formatWallClock(trace.start())});
    for (const Source& source :
         std::span(trace.sources).first(std::min(kMostLines, trace.sources.size()))) {
        Line file{"File", source.path};
        for (const auto& [key, value] : source.meta)
            (trace.sources.size() == 1 ? details.lines : file.children)
                .push_back({titleOfKey(key), displayText(value, ColumnKind::Text)});
        details.lines.push_back(std::move(file));
    }
    return details;
}

Details describeName(const DetailsRequest& request, const StallGroup& group, const Job& job) {
    const Trace& trace = *request.data->trace;
    const StallSet& all = *request.data->stalls;
    Details details{
        std::string(trace.strings[group.name]),
        fmt::format("{}, {} in all. Enter goes to the longest, and N steps through them.",
                    formatCount(group.members.size(), "stall"), formatDuration(group.total))};
    std::vector<std::uint32_t> inOrder = group.members;
    std::sort(inOrder.begin(), inOrder.end());
    StallSet own;
    for (const std::uint32_t member : inOrder)
        own.stalls.push_back(all.stalls[member]);
    const CauseTotals totals =
        totalCauses(own, request.indexes->explainer(job).get(), TimeRange::all(), job);
    Line causes{"Causes"};
    for (const CauseTotal& cause :
         std::span(totals.causes).first(std::min(kMostLines, totals.causes.size())))
        causes.children.push_back({formatDuration(cause.total),
                                   cause.name.empty() ? cause.kind : cause.kind + ": " + cause.name,
                                   cause.worst});
    details.lines.push_back(std::move(causes));
    return details;
}

Details describeArea(const AnalysedTrace& data, const Area& area, const Job& job) {
    const Trace& trace = *data.trace;
    const auto measured = [&](LaneId lane) {
        return area.lanes.empty() || std::binary_search(area.lanes.begin(), area.lanes.end(), lane);
    };
    Details details{
        fmt::format("{} across {}", formatDuration(area.range.length()),
                    area.lanes.empty() ? "all lanes" : formatCount(area.lanes.size(), "lane"))};
    details.lines = timeLines(trace, "Start", area.range.begin);
    details.lines.push_back({"End", formatExactDuration(area.range.end - trace.start())});
    details.lines.push_back({"Length", formatExactDuration(area.range.length())});

    std::array<Nanos, kMaxStates> times{};
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        if (!measured(lane) || trace.lanes[lane].kind == LaneKind::Outline)
            continue;
        job.checkpoint();
        for (const Row& band : data.activity->lanes[lane].bands)
            std::transform(times.begin(), times.end(), timeInStates(band, area.range).begin(),
                           times.begin(), saturatingAdd);
    }
    const double busy = std::accumulate(times.begin(), times.end(), 0.0);
    details.lines.push_back(
        {"Mean concurrency", fmt::format("{:.2f}", busy / static_cast<double>(std::max<Nanos>(
                                                              1, area.range.length())))});
    Line states{"Time by state"};
    for (std::size_t state = 0; state < trace.states.size(); ++state) {
        if (times[state] > 0)
            states.children.push_back({formatDuration(times[state]), trace.states[state].name});
    }

    std::vector<Stall> stalls;
    std::copy_if(data.stalls->stalls.begin(), data.stalls->stalls.end(), std::back_inserter(stalls),
                 [&](const Stall& stall) {
                     return area.range.overlap(stall.range()) > 0 && measured(stall.lane);
                 });
    const auto listed =
        stalls.begin() + static_cast<std::ptrdiff_t>(std::min<std::size_t>(5, stalls.size()));
    std::partial_sort(stalls.begin(), listed, stalls.end(), [&](const Stall& a, const Stall& b) {
        return area.range.overlap(a.range()) > area.range.overlap(b.range());
    });
    Line top{"Stalls", stalls.empty() ? "none" : formatCount(std::ssize(stalls))};
    for (auto stall = stalls.begin(); stall != listed; ++stall)
        top.children.push_back(stallLine(trace, *stall, area.range.overlap(stall->range())));
    if (!states.children.empty())
        details.lines.push_back(std::move(states));
    details.lines.push_back(std::move(top));
    return details;
}

Details describeMoment(const AnalysedTrace& data, Nanos time, const Job& job) {
    const Trace& trace = *data.trace;
    Line running{"Running"};
    Line waiting{"Waiting"};
    std::size_t runningCount = 0;
    std::size_t waitingCount = 0;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        job.checkpoint();
        const Lane& lane = trace.lanes[id];
        std::vector<SliceRef> slices =
            lane.kind == LaneKind::Outline ? std::vector<SliceRef>{} : slicesAt(trace, id, time);
        std::erase_if(slices, [&](SliceRef ref) {
            return trace.state(trace.slice(ref).label).role == StateRole::Span;
        });
        if (lane.kind != LaneKind::Concurrent && slices.size() > 1)
            slices.erase(slices.begin(), slices.end() - 1);
        for (const SliceRef ref : slices) {
            const Slice slice = trace.slice(ref);
            if (trace.state(slice.label).isBusy() && runningCount++ < kMostLines)
                running.children.push_back(sliceLine(trace, {}, ref));
        }
        lane.waits.forEach({time, time}, 1, [&](const Wait& wait, std::size_t index) {
            if (!wait.range().contains(time) || waitingCount++ >= kMostLines)
                return;
            const Stall stall{wait, id, static_cast<std::uint32_t>(index)};
            waiting.children.push_back(stallLine(trace, stall, wait.duration));
            if (!indexOf(*data.stalls, stall))
                waiting.children.back().target = Area{wait.range(), {id}};
        });
    }
    running.value = formatCount(static_cast<std::int64_t>(runningCount));
    waiting.value = formatCount(static_cast<std::int64_t>(waitingCount));
    return {"At " + formatExactDuration(time - trace.start()),
            {},
            {std::move(waiting), std::move(running)}};
}

} // namespace

Details describeSelection(const DetailsRequest& request, const Job& job) {
    const AnalysedTrace& data = *request.data;
    if (const auto* ref = std::get_if<SliceRef>(&request.selection))
        return describeSlice(request, *ref, job);
    if (const auto* stall = std::get_if<Stall>(&request.selection))
        return describeStall(request, *stall, job);
    if (const auto* area = std::get_if<Area>(&request.selection))
        return describeArea(data, *area, job);
    if (const auto* moment = std::get_if<Moment>(&request.selection))
        return describeMoment(data, moment->time, job);
    if (request.topic)
        return request.topic->isFile ? describeTrace(data) : Details{"From the verdict"};
    for (const StallGroup& group : data.stalls->groups) {
        if (request.highlight && data.trace->strings[group.name] == *request.highlight)
            return describeName(request, group, job);
    }
    return describeTrace(data);
}

} // namespace stallview
