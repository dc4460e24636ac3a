#include "core/import/rotation.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/import/origin.h"
#include "core/import/states.h"
#include "core/model/building/trace_rebuilder.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace stallview {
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
    Slice slice;
};

using OpenSlices = std::map<std::pair<std::string, std::string>, std::vector<OpenSlice>>;
/// The ends that were found for a trace's unfinished slices, by the slice's id.
using Closings = std::map<SliceId, LooseEnd>;

void withdraw(Trace& trace, Trouble trouble, std::uint64_t count) {
    Diagnostics kept;
    for (Diagnostic diagnostic : trace.diagnostics.all()) {
        if (diagnostic.key == trouble.key && count > 0) {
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
                    stack.push_back({&trace, slice});
            });
        }
        stableSort(stack,
                   [](const auto& a, const auto& b) { return a.slice.start < b.slice.start; });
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

/// Builds the trace again with these slices finished, and with them the waits that they are.
void closeSlices(Trace& trace, const Closings& closings, const Job& job) {
    const auto arguments = std::make_shared<JoinedArguments>(trace.sources.front().arguments);
    Nanos traceEnd = trace.extent().end;
    for (const auto& entry : closings)
        traceEnd = std::max(traceEnd, entry.second.time);
    const auto finish = [&](SliceId id, auto& record, Label& label) {
        const auto end = closings.find(id);
        if (label.has(Label::Unfinished))
            record.duration = (end == closings.end() ? traceEnd : end->second.time) - record.start;
        if (end != closings.end())
            label.flags = 0;
    };
    const RecordEdits edits{[&](Slice& slice, Label& label) {
                                finish(slice.id, slice, label);
                                if (const auto end = closings.find(slice.id);
                                    end != closings.end() && !end->second.arguments.empty())
                                    slice.endArguments = arguments->add(end->second.arguments);
                            },
                            [&](Wait& wait, Label& label) { finish(wait.slice, wait, label); }};
    trace = rebuilt(trace, TimeRange::all(), edits, job);
    trace.sources.front().arguments = arguments;
    withdraw(trace, kUnfinishedSlices, closings.size());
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
                    closings[partner->trace][partner->slice.id] = end;
                    ++used;
                }
            }
            withdraw(*trace, kDroppedEnds, used);
        }
        noteOpenSlices(*trace, open);
    }
    for (const auto& [trace, ends] : closings)
        closeSlices(*trace, ends, job);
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
        stableSort(series, [](const Trace* a, const Trace* b) {
            return naturalLess(std::filesystem::path(a->sources.front().path).filename().string(),
                               std::filesystem::path(b->sources.front().path).filename().string());
        });
        joinSeries(series, job);
    }
    for (Trace& trace : traces)
        trace.sources.front().data.reset();
}

} // namespace stallview
