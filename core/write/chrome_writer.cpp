#include "core/write/chrome_writer.h"

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/diagnosis/gpu/device_work.h"
#include "core/formats/chrome/recorded_waits.h"
#include "core/formats/event_format.h"
#include "core/formats/registry.h"
#include "core/import/runs.h"
#include "core/io/json_writer.h"
#include "core/io/number_text.h"
#include "core/model/slice_arguments.h"
#include "core/model/slice_directory.h"
#include "core/write/argument_batches.h"
#include "core/write/chrome_tracks.h"

#include <fmt/format.h>
#include <map>
#include <unordered_set>
#include <utility>

namespace stallview {
namespace {

/// Hands out pids or tids. Viewers take them as 32-bit numbers, so a trace's own is kept only if
/// it is one and is not in use yet.
class IdPool {
public:
    std::optional<std::int32_t> claim(std::string_view own) {
        const std::int32_t id = numberFrom<std::int32_t>(own).value_or(-1);
        if (id < 0 || !m_used.insert(id).second)
            return {};
        return id;
    }

    /// After every claim().
    std::int32_t invent() {
        while (!m_used.insert(m_next).second)
            ++m_next;
        return m_next;
    }

private:
    std::unordered_set<std::int32_t> m_used;
    std::int32_t m_next = 1;
};

/// Microseconds, exactly. Some readers parse a double, multiply by 1000 and cut off the fraction;
/// where that would lose a nanosecond, a tenth of one is added, which rounding takes off again.
void appendMicroseconds(std::string& out, Nanos time) {
    constexpr Nanos kLargestWithTenths = Nanos{1} << 48;
    const auto fallsShort = [](Nanos value) {
        return static_cast<Nanos>(static_cast<double>(value) / 1000 * 1000) < value;
    };
    out += fmt::format_int(time / kMicrosecond).c_str();
    const Nanos fraction = time % kMicrosecond;
    if (fraction == 0)
        return;
    out += '.';
    out += fmt::format_int(kMicrosecond + fraction).c_str() + 1;
    if (fallsShort(fraction) || (time < kLargestWithTenths && fallsShort(time)))
        out += '1';
}

Nanos earliestTime(const Trace& trace) {
    Nanos earliest = trace.extent().begin;
    for (const Lane& lane : trace.lanes) {
        if (!lane.instants.empty()) // samples are outside the extent
            earliest = std::min(earliest, lane.instants.start(0));
        if (!lane.waits.empty())
            earliest = std::min(earliest, lane.waits.at(0).start);
    }
    return earliest;
}

class ChromeWriter {
public:
    ChromeWriter(const Trace& trace, const std::function<void(std::string_view)>& write,
                 const Job& job)
        : m_trace(trace), m_write(write), m_job(job), m_flows(trace.findFlows()),
          m_base(std::min<Nanos>(0, earliestTime(trace))), m_tids(trace.groups.size()),
          m_lanes(trace.lanes.size()), m_labels(trace.labels.size()) {}

    void writeAll() {
        m_out = "{\"traceEvents\":[";
        writeRule();
        assignIds();
        findOwners();
        writeSlices();
        writeInstants();
        for (GroupId group = 0; group < m_trace.groups.size(); ++group)
            writeCounters(group);
        writeFlows();
        writeWaits();
        writeThreadNames();
        m_out += "\n],\"displayTimeUnit\":\"ns\",";
        // Perfetto drops events before time zero.
        if (m_base != 0)
            m_out += fmt::format("\"baseTimeNanoseconds\":{},", m_base);
        m_out += fmt::format(R"("otherData":{{"converter":"Stallview {}","format":)", version());
        appendJsonString(m_out, m_trace.format);
        m_write(m_out + "}}\n");
    }

private:
    struct LaneOutput {
        TrackAssigner assigner;
        std::optional<std::int32_t> ownTid;
        std::optional<std::int32_t> owner; // see kRecordedRoleEvent
        std::vector<std::string> threads;  // `,"pid":1,"tid":2` for each track
    };

    /// Starts an event, which the caller ends with '}'.
    void open(std::string_view phase) {
        constexpr std::size_t kPieceBytes = 1 << 20;
        if (m_out.size() >= kPieceBytes) {
            m_job.checkpoint();
            m_write(m_out);
            m_out.clear();
        }
        m_out += std::exchange(m_isFirst, false) ? "\n{\"ph\":\"" : ",\n{\"ph\":\"";
        m_out += phase;
        m_out += '"';
    }

