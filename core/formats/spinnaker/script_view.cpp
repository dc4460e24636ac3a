#include "core/formats/spinnaker/script_view.h"

#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview::spinnaker {
namespace {

bool isGlobalPart(Part part) {
    return part == Part::Timers || part == Part::Stages || part == Part::Log ||
           part == Part::Versions;
}

/// The innermost slice of the source that covers exactly `range`, or 0.
SliceId sliceCovering(const Trace& trace, SourceId source, TimeRange range) {
    SliceId found = 0;
    for (const Lane& lane : trace.lanes) {
        if (lane.source != source)
            continue;
        for (const Row& row : lane.rows)
            row.forEach(row.touching(range), [&](const Slice& slice, std::size_t) {
                if (slice.range() == range)
                    found = slice.id;
            });
    }
    return found;
}

} // namespace

bool isLike(const std::string& pattern, const std::string& text) {
    return sqlite3_strlike(pattern.c_str(), text.c_str(), 0) == 0;
}

std::vector<Script> requireScripts(const Trace& trace) {
    std::vector<Script> scripts = scriptsOf(trace.sources);
    if (scripts.empty())
        throw Error("this trace does not hold its provenance databases");
    return scripts;
}

ScriptView::ScriptView(TracePtr trace, Script script, TimeRange range)
    : m_trace(std::move(trace)), m_script(std::move(script)), m_range(range) {
    if (range == TimeRange::all())
        return;
    const Nanos offset = onClock(0);
    m_range =
        TimeRange{saturatingAdd(range.begin, -offset), saturatingAdd(range.end, -offset)}.clipped(
            TimeRange::all());
}

std::string ScriptView::whyNo(Part part, const std::string& absent) const {
    if (isGlobalPart(part) && !m_script.global)
        return "This is in global_provenance.sqlite3, which is not open. Open the whole report "
               "folder.";
    if (!isGlobalPart(part) && m_script.data.empty())
        return "Not gathered, or not open: this would be in run_N/data.sqlite3. In Production "
               "mode the tools delete that file at a clean end.";
    for (const ProvenancePtr& file : m_script.files())
        if (const auto reason = file->missing.find(part); reason != file->missing.end())
            return fmt::format("Not in {}: {}.", file->fileName(), reason->second);
    return absent;
}

std::string ScriptView::whyNoCounters(Scope scope) const {
    return whyNo(partOf(scope),
                 fmt::format("The {} counters were not gathered. The tools read them with mode = "
                             "Debug in the cfg file.",
                             scopeName(scope)));
}

Link ScriptView::linkTo(std::string panel, PanelSettings settings) const {
    // Unlike its name, a script's path does not depend on which others are open beside it.
    settings["script"] = m_script.files().front()->path;
    return {.panel = std::move(panel), .settings = std::move(settings)};
}

void ScriptView::linkRowsToChips(Table& table) const {
    std::vector<std::array<std::int64_t, 3>> chips;
    chips.reserve(table.rows.size());
    for (const std::vector<Value>& row : table.rows)
        chips.push_back({std::get<std::int64_t>(row[0]), std::get<std::int64_t>(row[1]),
                         std::get<std::int64_t>(row[2])});
    table.link = [base = linkTo("chip", {}), chips = std::move(chips)](std::size_t row) {
        Link link = base;
        link.settings["reset"] = std::to_string(chips[row][0]);
        link.settings["x"] = std::to_string(chips[row][1]);
        link.settings["y"] = std::to_string(chips[row][2]);
        return link;
    };
}

Nanos ScriptView::onClock(Nanos time) const {
    return saturatingAdd(time, m_trace->sources[m_script.globalSource].clockOffset);
}

Link ScriptView::linkToTime(TimeRange range) const {
    range = {onClock(range.begin), onClock(range.end)};
    return {.slice = sliceCovering(*m_trace, m_script.globalSource, range), .range = range};
}

std::function<Link(std::size_t)> ScriptView::linksToTimes(std::vector<TimeRange> ranges) const {
    return [view = *this, all = std::move(ranges)](std::size_t row) {
        return view.linkToTime(all[row]);
    };
}

} // namespace stallview::spinnaker
