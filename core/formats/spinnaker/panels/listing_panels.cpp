#include "core/base/text.h"
#include "core/formats/spinnaker/panels/panels.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::spinnaker {
namespace {

const Column kDescriptionColumn{"description", "Description"};
const Column kStoredColumn{"value", "Value", ColumnKind::Real};

/// The rows that the data files store for `part`, each after its reset.
Table storedRows(const std::vector<ProvenancePtr>& files, Part part, std::vector<Column> columns) {
    Table table{std::move(columns)};
    table.columns.insert(table.columns.begin(), kResetColumn);
    for (const ProvenancePtr& file : files) {
        const auto rows = file->rows.find(part);
        if (rows == file->rows.end())
            continue;
        const Value reset = file->reset();
        for (const std::vector<Value>& stored : rows->second) {
            std::vector<Value>& row = table.rows.emplace_back(1, reset);
            row.insert(row.end(), stored.begin(), stored.end());
        }
    }
    return table;
}

/// The lowest level to show, by name or by number.
std::int64_t chooseLevel(PanelBuilder& panel, const Provenance& file) {
    std::vector<std::string> choices{"all"};
    for (const auto& level : file.levelNames)
        choices.push_back(level.second);
    if (const auto number = numberAfter("", panel.given("level").value_or(""))) {
        const auto named = file.levelNames.find(*number);
        if (named == file.levelNames.end())
            choices.push_back(std::to_string(*number));
        panel.addControl({"level", "Lowest level", Control::Kind::Choice,
                          named == file.levelNames.end() ? choices.back() : named->second,
                          choices});
        return *number;
    }
    const std::string chosen = panel.choice("level", "Lowest level", choices, "all");
    for (const auto& level : file.levelNames)
        if (level.second == chosen)
            return level.first;
    return INT64_MIN;
}

Table logTable(PanelBuilder& panel, const ScriptView& view, const Provenance& file) {
    const std::int64_t lowest = chooseLevel(panel, file);
    const std::string text = asciiLower(panel.text("text", "Containing", "part of a message"));
    Table table{{{"time_ns", "Time (estimated)", ColumnKind::Time},
                 {"timestamp", "Logged at"},
                 {"level", "Level"},
                 {"message", "Message"}}};
    std::vector<TimeRange> ranges;
    for (const LogLine& line : file.log) {
        panel.job().checkpoint();
        if (line.level < lowest || !view.range().touches({line.time, line.time}) ||
            asciiLower(line.message).find(text) == std::string::npos)
            continue;
        table.rows.push_back(
            {view.onClock(line.time), line.stamp, file.levelName(line.level), line.message});
        ranges.push_back({line.time - kSecond / 2, line.time + kSecond / 2});
    }
    table.link = view.linksToTimes(std::move(ranges));
    return table;
}

} // namespace

void fillLog(PanelBuilder& panel, const ScriptView& view) {
    const ProvenancePtr& file = view.script().global;
    const bool logged = file && !file->log.empty();
    panel.addTable("log", "Log", logged ? logTable(panel, view, *file) : Table{},
                   logged ? "No message matches." : view.whyNo(Part::Log, "Nothing was logged."));
    panel.addTable("reports", "Warnings from the tools",
                   storedRows(view.script().data, Part::Reports, {{"message", "Message"}}),
                   view.whyNo(Part::Reports, "The tools recorded none."));
}

void fillPower(PanelBuilder& panel, const ScriptView& view) {
    const std::vector<ProvenancePtr> files = chooseResets(panel, view);
    if (files.empty())
        return panel.addParagraph("note", view.whyNo(Part::Power, ""));
    panel.addTable(
        "power", "Power (the tools' estimates; a run includes the earlier ones of its reset)",
        storedRows(files, Part::Power,
                   {{"n_run", "Run", ColumnKind::Id}, kDescriptionColumn, kStoredColumn}),
        view.whyNo(Part::Power, "Not gathered. It needs write_energy_report in the cfg file."));
    panel.addTable("connectors", "Connectors",
                   storedRows(files, Part::Connectors,
                              {{"pre_population", "From"},
                               {"post_population", "To"},
                               {"type", "Type"},
                               kDescriptionColumn,
                               kStoredColumn}),
                   view.whyNo(Part::Connectors, "Not gathered."));
    panel.addTable("gatherers", "Data transfers (times in seconds)",
                   storedRows(files, Part::Gatherers,
                              {kXColumn,
                               kYColumn,
                               {"address", "Address", ColumnKind::Id},
                               {"bytes", "Size", ColumnKind::Bytes},
                               {"transfer", "Transfer", ColumnKind::Id},
                               kDescriptionColumn,
                               kStoredColumn}),
                   view.whyNo(Part::Gatherers, "Not gathered."));
    Table other =
        storedRows(files, Part::Other, {{"source", "Source"}, kDescriptionColumn, kStoredColumn});
    if (!other.rows.empty())
        panel.add("other", "Other values", std::move(other));
}

void fillVersions(PanelBuilder& panel, const ScriptView& view) {
    const Script& script = view.script();
    Table versions{{{"description", "Package"}, {"version", "Version"}}};
    if (script.global && script.global->rows.contains(Part::Versions))
        versions.rows = script.global->rows.at(Part::Versions);
    panel.addTable("versions", "Versions", std::move(versions),
                   view.whyNo(Part::Versions, "None were recorded."));
    panel.addTable(
        "boards", "Boards",
        storedRows(script.data, Part::Boards, {{"address", "Address"}, kXColumn, kYColumn}),
        view.whyNo(Part::Boards, "None were recorded."));

    Table files{{{"path", "Database"}, {"generation", "Generation"}, kResetColumn}};
    for (const ProvenancePtr& file : script.files())
        files.rows.push_back({validUtf8(file->path), generationName(file->generation),
                              file->isGlobal ? Value() : Value(file->reset())});
    panel.add("files", "Files", std::move(files));
}

} // namespace stallview::spinnaker
