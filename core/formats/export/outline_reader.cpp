#include "core/formats/export/outline_reader.h"

#include "core/formats/export/export_format.h"
#include "core/formats/registry.h"

#include <algorithm>
#include <utility>

namespace stallview::exported {
namespace {

void readOverview(ExportFile& file, Trace& trace) {
    // Readers leave gaps in ids, but tables are sized by the last, so it must suit the file.
    const auto mostIds = static_cast<std::int64_t>(
        std::min<std::uint64_t>(UINT32_MAX - 1, (std::uint64_t{1} << 27) + file.bytes));
    StoredRows row =
        file.rows("stallview_trace", "format, stack_title, origin, last_slice_id, rule, threshold, "
                                     "threshold_inclusive, threshold_automatic");
    if (!row.next())
        throw Error("the export is damaged: table stallview_trace is empty");
    trace.format = row.text();
    if (trace.format == exportFormat().id())
        row.fail("is not that of a trace");
    trace.stackTitle = row.text();
    if (!row.skipIfNull())
        trace.origin = row.time();
    trace.lastSliceId = static_cast<SliceId>(row.integer(0, mostIds));
    trace.rule = {row.text(), row.integer(0, 2 * kTimeLimit), row.flag(), row.flag()};
}

/// Ids count from 0 without gaps, as other tables use them as positions.
void expectId(StoredRows& row, std::size_t id) {
    static_cast<void>(row.integer(static_cast<std::int64_t>(id), static_cast<std::int64_t>(id)));
}

void readStates(ExportFile& file, Trace& trace) {
    for (StoredRows row = file.rows("stallview_state", "id, name, hue, role"); row.next();) {
        expectId(row, trace.states.size());
        trace.states.push_back(
            {row.text(), row.upTo(Hue::Vermilion), row.upTo(StateRole::StalledWork)});
    }
}

void readSources(ExportFile& file, Trace& trace) {
    std::vector<std::optional<SourceId>> holders;
    for (StoredRows row = file.rows("stallview_source", "id, path, node, wall_clock, clock_offset, "
                                                        "slice_id_base, data_of");
         row.next();) {
        expectId(row, trace.sources.size());
        Source& source = trace.sources.emplace_back();
        source.path = row.bytes();
        source.node = row.text();
        source.wallClock = row.flag();
        source.clockOffset = row.time();
        source.sliceIdBase =
            static_cast<SliceId>(row.integer(0, holders.empty() ? 0 : trace.lastSliceId));
        holders.push_back(row.skipIfNull() ? std::nullopt
                                           : std::optional(row.indexBelow(trace.sources.size())));
    }
    if (trace.sources.empty())
        throw Error("the export is damaged: table stallview_source is empty");

    const Job& job = file.database.job();
    std::vector<std::string> saved(trace.sources.size());
    for (StoredRows row = file.rows("stallview_data", "source_id, bytes"); row.next();) {
        job.checkpoint();
        std::string& bytes = saved[row.indexBelow(saved.size())];
        bytes += row.bytes();
    }
    const Format& format = formatOf(trace);
    for (SourceId id = 0; id < trace.sources.size(); ++id) {
        if (holders[id] == id)
            trace.sources[id].data = format.restoreData(std::exchange(saved[id], {}), job);
        else if (holders[id])
            trace.sources[id].data = trace.sources[*holders[id]].data;
    }

    for (StoredRows row = file.rowsWithDetails("meta", "d.source_id, t.key, t.value");
         row.next();) {
        Source& source = trace.sources[row.indexBelow(trace.sources.size())];
        std::string key = row.text();
        source.meta.emplace_back(std::move(key), row.value());
    }
}

void readLanes(ExportFile& file, Trace& trace) {
    for (StoredRows row = file.rows("stallview_group", "id, name, sort_index, merge_key");
         row.next();) {
        expectId(row, trace.groups.size());
        trace.groups.push_back({{row.text(), row.integer(), row.text()}, {}});
    }
    for (StoredRows row = file.rowsWithDetails("lane", "t.id, d.group_id, t.name, t.pid, t.tid, "
                                                       "d.kind, d.sort_index, d.unit, d.source_id" +
                                                           file.laterColumn("d.role"));
         row.next();) {
        expectId(row, trace.lanes.size());
        if (trace.lanes.size() == kMaxLanes)
            row.fail("is past the limit of 1,000,000 lanes");
        Lane lane{{row.indexBelow(trace.groups.size()), row.text(), row.text(), row.text(),
                   row.upTo(LaneKind::PlotCounter), row.integer(), row.text()}};
        lane.source = row.indexBelow(trace.sources.size());
        lane.role = row.upTo(LaneRole::Derived);
        trace.groups[lane.group].lanes.push_back(static_cast<LaneId>(trace.lanes.size()));
        trace.lanes.push_back(std::move(lane));
    }
    if (std::ranges::any_of(trace.groups, [](const Group& group) { return group.lanes.empty(); }))
        throw Error("the export is damaged: table stallview_group has a group without lanes");
}

void readDiagnostics(ExportFile& file, Trace& trace) {
    constexpr std::size_t kMostKinds = 10'000;
    std::vector<Diagnostic> all;
    for (StoredRows row = file.rows("stallview_diagnostic",
                                    "id, message, count, is_warning" +
                                        file.laterColumn("key", "'from_earlier_export'"));
         row.next();) {
        expectId(row, std::min(all.size(), kMostKinds));
        std::string message = row.text();
        if (message.empty())
            row.fail("is empty");
        all.push_back({std::move(message),
                       static_cast<std::uint64_t>(row.integer(0)),
                       {},
                       row.flag() ? Diagnostic::Severity::Warning : Diagnostic::Severity::Note,
                       row.text()});
    }
    for (StoredRows row = file.rows("stallview_example", "diagnostic_id, text"); row.next();) {
        Diagnostic& diagnostic = all[row.indexBelow(all.size())];
        diagnostic.examples.push_back(row.text());
    }
    for (const Diagnostic& diagnostic : all)
        trace.diagnostics.add(diagnostic);
}

} // namespace

Trace readOutline(ExportFile& file) {
    Trace trace;
    readOverview(file, trace);
    readStates(file, trace);
    readSources(file, trace);
    readLanes(file, trace);
    readDiagnostics(file, trace);
    return trace;
}

} // namespace stallview::exported
