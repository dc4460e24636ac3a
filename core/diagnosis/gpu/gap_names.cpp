#include "core/diagnosis/gpu/gap_names.h"

#include "core/diagnosis/gpu/gpu_run.h"
#include "core/diagnosis/gpu/numbered_ranges.h"
#include "core/model/building/finishing.h"
#include "core/model/building/row_builder.h"

#include <map>

namespace stallview {
namespace {

struct GapName {
    std::size_t wait = 0; // its index in the lane
    Label label;
    SliceId cause = 0;
};

/// For each lane, its waits that get another name, in order.
using GapNames = std::map<LaneId, std::vector<GapName>>;

bool hasSeveralCommunicatingDevices(const Trace& run) {
    return findDevices(run).size() > 1 &&
           std::any_of(run.labels.begin(), run.labels.end(),
                       [](const Label& label) { return label.state == state::Communication; });
}

std::vector<std::pair<std::size_t, GapPart>> largestParts(const GpuRun& gpus, LaneId lane,
                                                          GapsToName which, const Job& job) {
    const GpuRun::Device& device = *gpus.deviceOf(lane);
    const GapAttribution attribution = gpus.attribution(device);
    std::vector<std::pair<std::size_t, GapPart>> found;
    std::vector<GapPart> scratch;
    std::size_t place = 0;
    gpus.trace().lanes[lane].waits.forEach(
        TimeRange::all(), 1, [&](const Wait& wait, std::size_t index) {
            bool isWanted = which == GapsToName::All;
            device.work.communication.split(
                wait.range(), place, [&](const DeviceSlice&, TimeRange) { isWanted = true; },
                [](TimeRange) {});
            if (!isWanted || gpus.trace().isUnfinished(wait.label))
                return;
            job.checkpoint();
            found.emplace_back(index, attribution.largest(wait.range(), scratch));
        });
    return found;
}

void findNames(Trace& whole, const Run& run, GapsToName which, GapNames& names, const Job& job) {
    const GpuRun gpus(run.trace, job);
    const NumberedRanges numbered(*run.trace);
    std::vector<std::vector<std::pair<std::size_t, GapPart>>> parts(run.lanes.size());
    parallelFor(job, parts.size(), [&](std::size_t lane) {
        if (gpus.deviceOf(static_cast<LaneId>(lane)) != nullptr)
            parts[lane] = largestParts(gpus, static_cast<LaneId>(lane), which, job);
    });
    for (LaneId lane = 0; lane < parts.size(); ++lane) {
        for (const auto& [index, part] : parts[lane]) {
            const Label label{whole.strings.intern(numbered.nameFor(part, gpus.nameOf(part))),
                              whole.strings.intern(part.kindName()), state::Waiting};
            const bool isNamedSlice = part.name != 0 || part.kind == GapPart::Kind::Straggler;
            if (label != whole.labels[whole.lanes[run.lanes[lane]].waits.at(index).label])
                names[run.lanes[lane]].push_back({index, label, isNamedSlice ? part.slice : 0});
        }
    }
}

/// Each source's labels are one stretch of the trace's, from its labelBase. This adds the new
/// labels at the end of their sources' stretches, and returns their ids by base, name and category.
std::map<LabelId, std::map<std::pair<StringId, StringId>, LabelId>>
addLabels(Trace& trace, const GapNames& names) {
    std::map<LabelId, std::map<std::pair<StringId, StringId>, LabelId>> added;
    for (const Source& source : trace.sources)
        added[source.labelBase];
    for (const auto& [lane, ofLane] : names) {
        for (const GapName& gap : ofLane)
            added[trace.sources[trace.lanes[lane].source].labelBase]
                 [{gap.label.name, gap.label.category}];
    }
    std::vector<Label> labels;
    std::map<LabelId, LabelId> newBases;
    for (auto stretch = added.begin(); stretch != added.end(); ++stretch) {
        const std::size_t end =
            std::next(stretch) == added.end() ? trace.labels.size() : std::next(stretch)->first;
        newBases[stretch->first] = static_cast<LabelId>(labels.size());
        labels.insert(labels.end(), trace.labels.begin() + stretch->first,
                      trace.labels.begin() + static_cast<std::ptrdiff_t>(end));
        for (auto& [key, id] : stretch->second) {
            id = static_cast<LabelId>(labels.size());
            labels.push_back({key.first, key.second, state::Waiting});
        }
    }
    trace.labels = std::move(labels);
    for (Lane& lane : trace.lanes) {
        const LabelId base = trace.sources[lane.source].labelBase;
        shiftLane(lane, {.label = newBases[base] - base});
    }
    decltype(added) byNewBase;
    for (auto& [base, ids] : added)
        byNewBase[newBases[base]] = std::move(ids);
    for (Source& source : trace.sources)
        source.labelBase = newBases[source.labelBase];
    return byNewBase;
}

} // namespace

void nameGaps(Trace& whole, const std::vector<Run>& runs, GapsToName which, const Job& job) {
    GapNames names;
    for (const Run& run : runs) {
        if (which == GapsToName::All ? hasDevices(*run.trace)
                                     : hasSeveralCommunicatingDevices(*run.trace))
            findNames(whole, run, which, names, job);
    }
    if (names.empty())
        return;
    const auto labels = addLabels(whole, names);
    for (const auto& [id, ofLane] : names) {
        Lane& lane = whole.lanes[id];
        const auto& ids = labels.at(whole.sources[lane.source].labelBase);
        // A row stores its values without its shift. The id of a slice in an earlier file wraps
        // round.
        const Shift shift = lane.waits.stored().shift();
        RowBuilder row(lane.waits.stored(), ofLane.front().wait, RowBuilder::Overlap::Allowed);
        auto next = ofLane.begin();
        for (std::size_t index = ofLane.front().wait; index < lane.waits.size(); ++index) {
            Wait wait = lane.waits.at(index);
            if (next != ofLane.end() && next->wait == index) {
                wait.label = ids.at({next->label.name, next->label.category});
                wait.cause = (next++)->cause;
            }
            const auto stored = [&shift](SliceId slice) {
                return slice == 0 ? 0 : slice - shift.id;
            };
            row.append(WaitList::toStored({wait.start - shift.time, wait.duration,
                                           wait.label - shift.label, stored(wait.slice),
                                           stored(wait.cause)}));
        }
        lane.waits = WaitList(row.finish());
        lane.waits.shiftBy(shift);
    }
}

} // namespace stallview
