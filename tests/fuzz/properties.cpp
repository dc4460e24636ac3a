#include "tests/fuzz/properties.h"

#include "core/base/text.h"
#include "core/sqlite/database.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace stallview::test {
namespace {

bool isValidRange(Nanos start, Nanos duration) {
    return isValidTime(start) && duration >= 0 && duration <= kTimeLimit - start;
}

/// Returns the ids of the slices.
std::set<SliceId> requireSoundSlices(const Trace& trace) {
    std::set<SliceId> ids;
    std::uint64_t unfinished = 0;
    for (const Lane& lane : trace.lanes) {
        for (std::size_t row = 0; row < lane.rows.size(); ++row) {
            Nanos freeFrom = -kTimeLimit;
            lane.rows[row].forEach([&](const Slice& slice, std::size_t index) {
                require(isValidRange(slice.start, slice.duration), "a slice's times are valid");
                require(slice.start >= freeFrom, "a row's slices are in order and disjoint");
                require(slice.range().clipped(trace.extent()) == slice.range(),
                        "a slice is inside the trace's extent");
                require(slice.label < trace.labels.size(), "a slice has a label");
                require(slice.id > 0 && slice.id <= trace.lastSliceId &&
                            ids.insert(slice.id).second,
                        "a slice has an id of its own");
                const Nesting nesting = lane.rows[row].nesting(index);
                require(nesting.depth == 0 || nesting.parentRow < row,
                        "a child is on a later row than its parent");
                freeFrom = slice.end();
                unfinished += trace.isUnfinished(slice.label) ? 1 : 0;
            });
        }
    }
    require(trace.totals.unfinished == unfinished && trace.totals.slices == ids.size() - unfinished,
            "the totals count every slice once");
    return ids;
}

void requireSoundWaits(const Trace& trace, const Lane& lane, const std::set<SliceId>& ids) {
    for (std::size_t i = 0; i < lane.waits.size(); ++i) {
        const Wait wait = lane.waits.at(i);
        require(isValidRange(wait.start, wait.duration), "a wait's times are valid");
        require(i == 0 || lane.waits.at(i - 1).start <= wait.start, "waits are in order");
        require(wait.label < trace.labels.size(), "a wait has a label");
        for (const SliceId id : {wait.slice, wait.cause})
            require(id == 0 || ids.contains(id), "a wait refers to slices that exist");
    }
}

void requireSoundLink(const std::optional<Link>& link, const Trace& trace) {
    if (!link)
        return;
    require(link->slice == 0 || trace.findSlice(link->slice), "a link's slice exists");
    require(!link->lane || *link->lane < trace.lanes.size(), "a link's lane exists");
    require(!link->range || link->range->begin <= link->range->end, "a link's range runs forward");
}

void requireSoundFinding(const Finding& finding, const Trace& trace) {
    require(!finding.key.empty() && !finding.title.empty(), "a finding has a key and a title");
    require(finding.cost >= 0, "a finding's cost is not negative");
    require(!finding.speedup || (std::isfinite(*finding.speedup) && *finding.speedup >= 1),
            "a fix's speed-up is finite and at least 1");
    requireSoundLink(finding.link, trace);
}

void requireSoundSection(const Section& section, const Trace& trace) {
    if (const auto* table = std::get_if<Table>(&section.content)) {
        for (const std::vector<Value>& row : table->rows)
            require(row.size() == table->columns.size(), "a row has a cell for each column");
        if (table->link && !table->rows.empty())
            requireSoundLink(table->link(table->rows.size() - 1), trace);
    } else if (const auto* bars = std::get_if<BarChart>(&section.content)) {
        for (const Series& series : bars->series)
            require(series.values.size() == bars->categories.size(), "each bar has a value");
    } else if (const auto* lines = std::get_if<LineChart>(&section.content)) {
        for (const Series& series : lines->series)
            require(series.values.size() == lines->x.size(), "each x has a value");
    } else if (const auto* map = std::get_if<HeatMap>(&section.content)) {
        require(map->cells.size() == map->width * map->height, "a heat map has every cell");
    } else if (const auto* findings = std::get_if<Findings>(&section.content)) {
        for (const Finding& finding : findings->entries)
            requireSoundFinding(finding, trace);
    }
}

} // namespace

