#include "core/formats/chrome/rotation.h"

#include "core/base/text.h"
#include "core/formats/chrome/origin.h"
#include "core/formats/chrome/states.h"
#include "core/model/trace_builder.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace stallview::chrome {
namespace {

struct LooseEndData final : FormatData {
    std::vector<LooseEnd> ends;
    [[nodiscard]] std::string save() const override { return {}; }
};

/// A source's arguments, and those of ends from other files under references from the top down.
class JoinedArguments final : public ArgumentSource {
public:
    explicit JoinedArguments(std::shared_ptr<const ArgumentSource> own) : m_own(std::move(own)) {}

    ArgumentRef add(const std::string& json) {
        m_joined.push_back(json);
        return ~static_cast<ArgumentRef>(m_joined.size() - 1);
    }
    [[nodiscard]] std::unique_ptr<ArgumentReader> reader() const override {
        return std::make_unique<JoinedReader>(*this);
    }

private:
    struct JoinedReader final : ArgumentReader {
        explicit JoinedReader(const JoinedArguments& source)
            : joined(source.m_joined), own(source.m_own->reader()) {}
        std::string_view json(ArgumentRef ref) override {
            return ~ref < joined.size() ? joined[~ref] : own->json(ref);
        }

        const std::vector<std::string>& joined;
        std::unique_ptr<ArgumentReader> own;
    };

