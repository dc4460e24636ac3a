#include "core/formats/spinnaker/panel_draft.h"

#include "core/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <sqlite3.h>

namespace stallview::spinnaker {
namespace {

std::vector<std::string> resetNames(const Script& script) {
    std::vector<std::string> names;
    names.reserve(script.data.size());
    for (const ProvenancePtr& file : script.data)
        names.push_back(std::to_string(file->reset()));
    return names;
}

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

PanelDraft::PanelDraft(TracePtr trace, const PanelSettings& settings, const Job& job)
    : m_trace(std::move(trace)), m_settings(settings), m_job(job) {
    const std::vector<Script> scripts = scriptsOf(m_trace->sources);
    if (scripts.empty())
        throw Error("this trace does not hold its provenance databases");
    m_script = scripts.back();
    if (scripts.size() == 1)
        return;
    std::vector<std::string> names;
    names.reserve(scripts.size());
    for (const Script& script : scripts)
        names.push_back(script.name);
    const std::string chosen = choice("script", "Script", names, names.back());
    m_script = scripts[std::find(names.begin(), names.end(), chosen) - names.begin()];
    m_linkSettings["script"] = chosen;
}

std::optional<std::string> PanelDraft::given(std::string_view key) const {
    const auto found = m_settings.find(key);
    if (found == m_settings.end() || found->second.empty())
        return {};
    return found->second;
}

std::string PanelDraft::choice(const std::string& key, const std::string& title,
                               std::vector<std::string> choices, const std::string& fallback) {
    const std::string wanted = given(key).value_or(fallback);
    auto found = std::find(choices.begin(), choices.end(), wanted);
    if (found == choices.end())
        found = std::find_if(choices.begin(), choices.end(), [&](const std::string& candidate) {
            return asciiLower(candidate) == asciiLower(wanted);
        });
    if (found == choices.end())
        throw UsageError(fmt::format("there is no {} \"{}\"; choose from {}", key, wanted,
                                     fmt::join(choices, ", ")));
    std::string value = *found;
    if (choices.size() > 1)
        addControl({key, title, Control::Kind::Choice, value, std::move(choices)});
    return value;
}

std::string PanelDraft::text(const std::string& key, const std::string& title,
                             const std::string& hint) {
    std::string value = given(key).value_or("");
    addControl({key, title, Control::Kind::Text, value, {}, hint});
    return value;
}

bool PanelDraft::toggle(const std::string& key, const std::string& title) {
    const std::string value = given(key).value_or("false");
    if (value != "true" && value != "false")
        throw UsageError(fmt::format("{} is true or false, not \"{}\"", key, value));
    addControl({key, title, Control::Kind::Toggle, value});
    return value == "true";
}

std::int64_t PanelDraft::number(const std::string& key, const std::string& title,
                                std::int64_t largest) {
    const std::string value = given(key).value_or("0");
    const std::optional<std::int64_t> parsed = numberAfter("", trimmed(value));
    if (!parsed || *parsed > largest)
        throw UsageError(
            fmt::format("{} is a whole number from 0 to {}, not \"{}\"", key, largest, value));
    addControl({key, title, Control::Kind::Text, value});
    return *parsed;
}

ProvenancePtr PanelDraft::chooseReset() {
    if (m_script.data.empty())
        return nullptr;
    const std::vector<std::string> names = resetNames(m_script);
    std::size_t fallback = names.size() - 1;
    for (std::size_t i = 0; i < names.size(); ++i)
        for (const CounterSet& set : m_script.data[i]->counterSets)
            if (!set.all().empty())
                fallback = i;
    const std::string chosen = choice("reset", "Reset", names, names[fallback]);
    return m_script.data[std::find(names.begin(), names.end(), chosen) - names.begin()];
}

std::vector<ProvenancePtr> PanelDraft::chooseResets() {
    if (m_script.data.size() < 2 && !given("reset"))
        return m_script.data;
    std::vector<std::string> names = resetNames(m_script);
    names.insert(names.begin(), "all");
    const std::string chosen = choice("reset", "Reset", names, "all");
    if (chosen == "all")
        return m_script.data;
    return {m_script.data[std::find(names.begin(), names.end(), chosen) - names.begin() - 1]};
}

void PanelDraft::add(std::string key, std::string title, decltype(Section::content) content) {
    m_content.sections.push_back({std::move(key), std::move(title), std::move(content)});
}

void PanelDraft::addTable(std::string key, std::string title, Table table,
                          const std::string& whyEmpty) {
    // A key of its own, so that a script finds either rows or nothing under the table's.
    if (table.rows.empty())
        add(key + "_note", std::move(title), Paragraph{whyEmpty});
    else
        add(std::move(key), std::move(title), std::move(table));
}

std::string PanelDraft::whyNo(Part part, const std::string& absent) const {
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

std::string PanelDraft::whyNoCounters(Scope scope) const {
    return whyNo(partOf(scope),
                 fmt::format("The {} counters were not gathered. The tools read them with mode = "
                             "Debug in the cfg file.",
                             scopeName(scope)));
}

Link PanelDraft::linkTo(std::string panel, PanelSettings settings) const {
    settings.insert(m_linkSettings.begin(), m_linkSettings.end());
    return {.panel = std::move(panel), .settings = std::move(settings)};
}

void PanelDraft::linkRowsToChips(Table& table) const {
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

Nanos PanelDraft::onClock(Nanos time) const {
    return saturatingAdd(time, m_trace->sources[m_script.globalSource].clockOffset);
}

std::function<Link(std::size_t)> PanelDraft::linksToTimes(std::vector<TimeRange> ranges) const {
    for (TimeRange& range : ranges)
        range = {onClock(range.begin), onClock(range.end)};
    return [trace = m_trace, source = m_script.globalSource,
            ranges = std::move(ranges)](std::size_t row) {
        return Link{.slice = sliceCovering(*trace, source, ranges[row]), .range = ranges[row]};
    };
}

} // namespace stallview::spinnaker
