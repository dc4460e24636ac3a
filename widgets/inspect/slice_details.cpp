#include "core/analysis/argument_tree.h"
#include "core/analysis/slice_relations.h"
#include "core/base/units.h"
#include "core/formats/slice_explanation.h"
#include "core/import/producers/short_name.h"
#include "core/model/slice_arguments.h"
#include "widgets/inspect/details.h"

#include <fmt/format.h>

namespace stallview {
namespace {

using Line = Details::Line;

constexpr std::size_t kMostFlowsShown = 200;
constexpr std::size_t kLongestPath = 5000;

std::vector<Line> argumentLines(const std::vector<ArgumentNode>& nodes) {
    std::vector<Line> lines;
    lines.reserve(nodes.size());
    for (const ArgumentNode& node : nodes)
        lines.push_back({node.name, node.value, {}, argumentLines(node.children)});
    return lines;
}

void addArguments(Details& details, const Trace& trace, SliceRef ref) {
    SliceArguments arguments(trace);
    std::vector<Line> lines = argumentLines(
        argumentTree(arguments.json(ref.lane, rowOrInstants(trace, ref).at(ref.index))));
    if (!lines.empty())
        details.lines.push_back({"Arguments", {}, {}, std::move(lines)});
}

std::string standingText(const Standing& standing) {
    if (standing.count == 1)
        return "the only one";
    const std::string all = formatCount(static_cast<std::int64_t>(standing.count));
    const std::string place =
        standing.longer == 0 ? "the longest of " + all
        : standing.shorter == 0
            ? "the shortest of " + all
            : fmt::format("longer than {}% of {}", 100 * standing.shorter / standing.count, all);
    return fmt::format("{}; median {}, longest {}", place, formatDuration(standing.median),
                       formatDuration(standing.longest));
}

Line criticalPathLine(Details& details, const Dependencies& dependencies, SliceRef ref,
                      const Job& job) {
    const Trace& trace = *dependencies.trace();
    const std::vector<Dependencies::Step> path = dependencies.criticalPath(ref, kLongestPath, job);
    const Nanos span = trace.slice(ref).start - trace.slice(path.front().slice).start;
    Line line{"Critical path",
              fmt::format("{}{} over {}, latest first",
                          path.size() == kLongestPath ? "the last " : "",
                          formatCount(path.size(), "slice"), formatDuration(span))};
    for (const Dependencies::Step& step : path)
        details.relations.criticalPath.push_back(step.slice);
    for (auto step = path.rbegin() + 1;
         step != path.rend() && line.children.size() < kMostFlowsShown; ++step)
        line.children.push_back(
            sliceLine(trace, step->throughFlow ? "by a flow" : "on its lane", step->slice));
    return line;
}

void addDependencies(Details& details, const DetailsRequest& request, SliceRef ref,
                     const Job& job) {
    const Trace& trace = *request.data->trace;
    const Dependencies& dependencies = request.indexes->dependencies(job);
    details.hasDependencies = !dependencies.empty();
    const SliceId id = trace.row(ref).id(ref.index);
    for (const bool outward : {false, true}) {
        std::vector<SliceRef> ends =
            outward ? dependencies.targetsOf(id) : dependencies.sourcesOf(id);
        ends.resize(std::min(ends.size(), kMostFlowsShown));
        for (const SliceRef end : ends) {
            details.relations.flows.push_back(outward ? std::pair(ref, end) : std::pair(end, ref));
            details.lines.push_back(sliceLine(trace, outward ? "Flows to" : "Flows from", end));
        }
    }
    if (request.criticalPath && details.hasDependencies)
        details.lines.insert(details.lines.begin(),
                             criticalPathLine(details, dependencies, ref, job));
}

} // namespace

Line sliceLine(const Trace& trace, std::string name, SliceRef ref) {
    const Slice slice = trace.slice(ref);
    return {std::move(name),
            fmt::format("{} · {} · {}", formatDuration(slice.duration), trace.lanes[ref.lane].name,
                        shortName(trace.name(slice.label))),
            ref};
}

std::vector<Line> timeLines(const Trace& trace, const std::string& name, Nanos time) {
    std::vector<Line> lines{{name, formatExactDuration(time - trace.start())}};
    if (trace.sources.front().wallClock)
        lines.push_back({"Wall clock", formatWallClock(time)});
    return lines;
}

Details describeSlice(const DetailsRequest& request, SliceRef ref, const Job& job) {
    const Trace& trace = *request.data->trace;
    const Slice slice = rowOrInstants(trace, ref).at(ref.index);
    const Label& label = trace.labels[slice.label];
    const bool instant = ref.row == kInstantRow;
    Details details{shortName(trace.strings[label.name])};
    details.lines = timeLines(trace,
                              instant                       ? "Time"
                              : label.has(Label::Estimated) ? "Start (estimated)"
                                                            : "Start",
                              slice.start);
    if (!instant) {
        const bool unfinished = label.has(Label::Unfinished);
        details.lines.insert(details.lines.begin(),
                             {{"Duration", (unfinished ? "unfinished: at least " : "") +
                                               formatExactDuration(slice.duration)},
                              {"Self time", formatExactDuration(selfTime(trace, ref, job))}});
        if (!unfinished)
            details.lines.push_back(
                {"Among its name",
                 standingText(standingOf(trace, label.name, slice.duration, job))});
    }
    if (details.title != trace.strings[label.name])
        details.lines.push_back({"Name", std::string(trace.strings[label.name])});
    details.lines.push_back({"Lane", trace.lanePath(ref.lane)});
    details.lines.push_back({"State", trace.states[label.state].name});
    if (label.category != 0)
        details.lines.push_back({"Category", std::string(trace.strings[label.category])});
    if (trace.lanes[ref.lane].role == LaneRole::Device && !instant) {
        if (const std::shared_ptr<const Explainer> explainer = request.indexes->explainer(job)) {
            for (auto& [title, value] : explainer->originOf(ref))
                details.lines.push_back({std::move(title), std::move(value)});
        }
    }
    if (!instant) {
        if (const std::optional<SliceRef> parent = trace.parent(ref))
            details.lines.push_back(sliceLine(trace, "Parent", *parent));
        addDependencies(details, request, ref, job);
        Explanation explanation = explainSlice(trace, ref, job);
        details.sentence = std::move(explanation.sentence);
        for (const SliceRef blamed : explanation.blamed) {
            details.lines.push_back(sliceLine(trace, "Points to", blamed));
            details.relations.blamed.push_back(blamed);
        }
    }
    addArguments(details, trace, ref);
    return details;
}

Details describeStall(const DetailsRequest& request, const Stall& stall, const Job& job) {
    const Trace& trace = *request.data->trace;
    const std::shared_ptr<const Explainer> explainer = request.indexes->explainer(job);
    Explanation explanation =
        explainer != nullptr ? explainer->explain(stall, Explainer::Detail::Full) : Explanation{};
    const bool unfinished = trace.isUnfinished(stall.label);
    Details details{fmt::format("{} {}: {}", unfinished ? "Still stalled after" : "Stalled",
                                formatDuration(stall.duration), shortName(trace.name(stall.label))),
                    std::move(explanation.sentence)};
    constexpr std::size_t kMostBlamedListed = 6;
    for (std::size_t i = 0; i < std::min(kMostBlamedListed, explanation.blamed.size()); ++i)
        details.lines.push_back(sliceLine(trace, i == 0 ? "Points to" : "", explanation.blamed[i]));
    details.relations.blamed = std::move(explanation.blamed);

    const std::optional<SliceRef> own = sliceOf(trace, stall);
    const bool isTheWait = own && trace.slice(*own).range() == stall.range();
    const std::vector<SliceRef>& blamed = details.relations.blamed;
    if (own && (blamed.empty() || blamed.front() != *own))
        details.lines.push_back(sliceLine(trace, isTheWait ? "Slice" : "Kept waiting", *own));
    for (Line& line : timeLines(trace, "Start", stall.start))
        details.lines.push_back(std::move(line));
    details.lines.push_back({"Duration", (unfinished ? "unfinished: at least " : "") +
                                             formatExactDuration(stall.duration)});
    if (shortName(trace.name(stall.label)) != trace.name(stall.label))
        details.lines.push_back({"Name", std::string(trace.name(stall.label))});
    details.lines.push_back({"Lane", trace.lanePath(stall.lane)});
    details.lines.push_back({"Kind", std::string(trace.category(stall.label))});
    if (own) {
        addDependencies(details, request, *own, job);
        addArguments(details, trace, *own);
    }
    return details;
}

} // namespace stallview
