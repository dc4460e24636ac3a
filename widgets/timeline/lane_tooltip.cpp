#include "widgets/timeline/lane_tooltip.h"

#include "core/analysis/slice_relations.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/time_text.h"

#include <fmt/format.h>

namespace stallview {
namespace {

QString richLines(std::string_view title, const std::vector<std::string>& lines) {
    QString html = "<b>" + displayName(elided(title, 300)).toHtmlEscaped() + "</b>";
    for (const std::string& line : lines)
        html += "<br>" + displayName(line).toHtmlEscaped();
    return QString("<p style='white-space:%1'>%2</p>")
        .arg(characterCount(title) > 70 ? "pre-wrap" : "pre", html);
}

QString describeLabel(const ViewState& state, const Track& track) {
    const AnalysedTrace& data = *state.data();
    const Trace& trace = *data.trace;
    if (track.kind == Track::Kind::Group)
        return richLines(trace.groups[track.id].name,
                         {formatCount(trace.groups[track.id].lanes.size(), "lane")});
    if (track.kind == Track::Kind::Result)
        return richLines(state.results()[track.id]->trace->lanes.front().name,
                         {"A query's result"});
    const Lane& lane = trace.lanes[track.id];
    if (lane.isSeries())
        return richLines(trace.lanePath(track.id), {formatCount(lane.counter.size(), "point")});
    const auto part = [&](const char* what, Nanos time) {
        return fmt::format("{} for {}, {} of the run", what, formatDuration(time),
                           formatShare(state.shareOfRun(track.id, time)));
    };
    return richLines(trace.lanePath(track.id), {formatCount(lane.sliceCount(), "slice"),
                                                part("Busy", data.activity->lanes[track.id].busy),
                                                part("Stalled", data.marks.lanes[track.id].time)});
}

} // namespace

QString describeHit(const ViewState& state, const LaneHit& hit, bool overLabel) {
    if (!hit.track)
        return {};
    if (overLabel)
        return describeLabel(state, *hit.track);
    if (hit.track->kind == Track::Kind::Group)
        return {};
    const Nanos origin = state.trace().start();
    const bool isResult = hit.track->kind == Track::Kind::Result;
    const Trace& trace = isResult ? *state.results()[hit.track->id]->trace : state.trace();
    const Lane& lane = trace.lanes[isResult ? 0 : hit.track->id];
    if (hit.stall) {
        return richLines(
            trace.name(hit.stall->label),
            {fmt::format("{} {}, from {}",
                         trace.isUnfinished(hit.stall->label) ? "Unfinished: stalled for at least"
                                                              : "Stalled for",
                         formatDuration(hit.stall->duration),
                         formatStart(hit.stall->start - origin, hit.stall->duration)),
             fmt::format("{} · {}", trace.category(hit.stall->label), lane.name)});
    }
    if (const std::size_t after = lane.counter.firstAfter(hit.time)) {
        const CounterPoint point = lane.counter.at(after - 1);
        return richLines(lane.name, {fmt::format("{} {}", point.value, lane.unit),
                                     "since " + formatExactDuration(point.time - origin)});
    }
    if (!hit.slice)
        return {};
    const Slice slice = rowOrInstants(trace, *hit.slice).at(hit.slice->index);
    const Label& label = trace.labels[slice.label];
    const bool instant = hit.slice->row == kInstantRow;
    const std::string start = formatStart(slice.start - origin, slice.duration) +
                              (label.has(Label::Estimated) ? " (estimated)" : "");
    const std::string length = (label.has(Label::Unfinished) ? "Unfinished: at least " : "") +
                               formatDuration(slice.duration);
    std::vector<std::string> lines{
        instant ? "At " + start : length + ", from " + start,
        fmt::format("{} · {}", trace.state(slice.label).name, lane.name)};
    if (hit.merged > 1)
        lines.push_back(fmt::format("The {} of {} here", instant ? "first" : "longest",
                                    formatCount(hit.merged, instant ? "instant" : "slice")));
    return richLines(trace.name(slice.label), lines);
}

} // namespace stallview
