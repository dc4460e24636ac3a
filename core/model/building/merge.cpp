#include "core/model/building/merge.h"

#include "core/base/error.h"
#include "core/model/building/finishing.h"

#include <filesystem>
#include <fmt/ranges.h>
#include <map>

namespace stallview {
namespace {

std::string fileNameOf(const std::string& path) {
    return std::filesystem::path(path).filename();
}

class Merger {
public:
    explicit Merger(const std::vector<Trace>& traces) {
        const Trace& first = traces.front();
        m_merged.format = first.format;
        m_merged.states = first.states;
        m_merged.stackTitle = first.stackTitle;
        m_merged.rule = first.rule;
        m_merged.origin = first.origin;
        std::vector<std::string> rules;
        for (const Trace& trace : traces) {
            // A fixed rule comes from something particular in the file, such as GPU work.
            if (m_merged.rule.automatic && !trace.rule.automatic)
                m_merged.rule = trace.rule;
            if (std::find(rules.begin(), rules.end(), trace.rule.description) == rules.end())
                rules.push_back(trace.rule.description);
            if (m_merged.origin)
                m_merged.origin =
                    trace.origin ? std::min(m_merged.origin, trace.origin) : std::nullopt;
            for (const Source& source : trace.sources)
                ++m_filesNamed[fileNameOf(source.path)];
        }
        // Each source's waits came from its own rule.
        m_merged.rule.description = fmt::format("{}", fmt::join(rules, ", or "));
    }

    void add(Trace& trace) {
        if (trace.lanes.size() > kMaxLanes - m_merged.lanes.size())
            throw Error("together the files have more than the limit of 1,000,000 lanes");
        if (trace.lastSliceId >= UINT32_MAX - m_merged.lastSliceId)
            throw Error("together the files have more than the limit of 4 billion slices");
        if (trace.states != m_merged.states)
            throw Error("the files were written by different versions and do not merge");
        const Shift shift{0, static_cast<LabelId>(m_merged.labels.size()), m_merged.lastSliceId};
        for (Label label : trace.labels) {
            label.name = m_merged.strings.intern(trace.strings[label.name]);
            label.category = m_merged.strings.intern(trace.strings[label.category]);
            m_merged.labels.push_back(label);
        }
        const std::vector<GroupId> groupIds = addGroups(trace);
        for (Lane& lane : trace.lanes) {
            shiftLane(lane, shift);
            lane.group = groupIds[lane.group];
            lane.source += static_cast<SourceId>(m_merged.sources.size());
            m_merged.lanes.push_back(std::move(lane));
        }
        addDiagnostics(trace);
        for (Source& source : trace.sources) {
            source.labelBase += shift.label;
            source.sliceIdBase += shift.id;
            m_merged.sources.push_back(std::move(source));
        }
        m_merged.lastSliceId += trace.lastSliceId;
        m_merged.totals += trace.totals;
        m_merged.partial = m_merged.partial || trace.partial;
    }

    Trace finish() {
        listLanes(m_merged);
        if (m_merged.rule.automatic)
            m_merged.rule.threshold = automaticThreshold(m_merged);
        return std::move(m_merged);
    }

private:
    std::string shortestName(const Source& source) {
        const std::string name = fileNameOf(source.path);
        return m_filesNamed[name] > 1 ? source.path : name;
    }

    /// Empty for a trace that is itself a merge, whose names tell their files apart already.
    std::string prefixOf(const Trace& trace) {
        if (trace.sources.size() != 1)
            return {};
        const Source& source = trace.sources.front();
        return source.node.empty() ? shortestName(source) : source.node;
    }

    std::vector<GroupId> addGroups(Trace& trace) {
        const std::string prefix = prefixOf(trace);
        for (Lane& lane : trace.lanes) {
            if (!prefix.empty() && !lane.recordedGroup.empty())
                lane.recordedGroup.insert(0, prefix + " · ");
        }
        std::vector<GroupId> ids;
        for (Group& group : trace.groups) {
            auto id = static_cast<GroupId>(m_merged.groups.size());
            if (!group.mergeKey.empty())
                id = m_sharedGroups.try_emplace(group.mergeKey, id).first->second;
            else if (!prefix.empty())
                group.name = group.name.empty() ? prefix : prefix + " · " + group.name;
            if (id == m_merged.groups.size())
                m_merged.groups.push_back(std::move(group));
            ids.push_back(id);
        }
        return ids;
    }

    void addDiagnostics(const Trace& trace) {
        for (Diagnostic diagnostic : trace.diagnostics.all()) {
            if (trace.sources.size() == 1) {
                const std::string file = shortestName(trace.sources.front());
                for (std::string& example : diagnostic.examples)
                    example.insert(0, file + ": ");
                if (diagnostic.examples.empty())
                    diagnostic.examples.push_back(file);
            }
            m_merged.diagnostics.add(diagnostic);
        }
    }

    Trace m_merged;
    std::map<std::string, int> m_filesNamed;
    std::map<std::string, GroupId> m_sharedGroups;
};

} // namespace

Trace mergeTraces(std::vector<Trace> traces) {
    if (traces.size() == 1)
        return std::move(traces.front());
    Merger merger(traces);
    for (Trace& trace : traces)
        merger.add(trace);
    return merger.finish();
}

void setClockOffset(Trace& trace, SourceId source, Nanos offset) {
    const Nanos change = saturatingAdd(offset, -trace.sources[source].clockOffset);
    if (!isValidTime(change) || !isValidTime(trace.extent().begin + change) ||
        !isValidTime(trace.extent().end + change))
        throw Error("that clock offset moves the trace out of the range of times");
    trace.sources[source].clockOffset = offset;
    trace.totals.extent.reset();
    for (Lane& lane : trace.lanes) {
        if (lane.source == source)
            shiftLane(lane, {.time = change});
        includeLane(trace.totals, trace, lane);
    }
    if (trace.origin && trace.sources.size() == 1)
        *trace.origin = std::clamp(*trace.origin + change, -kTimeLimit, kTimeLimit);
}

} // namespace stallview
