#include "core/formats/spinnaker/spinnaker_format.h"

#include "core/formats/database_format.h"
#include "core/formats/spinnaker/database/sql_tables.h"
#include "core/formats/spinnaker/diagnosis/explainer.h"
#include "core/formats/spinnaker/diagnosis/verdict.h"
#include "core/formats/spinnaker/panels/panels.h"
#include "core/formats/spinnaker/record/demo.h"
#include "core/formats/spinnaker/timeline.h"
#include "core/model/building/merge.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace spinnaker {
namespace {

/// Files belong to one script by their folders, however the user spelt those.
std::string fullPath(const std::string& given) {
    std::error_code failure;
    const std::filesystem::path path = std::filesystem::absolute(given, failure);
    return failure || given == "-" ? given : path.lexically_normal().string();
}

/// Closes the database when it returns, so that a running simulation waits only for the copy.
DatabaseImage copyAndClose(Database&& source) {
    Database database = std::move(source);
    return DatabaseImage::of(database, Schema::of(database));
}

/// Puts the script's name in front of its groups, which otherwise read the same for every script.
void nameGroups(Trace& trace, const Script& script) {
    constexpr std::string_view kSeparator = " · ";
    for (Group& group : trace.groups) {
        if (provenanceOf(trace.sources[trace.lanes[group.lanes.front()].source]) != script.global)
            continue;
        const std::size_t cut = group.name.rfind(kSeparator);
        group.name.erase(0, cut == std::string::npos ? 0 : cut + kSeparator.size());
        group.name = group.mergeKey = fmt::format("{}{}{}", script.name, kSeparator, group.name);
        group.sortIndex = 0;
    }
}

/// A trace may hold several sources already, if it is a reopened export.
Trace joinDatabases(std::vector<Trace> traces) {
    Diagnostics notes;
    std::vector<Source> sources;
    for (const Trace& trace : traces)
        sources.insert(sources.end(), trace.sources.begin(), trace.sources.end());
    const std::vector<Script> scripts = scriptsOf(sources);
    for (const Script& script : scripts) {
        std::erase_if(traces, [&](const Trace& trace) {
            const bool isOld = trace.sources.size() == 1 &&
                               std::count(script.superseded.begin(), script.superseded.end(),
                                          provenanceOf(trace.sources.front())) > 0;
            if (isOld)
                notes.note({"superseded_reset",
                            "Left out a data file whose reset is also in a later run folder"},
                           trace.sources.front().path);
            return isOld;
        });
        if (scripts.size() > 1 && traces.size() > 1)
            for (Trace& trace : traces)
                nameGroups(trace, script);
    }
    Trace joined = traces.size() == 1 ? std::move(traces.front()) : mergeTraces(std::move(traces));
    joined.diagnostics.add(notes);
    return joined;
}

class ProvenanceFormat final : public DatabaseFormat {
public:
    std::string_view id() const override { return "spinnaker"; }
    std::string_view title() const override { return "SpiNNaker provenance"; }

    bool recognisesDatabase(const DatabaseOutline& outline) const override {
        return isProvenance(outline);
    }
    Trace readDatabase(Database database, const Input& input, const Job& job) const override {
        DatabaseImage image = copyAndClose(std::move(database));
        return buildTimeline(input.path,
                             readProvenance(fullPath(input.path), std::move(image), job), job);
    }
    std::string adviceOnCompanion(const std::string& fileName) const override {
        return isLike("ds%.sqlite3", fileName) || isLike("input_output_database%", fileName)
                   ? "Open the report folder or its global_provenance.sqlite3"
                   : "";
    }
    Trace combine(std::vector<Trace> traces, const Job& /*job*/) const override {
        return joinDatabases(std::move(traces));
    }

    std::vector<std::uint32_t> runOfSources(const Trace& trace) const override {
        return scriptOfSources(trace.sources);
    }
    Diagnosis diagnose(const TracePtr& run, TimeRange range, const Job& job) const override {
        return diagnoseScript(run, range, job);
    }

    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& scope) const override {
        return scriptPanels(trace, scope);
    }

    std::vector<SqlTable> tables(const TracePtr& trace) const override { return sqlTables(trace); }

    std::vector<ExampleQuery> exampleQueries() const override {
        return {{"Time by kind of work",
                 "select category as work, count(*) as timers, sum(dur) / 1e9 as seconds\n"
                 "from slice where depth = 1 group by work order by seconds desc"},
                {"Skipped algorithms, and why",
                 "select name, json_extract(args, '$.skip_reason') as reason, count(*) as times\n"
                 "from slice where state = 'skipped' group by name, reason order by times desc"},
                {"Chips that dropped spikes",
                 "select source, phase, x, y, total from spinnaker_counter\n"
                 "where name = 'Dropped_Multicast_Packets' and total > 0 order by total desc"},
                {"Cores with late spikes",
                 "select source, x, y, p, latest from spinnaker_counter\n"
                 "where name = 'Number_of_late_spikes' and latest > 0 order by latest desc"}};
    }

    std::shared_ptr<const Explainer> explainer(const TracePtr& trace,
                                               const Job& job) const override {
        return makeExplainer(trace, job);
    }
    std::shared_ptr<const FormatData> restoreData(std::string_view bytes,
                                                  const Job& job) const override {
        return Provenance::restore(bytes, job);
    }
    std::optional<Demo> demo() const override {
        return Demo{"SpiNNaker script on one board (simulated)",
                    "Set mode = Debug in ~/.spynnaker.cfg, run the script and open its folder in "
                    "reports/",
                    writeDemo};
    }
};

} // namespace
} // namespace spinnaker

const Format& spinnakerFormat() {
    static const spinnaker::ProvenanceFormat format;
    return format;
}

} // namespace stallview