    void open(std::string_view phase, std::string_view place, Nanos time) {
        open(phase);
        m_out += place;
        m_out += ",\"ts\":";
        appendMicroseconds(m_out, time - m_base);
    }

    void close(LabelId label, std::string_view arguments) {
        std::string& members = m_labels[label];
        if (members.empty()) {
            appendJsonString(members += ",\"name\":", m_trace.name(label));
            if (!m_trace.category(label).empty())
                appendJsonString(members += ",\"cat\":", m_trace.category(label));
        }
        m_out += members;
        if (!arguments.empty())
            appendSafeJson(m_out += ",\"args\":", arguments);
        m_out += '}';
    }

    void writeMetadata(std::string_view place, std::string_view subject, std::string_view name,
                       std::size_t sortIndex) {
        open("M");
        m_out += fmt::format(R"({},"name":"{}_name","args":{{"name":)", place, subject);
        appendJsonString(m_out, name);
        m_out += "}}";
        open("M");
        m_out += fmt::format(R"({},"name":"{}_sort_index","args":{{"sort_index":{}}}}})", place,
                             subject, sortIndex);
    }

    /// Only the events of one event file say all that their verdict needs.
    void writeRule() {
        const Format& format = formatOf(m_trace);
        open("M");
        m_out += fmt::format(R"(,"pid":0,"name":"{}","args":)", chrome::kRecordedRuleEvent);
        JsonWriter json(m_out);
        json.beginObject().key("rule").text(m_trace.rule.description);
        json.key("threshold_ns").integer(m_trace.rule.threshold);
        json.key("inclusive").integer(m_trace.rule.inclusive ? 1 : 0);
        json.key("automatic").integer(m_trace.rule.automatic ? 1 : 0);
        if (const std::optional<std::string> original = convertedFrom(m_trace))
            json.key(kConvertedFromKey).text(*original);
        else if (m_trace.states != eventStates())
            json.key(kConvertedFromKey).text(format.title());
        else if (m_trace.sources.size() > 1)
            json.key(kConvertedFromKey).text(fmt::format("{} files", m_trace.sources.size()));
        else
            writeFactsOfSource(json);
        json.endObject();
        m_out += '}';
    }

    /// Without these, one rank or the start of a run would pass for the whole job.
    void writeFactsOfSource(JsonWriter& json) const {
        for (const Source& source : m_trace.sources) {
            if (!source.node.empty())
                json.key("node").text(source.node);
            if (const std::int64_t ranks = worldSizeOf(source); ranks > 0)
                json.key("world_size").integer(ranks);
        }
        if (hasCutFile(m_trace))
            json.key("cut_short").integer(1);
    }

    void writeWaits() {
        const auto placeOf = [this](SliceId id) {
            return id < m_placeOfSlice.size() ? m_placeOfSlice[id] : 0;
        };
        for (LaneId lane = 0; lane < m_trace.lanes.size(); ++lane) {
            m_trace.lanes[lane].waits.forEach(
                TimeRange::all(), 0, [&](const Wait& wait, std::size_t) {
                    open("M", threadOf(lane, 0), wait.start);
                    m_out.append(R"(,"name":")")
                        .append(chrome::kRecordedWaitEvent)
                        .append(R"(","args":)");
                    JsonWriter json(m_out);
                    json.beginObject().key("dur_ns").integer(wait.duration);
                    json.key("name").text(m_trace.name(wait.label));
                    json.key("kind").text(m_trace.category(wait.label));
                    for (const auto& [key, number] :
                         {std::pair("slice", placeOf(wait.slice)),
                          std::pair("cause", placeOf(wait.cause)),
                          std::pair("unfinished", SliceId{m_trace.isUnfinished(wait.label)})}) {
                        if (number != 0)
                            json.key(key).integer(number);
                    }
                    json.endObject();
                    m_out += '}';
                });
        }
    }

    void writeRole(std::string_view thread, LaneRole role, std::optional<std::int32_t> owner) {
        open("M");
        m_out += fmt::format(R"({},"name":"{}","args":{{"role":{}{}}}}})", thread,
                             chrome::kRecordedRoleEvent, static_cast<int>(role),
                             owner ? fmt::format(R"(,"owner":{})", *owner) : "");
    }

    void findOwners() {
        for (const DeviceLanes& device : findDevices(m_trace)) {
            if (device.hosts.empty() || !m_trace.lanes[device.streams.front()].pid.starts_with(
                                            m_trace.lanes[device.hosts.front()].pid + "/gpu"))
                continue;
            for (const LaneId stream : device.streams)
                m_lanes[stream].owner = m_pids[m_trace.lanes[device.hosts.front()].group];
        }
    }