    std::shared_ptr<const ArgumentSource> m_own;
    std::vector<std::string> m_joined;
};

struct OpenSlice {
    Trace* trace = nullptr;
    LaneId lane = 0;
    Slice slice;
};

using OpenSlices = std::map<std::pair<std::string, std::string>, std::vector<OpenSlice>>;
/// For each lane of a trace, the ends of its slices by id.
using Closings = std::map<LaneId, std::map<SliceId, LooseEnd>>;

void withdraw(Trace& trace, std::string_view message, std::uint64_t count) {
    Diagnostics kept;
    for (Diagnostic diagnostic : trace.diagnostics.all()) {
        if (diagnostic.message == message && count > 0) {
            diagnostic.count -= std::min(count, diagnostic.count);
            diagnostic.examples.clear();
        }
        if (diagnostic.count > 0)
            kept.add(diagnostic);
    }
    trace.diagnostics = std::move(kept);
}

void noteOpenSlices(Trace& trace, OpenSlices& open) {
    for (LaneId id = 0; id < trace.lanes.size() && trace.totals.unfinished > 0; ++id) {
        const Lane& lane = trace.lanes[id];
        std::vector<OpenSlice>& stack = open[{trace.groups[lane.group].name, lane.tid}];
        for (const Row& row : lane.rows) {
            row.forEach([&](const Slice& slice, std::size_t) {
                if (trace.isUnfinished(slice.label) &&
                    trace.labels[slice.label].state != state::Async)
                    stack.push_back({&trace, id, slice});
            });
        }
        std::stable_sort(stack.begin(), stack.end(), [](const auto& a, const auto& b) {
            return a.slice.start < b.slice.start;
        });
    }
}

std::optional<OpenSlice> takePartner(std::vector<OpenSlice>& stack, const LooseEnd& end) {
    auto found = std::find_if(stack.rbegin(), stack.rend(), [&](const OpenSlice& open) {
        return !end.name.empty() && open.trace->name(open.slice.label) == end.name;
    });
    if (found == stack.rend())
        found = stack.rbegin();
    if (found == stack.rend() || found->slice.start > end.time || !isValidTime(end.time))
        return {};
    const OpenSlice partner = *found;
    stack.erase(found.base() - 1);
    return partner;
}

/// Lays the lanes out again, with these slices finished.
void closeSlices(Trace& trace, const Closings& closings, const Job& job) {
    TraceBuilder builder(trace.format, trace.states);
    for (const Label& label : trace.labels)
        builder.label(label);
    const GroupId group = builder.addGroup({});
    const auto arguments = std::make_shared<JoinedArguments>(trace.sources.front().arguments);
    const std::uint64_t unfinishedBefore = trace.totals.unfinished;
    for (const auto& entry : closings) {
        const Lane& lane = trace.lanes[entry.first];
        const std::map<SliceId, LooseEnd>& ends = entry.second;
        const LaneId copy = builder.addLane({.group = group});
        lane.waits.forEach(TimeRange::all(), 0,
                           [&](const Wait& wait, std::size_t) { builder.addWait(copy, wait); });
        for (const auto& end : ends)
            trace.totals.include({end.second.time, end.second.time});
        const auto add = [&](Slice slice, std::size_t) {
            if (const auto end = ends.find(slice.id); end != ends.end()) {
                Label label = trace.labels[slice.label];
                label.flags = 0;
                slice.label = builder.label(label);
                slice.duration = end->second.time - slice.start;
                if (!end->second.arguments.empty())
                    slice.endArguments = arguments->add(end->second.arguments);
                trace.totals += {.slices = 1, .duration = slice.duration};
                --trace.totals.unfinished;
                label.category = trace.strings.intern(kind::kWait);
                if (label.state == state::Waiting && trace.rule.automatic)
                    builder.addWait(copy,
                                    {slice.start, slice.duration, builder.label(label), slice.id});
            } else if (trace.isUnfinished(slice.label)) {
                slice.duration = trace.extent().end - slice.start;
                return builder.restoreUnfinished(copy, slice);
            }
            builder.addSlice(copy, slice);
        };
        for (const Row& row : lane.rows)
            row.forEach(add);
    }
    Trace rebuilt = std::move(builder).build(job);
    auto copy = rebuilt.lanes.begin();
    for (const auto& entry : closings) {
        trace.lanes[entry.first].rows = std::move(copy->rows);
        trace.lanes[entry.first].waits = std::move((copy++)->waits);
    }
    trace.labels = std::move(rebuilt.labels);
    trace.sources.front().arguments = arguments;
    withdraw(trace, kUnfinishedSlices, unfinishedBefore - trace.totals.unfinished);
}

void joinSeries(const std::vector<Trace*>& series, const Job& job) {
    OpenSlices open;
    std::map<Trace*, Closings> closings;
    for (Trace* trace : series) {
        job.checkpoint();
        const Source& source = trace->sources.front();
        if (const auto* data = dynamic_cast<const LooseEndData*>(source.data.get())) {
            std::uint64_t used = 0;
            for (LooseEnd end : data->ends) {
                end.time = saturatingAdd(end.time, source.clockOffset);
                if (const auto partner = takePartner(open[{end.phase, end.tid}], end)) {
                    closings[partner->trace][partner->lane][partner->slice.id] = end;
                    ++used;
                }
            }
            withdraw(*trace, kDroppedEnds, used);
        }
        noteOpenSlices(*trace, open);
    }
    for (const auto& [trace, lanes] : closings)
        closeSlices(*trace, lanes, job);
}

} // namespace

std::shared_ptr<const FormatData> looseEndData(std::vector<LooseEnd> ends) {
    auto data = std::make_shared<LooseEndData>();
    data->ends = std::move(ends);
    return data;
}

void joinRotatedFiles(std::vector<Trace>& traces, const Job& job) {
    const auto hasEnds = [](const Trace& trace) { return trace.sources.front().data != nullptr; };
    if (std::none_of(traces.begin(), traces.end(), hasEnds))
        return;
    std::map<std::pair<std::string, std::string>, std::vector<Trace*>> allSeries;
    for (Trace& trace : traces) {
        const Origin origin = originOf(trace.sources.front().path);
        if (trace.sources.size() == 1 && origin.isSmdebug)
            allSeries[{origin.node, origin.kind}].push_back(&trace);
    }
    for (auto& [key, series] : allSeries) {
        // A file's name starts with the time at which it ends.
        std::stable_sort(series.begin(), series.end(), [](const Trace* a, const Trace* b) {
            return naturalLess(std::filesystem::path(a->sources.front().path).filename().string(),
                               std::filesystem::path(b->sources.front().path).filename().string());
        });
        joinSeries(series, job);
    }
    for (Trace& trace : traces)
        trace.sources.front().data.reset();
}

} // namespace stallview::chrome
