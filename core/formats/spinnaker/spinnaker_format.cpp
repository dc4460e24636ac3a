#include "core/formats/spinnaker/spinnaker_format.h"

#include "core/base/text.h"
#include "core/formats/spinnaker/demo.h"
#include "core/formats/spinnaker/explainer.h"
#include "core/formats/spinnaker/file_snapshot.h"
#include "core/formats/spinnaker/panel_draft.h"
#include "core/formats/spinnaker/sql_tables.h"
#include "core/formats/spinnaker/timeline.h"
#include "core/io/whole_input.h"
#include "core/model/merge.h"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace stallview {
namespace spinnaker {
namespace {

/// Stands for a SQLite file of another kind. A report folder holds several, so such a file is an
/// error only when there is nothing else.
struct OtherDatabase final : FormatData {
    std::string explanation;

    [[nodiscard]] std::string save() const override { return {}; }
};

std::string explainOtherDatabase(const std::string& path, const Schema& schema) {
    constexpr std::size_t kMostNames = 40;
    std::vector<std::string> names;
    for (const Schema::Entry& entry : schema.entries)
        if (!entry.isView && names.size() <= kMostNames)
            names.push_back(names.size() == kMostNames ? "…" : elided(validUtf8(entry.name), 60));
    const std::string name = std::filesystem::path(path).filename().string();
    const bool isTheTools = isLike("ds%.sqlite3", name) || isLike("input_output_database%", name);
    return fmt::format(
        "this SQLite database is not SpiNNaker provenance or a Stallview export; {}{}",
        names.empty() ? "it has no tables"
                      : fmt::format("its tables are {}", fmt::join(names, ", ")),
        isTheTools ? ". Open the report folder or its global_provenance.sqlite3" : "");
}

class DatabaseReader final : public Reader {
public:
    explicit DatabaseReader(Input input) : m_input(std::move(input)) {}

    void read(ByteSource& source, const Job& job,
              const std::function<void()>& /*afterChunk*/) override {
        // Only SQLite's own locking gives a consistent view of a file that is being written.
        if (!m_input.isPlainFile)
            appendRest(m_bytes, source, job);
    }

    Trace finish(const Job& job) override {
        try {
            return load(job);
        } catch (const SqliteError& failure) {
            throw Error(explainFailure(failure));
        }
    }

private:
    Trace load(const Job& job) {
        Schema schema;
        DatabaseImage image;
        const auto take = [&](Database& database) {
            schema = Schema::of(database);
            if (isProvenance(schema))
                image = DatabaseImage::of(database, schema);
        };
        if (m_input.isPlainFile) {
            take(FileSnapshot(m_input.path, job).database());
        } else {
            const DatabaseImage received(std::move(m_bytes));
            Database database = received.open(job);
            take(database);
        }
        if (isProvenance(schema))
            return buildTimeline(m_input.path, readProvenance(fullPath(), std::move(image), job),
                                 job);

        Trace trace = buildTimeline(m_input.path, std::make_shared<Provenance>(), job);
        auto other = std::make_shared<OtherDatabase>();
        other->explanation = explainOtherDatabase(m_input.path, schema);
        trace.sources.front().data = std::move(other);
        return trace;
    }

    /// Files belong to one script by their folders, however the user spelt those.
    [[nodiscard]] std::string fullPath() const {
        std::error_code failure;
        const std::filesystem::path path = std::filesystem::absolute(m_input.path, failure);
        return failure || m_input.path == "-" ? m_input.path : path.lexically_normal().string();
    }

    Input m_input;
    std::string m_bytes;
};

/// Removes the files that are not provenance, and notes them. Throws Error if none is left.
void dropOtherDatabases(std::vector<Trace>& traces, Diagnostics& notes) {
    const auto otherOf = [](const Trace& trace) -> const OtherDatabase* {
        if (trace.sources.empty())
            return nullptr;
        return dynamic_cast<const OtherDatabase*>(trace.sources.front().data.get());
    };
    if (std::all_of(traces.begin(), traces.end(), otherOf))
        throw Error(fmt::format("{}: {}", traces.front().sources.front().path,
                                otherOf(traces.front())->explanation));
    std::erase_if(traces, [&](const Trace& trace) {
        if (otherOf(trace))
            notes.note("Left out a SQLite database that is not provenance",
                       trace.sources.front().path);
        return otherOf(trace) != nullptr;
    });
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
    dropOtherDatabases(traces, notes);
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
                notes.note("Left out a data file whose reset is also in a later run folder",
                           trace.sources.front().path);
            return isOld;
        });
        if (scripts.size() > 1 && traces.size() > 1)
            for (Trace& trace : traces)
                nameGroups(trace, script);
    }
    Trace joined = traces.size() == 1 ? std::move(traces.front()) : mergeTraces(std::move(traces));
    for (const Diagnostic& note : notes.all())
        joined.diagnostics.add(note);
    return joined;
}

class ProvenanceFormat final : public Format {
public:
    std::string_view id() const override { return "spinnaker"; }
    std::string_view title() const override { return "SpiNNaker provenance"; }

    bool recognises(std::string_view head) const override {
        using namespace std::string_view_literals;
        return head.starts_with("SQLite format 3\0"sv);
    }
    std::unique_ptr<Reader> open(const Input& input) const override {
        return std::make_unique<DatabaseReader>(input);
    }
    Trace combine(std::vector<Trace> traces, const Job& /*job*/) const override {
        return joinDatabases(std::move(traces));
    }

    std::vector<std::uint32_t> runOfSources(const Trace& trace) const override {
        return std::vector<std::uint32_t>(trace.sources.size());
    }

    std::vector<Panel> panels(const TracePtr& trace, const PanelScope& /*scope*/) const override {
        const auto panel = [&](const char* key, const char* name, void (*fill)(PanelDraft&),
                               bool inReport = true) {
            const auto compute = [trace, fill](const PanelSettings& settings, const Job& job) {
                PanelDraft draft(trace, settings, job);
                fill(draft);
                return std::move(draft).finish();
            };
            return Panel{key, name, compute, inReport};
        };
        return {panel("findings", "Findings", draftFindings),
                panel("time", "Time", draftTime),
                panel("runs", "Runs", draftRuns),
                panel("map", "Heat map", draftMap),
                panel("chip", "Chip", draftChip, false),
                panel("counters", "Counters", draftCounters),
                panel("values", "By chip", draftValues),
                panel("cores", "Cores", draftCores),
                panel("power", "Power and connectors", draftPower),
                panel("timers", "Timers", draftTimers),
                panel("log", "Log", draftLog),
                panel("versions", "Versions", draftVersions)};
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
