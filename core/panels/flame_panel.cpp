#include "core/panels/flame_panel.h"

#include "core/analysis/canonical_name.h"
#include "core/base/pattern.h"
#include "core/base/units.h"
#include "core/panels/flame_stacks.h"
#include "core/panels/panel_builder.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr const char* kByTime = "time";
constexpr const char* kByDeviceTime = "GPU time launched";
constexpr const char* kByStalledTime = "stalled time caused";

/// Returns a link to the example of a frame, with the name that the frame's own slices have there.
Link linkToFrame(const Trace& trace, SliceId example, const std::string& frameName) {
    Link link{.slice = example};
    for (auto ref = example != 0 ? trace.findSlice(example) : std::nullopt; ref;
         ref = trace.parent(*ref)) {
        if (const Slice slice = trace.slice(*ref);
            canonicalName(trace.name(slice.label)) == frameName)
            return {.slice = slice.id, .name = std::string(trace.name(slice.label))};
    }
    return link;
}

FlameGraph flameGraphOf(const TracePtr& trace, const FlameTree& tree, const FlameStacks& stacks) {
    FlameGraph graph;
    std::vector<std::pair<SliceId, FlameTree::Name>> examples;
    std::unordered_map<FlameTree::Name, std::string> names;
    for (const FlameTree::Frame& frame : tree.frames()) {
        graph.frames.push_back({std::string(stacks.name(frame.name)), frame.depth, frame.total});
        examples.emplace_back(frame.example, frame.name);
        names.try_emplace(frame.name, stacks.name(frame.name));
    }
    graph.link = [trace, all = std::move(examples), texts = std::move(names)](std::size_t frame) {
        return linkToFrame(*trace, all[frame].first, texts.at(all[frame].second));
    };
    return graph;
}

/// Dims the frames that do not match, and returns the share of all weight under those that do.
double dimOtherFrames(FlameGraph& graph, const Pattern& pattern) {
    double whole = 0;
    double matched = 0;
    std::uint32_t matchedDepth = UINT32_MAX; // of the outermost match above the present frame
    for (FlameGraph::Frame& frame : graph.frames) {
        whole += frame.depth == 0 ? static_cast<double>(frame.total) : 0;
        frame.dimmed = !pattern.foundIn(frame.name);
        if (frame.depth > matchedDepth)
            continue;
        matchedDepth = frame.dimmed ? UINT32_MAX : frame.depth;
        matched += frame.dimmed ? 0 : static_cast<double>(frame.total);
    }
    return matched / whole;
}

void fillFlamePanel(PanelBuilder& panel, const TracePtr& trace, const PanelScope& scope,
                    const ExplainerSource& explainer) {
    std::vector<std::string> weights{kByTime, kByStalledTime};
    if (std::any_of(trace->lanes.begin(), trace->lanes.end(),
                    [](const Lane& lane) { return lane.role == LaneRole::Device; }))
        weights.insert(weights.begin() + 1, kByDeviceTime);
    const std::string weight = panel.choice("weight", "Weight", weights);
    const bool topDown =
        panel.choice("direction", "Direction", {"top down", "bottom up"}) == "top down";
    const std::string search = panel.text("search", "Search", "part of a name");

    FlameStacks stacks(*trace, scope, panel.job(), panel.toggle("all_frames", "Framework frames"));
    FlameTree tree = weight == kByTime         ? stacks.byTime()
                     : weight == kByDeviceTime ? stacks.byDeviceTime()
                                               : stacks.byStalledTime(explainer(panel.job()).get());
    if (!topDown)
        tree = tree.bottomUp(panel.job());
    FlameGraph graph = flameGraphOf(trace, tree, stacks);
    if (graph.frames.empty())
        return panel.addParagraph("flame_note",
                                  fmt::format("These lanes have no {} in this range.", weight));

    graph.weightTitle = weight == kByTime         ? "Time"
                        : weight == kByDeviceTime ? kByDeviceTime
                                                  : "Stalled time caused";
    std::string title = fmt::format("{}, summed over lanes, {}", graph.weightTitle,
                                    topDown ? "callers above" : "callers below");
    if (!search.empty()) {
        const Pattern pattern(search, Pattern::Syntax::Plain, Pattern::Case::Ignore);
        title +=
            fmt::format(": {} matches \"{}\"", formatShare(dimOtherFrames(graph, pattern)), search);
    }
    panel.add("flame", std::move(title), std::move(graph));
}

} // namespace

Panel flamePanel(TracePtr trace, PanelScope scope, ExplainerSource explainer) {
    return makePanel(
        "flame", "Flame graph",
        [source = std::move(trace), part = std::move(scope), why = std::move(explainer)](
            PanelBuilder& panel) { fillFlamePanel(panel, source, part, why); },
        false);
}

} // namespace stallview