    void assignIds() {
        IdPool pids;
        std::vector<std::optional<std::int32_t>> ownPids;
        for (const Group& group : m_trace.groups)
            ownPids.push_back(pids.claim(m_trace.lanes[group.lanes.front()].pid));
        for (GroupId id = 0; id < m_trace.groups.size(); ++id) {
            const Group& group = m_trace.groups[id];
            m_pids.push_back(ownPids[id] ? *ownPids[id] : pids.invent());
            m_processes.push_back(fmt::format(",\"pid\":{}", m_pids.back()));
            writeMetadata(m_processes.back(), "process",
                          group.name.empty() ? m_trace.format : group.name, id);
            for (const LaneId lane : group.lanes) {
                if (!m_trace.lanes[lane].isSeries())
                    m_lanes[lane].ownTid = m_tids[id].claim(m_trace.lanes[lane].tid);
            }
        }
    }

    /// Whether Stallview reads the lane's threads back as one, which its verdict needs.
    [[nodiscard]] bool isRejoined(LaneId lane) const {
        return m_trace.lanes[lane].kind != LaneKind::Concurrent;
    }

    /// Call it between events.
    const std::string& threadOf(LaneId lane, std::uint32_t track) {
        LaneOutput& output = m_lanes[lane];
        while (track >= output.threads.size()) {
            const GroupId group = m_trace.lanes[lane].group;
            const std::int32_t tid =
                output.threads.empty() && output.ownTid ? *output.ownTid : m_tids[group].invent();
            output.threads.push_back(fmt::format("{},\"tid\":{}", m_processes[group], tid));
            if (output.threads.size() == 1) {
                output.ownTid = tid;
            } else if (isRejoined(lane)) {
                open("M");
                m_out +=
                    fmt::format(R"({},"name":"{}","args":{{"of":{}}}}})", output.threads.back(),
                                chrome::kRecordedOverflowEvent, *output.ownTid);
            }
        }
        return output.threads[track];
    }

    void writeThreadNames() {
        std::size_t position = 0;
        for (const Group& group : m_trace.groups) {
            for (const LaneId lane : group.lanes) {
                const std::string& name = m_trace.lanes[lane].name;
                const std::vector<std::string>& threads = m_lanes[lane].threads;
                const LaneRole role = m_trace.lanes[lane].role;
                for (std::size_t track = 0; track < threads.size(); ++track) {
                    // The further threads that take a worker's overlapping slices are no workers.
                    writeRole(threads[track],
                              track > 0 && role == LaneRole::Worker ? LaneRole::Background : role,
                              m_lanes[lane].owner);
                    writeMetadata(threads[track], "thread",
                                  track == 0 ? name : fmt::format("{} ({})", name, track + 1),
                                  position++);
                }
            }
        }
    }

    void writeSlices() {
        m_job.requireMemory(m_trace.lastSliceId * (sizeof(std::uint32_t) + sizeof(SliceId)));
        m_trackOfSlice.resize(m_flows.empty() ? 0 : std::size_t{m_trace.lastSliceId} + 1);
        m_placeOfSlice.resize(std::size_t{m_trace.lastSliceId} + 1);
        SliceId written = 0;
        SlicesByStart slices(m_trace);
        forEachWithArguments(
            m_trace, m_job, [&] { return slices.next(); },
            [&](SliceRef ref, const Slice& slice, std::string_view arguments) {
                const bool unfinished = m_trace.isUnfinished(slice.label);
                const std::uint32_t track = m_lanes[ref.lane].assigner.place(
                    {slice.start, unfinished ? INT64_MAX : slice.end()}, ref.row,
                    m_trace.row(ref).nesting(ref.index));
                if (!m_flows.empty())
                    m_trackOfSlice[slice.id] = track;
                m_placeOfSlice[slice.id] = ++written;
                open(unfinished ? "B" : "X", threadOf(ref.lane, track), slice.start);
                if (!unfinished)
                    appendMicroseconds(m_out += ",\"dur\":", slice.duration);
                close(slice.label, arguments);
            });
    }

    void writeInstants() {
        SliceArguments arguments(m_trace);
        for (LaneId lane = 0; lane < m_trace.lanes.size(); ++lane) {
            m_trace.lanes[lane].instants.forEach([&](const Slice& instant, std::size_t) {
                const bool isSample = m_trace.labels[instant.label].has(Label::Sample);
                open(isSample ? "P" : "i", threadOf(lane, 0), instant.start);
                if (!isSample)
                    m_out += R"(,"s":"t")";
                close(instant.label, arguments.json(lane, instant));
            });
        }
    }

