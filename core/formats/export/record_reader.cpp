#include "core/formats/export/record_reader.h"

#include "core/base/text.h"
#include "core/io/argument_store.h"
#include "core/model/building/trace_rebuilder.h"
#include "core/model/roles.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::exported {
namespace {

constexpr std::int64_t kAllLabelFlags = Label::Unfinished | Label::Estimated | Label::Sample;
/// The two columns that RecordReader::arguments() takes.
constexpr std::string_view kArgumentColumns = "t.args, json_valid(t.args) as args";

class RecordReader {
public:
    RecordReader(ExportFile& file, Trace outline)
        : m_file(file), m_rebuilder(std::move(outline)), m_builder(m_rebuilder.builder()),
          m_outline(m_rebuilder.outline()) {}

    Trace read() && {
        // In their old order, which breaks ties between records.
        std::vector<std::pair<LabelId, SliceRole>> roles;
        for (StoredRows row = m_file.rows("stallview_label", "name, category, state, flags" +
                                                                 m_file.laterColumn("role"));
             row.next();) {
            const LabelId id = label(row);
            roles.emplace_back(id, row.upTo(SliceRole::Count));
        }
        readSlices();
        readWaits();
        readInstants("instant");
        readInstants("sample");
        readCounters();
        readFlows();

        const std::uint64_t loose = m_looseReferences;
        m_arguments->seal();
        Trace trace = std::move(m_rebuilder).build(m_file.database.job());
        // Records name their labels without the role, so it is added last.
        for (const auto& [id, role] : roles)
            trace.labels[id].role = role;
        for (Source& source : trace.sources)
            source.arguments = m_arguments;
        if (loose > 0)
            trace.diagnostics.warn(
                {"missing_slice", "a wait or flow in the export names a slice that is not there"},
                {}, loose);
        return trace;
    }

private:
    StringId string(StoredRows& row) {
        const std::string_view stored = row.bytes();
        const std::optional<StringId> known = m_builder.strings().find(stored);
        return known ? *known : m_builder.intern(validUtf8(stored));
    }

    static std::uint8_t flags(StoredRows& row) {
        return static_cast<std::uint8_t>(row.integer(0, kAllLabelFlags));
    }

    /// From a name, a category, the number of a state, and flags.
    LabelId label(StoredRows& row) {
        return m_builder.label({string(row), string(row),
                                static_cast<StateId>(row.indexBelow(m_outline.states.size())),
                                flags(row)});
    }

    StateId stateByName(StoredRows& row) const {
        const std::string_view name = row.bytes();
        const std::vector<State>& states = m_outline.states;
        const auto found = std::ranges::find(states, name, &State::name);
        if (found == states.end())
            row.fail("is not in table stallview_state");
        return static_cast<StateId>(found - states.begin());
    }

    LaneId lane(StoredRows& row, bool series) const {
        const LaneId id = row.indexBelow(m_outline.lanes.size());
        if (m_outline.lanes[id].isSeries() != series)
            row.fail("is a lane of another kind");
        return id;
    }

    ArgumentRef arguments(StoredRows& row) {
        const std::string_view json = trimmed(row.bytes());
        const bool isValid = row.flag();
        if (json.empty())
            return 0;
        // SQLite's check stops at a NUL and lets any other byte through in a string.
        if (!isValid || !json.starts_with('{') || json.find('\0') != std::string_view::npos)
            row.fail("is not a JSON object");
        return m_arguments->add(validUtf8(json));
    }

    /// Someone may have deleted slices to make the file smaller.
    SliceId sliceReference(StoredRows& row) {
        const auto id = static_cast<SliceId>(row.integer(0, UINT32_MAX));
        if (id == 0 || m_rebuilder.hasSlice(id))
            return id;
        ++m_looseReferences;
        return 0;
    }

    void readSlices() {
        for (StoredRows row = m_file.rowsWithDetails(
                 "slice", fmt::format("t.id, t.lane_id, t.ts, t.dur, d.drawn_dur, t.name, "
                                      "t.category, t.state, d.flags, {}",
                                      kArgumentColumns));
             row.next();) {
            Slice slice;
            slice.id = static_cast<SliceId>(row.integer(1, m_outline.lastSliceId));
            if (m_rebuilder.hasSlice(slice.id))
                row.fail("is used twice");
            const LaneId laneId = lane(row, false);
            slice.start = row.time();
            const bool unfinished = row.skipIfNull();
            const Nanos duration = unfinished ? 0 : row.durationFrom(slice.start);
            const Nanos drawn = row.durationFrom(slice.start);
            slice.duration = unfinished ? drawn : duration;
            Label stored{string(row), string(row), stateByName(row), flags(row)};
            stored.flags =
                (stored.flags & ~Label::Unfinished) | (unfinished ? Label::Unfinished : 0);
            slice.label = m_builder.label(stored);
            slice.arguments = arguments(row);
            m_rebuilder.addSlice(laneId, slice);
        }
    }

    void readWaits() {
        for (StoredRows row = m_file.rowsWithDetails(
                 "wait", "t.lane_id, t.ts, t.dur, t.name, t.kind, d.state, d.flags, t.slice_id, "
                         "d.cause_id");
             row.next();) {
            const LaneId laneId = row.indexBelow(m_outline.lanes.size());
            const Nanos start = row.time();
            m_builder.addWait(laneId, {start, row.durationFrom(start), label(row),
                                       sliceReference(row), sliceReference(row)});
        }
    }

    void readInstants(const std::string& table) {
        for (StoredRows row = m_file.rowsWithDetails(
                 table, fmt::format("t.lane_id, t.ts, t.name, d.category, d.state, d.flags, {}",
                                    kArgumentColumns));
             row.next();) {
            const LaneId laneId = row.indexBelow(m_outline.lanes.size());
            const Nanos time = row.time();
            const LabelId labelId = label(row);
            m_builder.addInstant(laneId, time, labelId, arguments(row));
        }
    }

    void readCounters() {
        for (StoredRows row = m_file.rows("counter", "lane_id, ts, value"); row.next();) {
            const LaneId laneId = lane(row, true);
            m_builder.addCounterPoint(laneId, {row.time(), row.finiteReal()});
        }
    }

    void readFlows() {
        for (StoredRows row = m_file.rowsWithDetails(
                 "flow", "t.from_slice_id, t.to_slice_id, t.name, d.category, d.state, d.flags");
             row.next();) {
            const Flow flow{sliceReference(row), sliceReference(row), label(row)};
            if (flow.from != 0 && flow.to != 0)
                m_rebuilder.addFlow(flow);
        }
    }

    ExportFile& m_file;
    TraceRebuilder m_rebuilder;
    TraceBuilder& m_builder;
    const Trace& m_outline;
    std::shared_ptr<ArgumentStore> m_arguments = std::make_shared<ArgumentStore>();
    std::uint64_t m_looseReferences = 0;
};

} // namespace

Trace readRecords(ExportFile& file, Trace outline) {
    return RecordReader(file, std::move(outline)).read();
}

} // namespace stallview::exported