void require(bool holds, const char* property) {
    if (!holds)
        throw BrokenProperty(std::string("it is not true that ") + property);
}

void requireSound(const Trace& trace) {
    std::set<LaneId> grouped;
    for (GroupId group = 0; group < trace.groups.size(); ++group) {
        require(!trace.groups[group].lanes.empty(), "a group has lanes");
        for (const LaneId lane : trace.groups[group].lanes) {
            require(lane < trace.lanes.size() && trace.lanes[lane].group == group &&
                        grouped.insert(lane).second,
                    "a group lists its own lanes once");
        }
    }
    require(grouped.size() == trace.lanes.size(), "every lane is in a group");
    for (const Label& label : trace.labels)
        require(label.state < trace.states.size(), "a label has a state");

    const std::set<SliceId> ids = requireSoundSlices(trace);
    for (const Lane& lane : trace.lanes) {
        require(lane.source < trace.sources.size(), "a lane has a source");
        requireSoundWaits(trace, lane, ids);
    }
    for (const Flow& flow : trace.findFlows())
        require(ids.contains(flow.from) && ids.contains(flow.to), "a flow joins slices that exist");
    for (const Diagnostic& trouble : trace.diagnostics.all())
        require(!trouble.message.empty(), "a warning has a message");
}

void requireSound(const Diagnosis& diagnosis, const Trace& trace) {
    require(!diagnosis.verdict.empty(), "a run has a verdict");
    const Budget& budget = diagnosis.budget;
    require(budget.span >= 0, "a budget's span is not negative");
    for (const BudgetPart& part : budget.parts) {
        require(part.total > 0 && !part.kind.empty(), "a budget's part has a kind and a length");
        requireSoundLink(part.link, trace);
    }
    // Where resources have spans of their own, as GPUs do, the span is their mean, rounded down.
    require(budget.total() / std::max<Nanos>(1, static_cast<Nanos>(budget.resources)) <=
                budget.span,
            "a budget books no more time than its resources had");
    for (const Finding& finding : diagnosis.findings)
        requireSoundFinding(finding, trace);
}

void requireSound(const Explanation& explanation, const Stall& stall, const Trace& trace) {
    Nanos explainedUntil = stall.start;
    for (const Cause& cause : explanation.causes) {
        require(explainedUntil <= cause.range.begin && cause.range.begin <= cause.range.end &&
                    cause.range.end <= stall.end(),
                "causes are in order, disjoint and inside their stall");
        require(!cause.kind.empty(), "a cause has a kind");
        require(cause.slice == 0 || trace.findSlice(cause.slice), "a cause's slice exists");
        explainedUntil = cause.range.end;
    }
    for (const SliceRef blamed : explanation.blamed) {
        require(blamed.lane < trace.lanes.size() &&
                    blamed.row < trace.lanes[blamed.lane].rows.size() &&
                    blamed.index < trace.row(blamed).size(),
                "a blamed slice exists");
    }
}

void requireSound(const PanelContent& content, const Trace& trace) {
    std::set<std::string_view> keys;
    for (const Section& section : content.sections) {
        require(keys.insert(section.key).second, "a section has a key of its own");
        requireSoundSection(section, trace);
    }
}

/// SQLite checks the grammar alone, whereas simdjson also refuses numbers that it cannot hold.
void requireJson(std::string_view text) {
    static Database database = Database::inMemory();
    Statement check = database.prepare("select 1 where json_valid(?)");
    require(check.bindText(1, text).step(), "JSON output is valid");
}

void requireSafeForTerminal(std::string_view text) {
    const auto acts = [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; };
    require(std::none_of(text.begin(), text.end(), acts) && validUtf8(text) == text,
            "text output is UTF-8 without control characters");
}

} // namespace stallview::test