    void writeCounters(GroupId group) {
        std::map<std::string_view, int> namesakes;
        for (const LaneId id : m_trace.groups[group].lanes) {
            const Lane& lane = m_trace.lanes[id];
            if (lane.counter.empty() || lane.role == LaneRole::Derived)
                continue;
            const int number = ++namesakes[lane.name];
            std::string members = m_processes[group] + ",\"name\":";
            appendJsonString(members,
                             number == 1 ? lane.name : fmt::format("{} ({})", lane.name, number));
            for (std::size_t i = 0; i < lane.counter.size(); ++i) {
                const CounterPoint point = lane.counter.at(i);
                open("C", members, point.time);
                fmt::format_to(std::back_inserter(m_out), R"(,"args":{{"value":{}}}}})",
                               point.value);
            }
        }
    }

    /// A flow event belongs to the innermost slice at its time. This is the first such time for
    /// the slice at `ref` from `earliest` on, if its children leave one.
    std::optional<Nanos> ownMoment(SliceRef ref, Nanos earliest) const {
        constexpr std::size_t kRowsOfChildren = 16;
        const Slice slice = m_trace.slice(ref);
        const std::vector<Row>& rows = m_trace.lanes[ref.lane].rows;
        const std::size_t lastRow = std::min(rows.size(), ref.row + 1 + kRowsOfChildren);
        Nanos time = std::max(earliest, slice.start);
        for (std::size_t number = ref.row + 1; number < lastRow && time < slice.end();) {
            const Row& row = rows[number++];
            const std::size_t index = row.firstEndingAfter(time);
            if (index < row.size() && row.start(index) <= time &&
                (isRejoined(ref.lane) ||
                 m_trackOfSlice[row.id(index)] == m_trackOfSlice[slice.id])) {
                time = row.end(index);
                number = ref.row + 1;
            }
        }
        return time < slice.end() || time == slice.start ? std::optional(time) : std::nullopt;
    }

    void writeFlows() {
        if (m_flows.empty())
            return;
        const SliceDirectory directory(m_trace, m_job);
        std::size_t number = 0;
        const auto writePoint = [&](std::string_view phase, SliceRef ref, Nanos time, LabelId label,
                                    std::string_view binding) {
            open(phase, threadOf(ref.lane, m_trackOfSlice[m_trace.row(ref).id(ref.index)]), time);
            // Perfetto passes over a flow that has no category.
            fmt::format_to(std::back_inserter(m_out), ",\"id\":{}{}{}", number, binding,
                           m_trace.category(label).empty() ? R"(,"cat":"flow")" : "");
            close(label, {});
        };
        for (const Flow& flow : m_flows) {
            const std::optional<SliceRef> from = directory.find(flow.from);
            const std::optional<SliceRef> to = directory.find(flow.to);
            if (!from || !to)
                continue;
            ++number;
            const Nanos leaves = ownMoment(*from, -kTimeLimit).value_or(m_trace.slice(*from).start);
            writePoint("s", *from, leaves, flow.label, "");
            // Without "bp", the arrow ends on the next slice to start.
            if (const std::optional<Nanos> arrives = ownMoment(*to, leaves))
                writePoint("f", *to, *arrives, flow.label, R"(,"bp":"e")");
            else
                writePoint("f", *to, m_trace.slice(*to).start, flow.label, "");
        }
    }

    const Trace& m_trace;
    const std::function<void(std::string_view)>& m_write;
    const Job& m_job;
    std::vector<Flow> m_flows;
    Nanos m_base;
    std::vector<std::int32_t> m_pids;     // for each group
    std::vector<std::string> m_processes; // `,"pid":1` for each group
    std::vector<IdPool> m_tids;           // for each group
    std::vector<LaneOutput> m_lanes;
    std::vector<std::string> m_labels;         // `,"name":"a","cat":"b"`, once used
    std::vector<std::uint32_t> m_trackOfSlice; // by id, if there are flows
    std::vector<SliceId> m_placeOfSlice;       // by id, its place among the slices written
    std::string m_out;
    bool m_isFirst = true;
};

} // namespace

void writeChromeJson(const Trace& trace, const std::function<void(std::string_view)>& write,
                     const Job& job) {
    ChromeWriter(trace, write, job).writeAll();
}

} // namespace stallview
