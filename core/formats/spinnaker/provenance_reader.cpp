#include "core/base/text.h"
#include "core/formats/spinnaker/database/masking.h"
#include "core/formats/spinnaker/database/table_scan.h"
#include "core/formats/spinnaker/placement.h"
#include "core/formats/spinnaker/provenance.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <unordered_map>

namespace stallview::spinnaker {
namespace {

using RowVisitor = std::function<void(const ScannedRow&)>;

bool hasFlatTables(const DatabaseOutline& outline) {
    return outline.hasAll({"source", "description", "provenance"});
}

Generation generationOf(const DatabaseOutline& outline, const Schema& schema) {
    if (hasFlatTables(outline))
        return Generation::Flat;
    if (schema.table("core_mapping") || schema.hasColumn("core_provenance", "p") ||
        schema.hasColumn("timer_provenance", "the_value"))
        return Generation::Tables;
    if (schema.table("run_reset_mapping") || schema.hasColumn("power_provenance", "run"))
        return Generation::SplitResets;
    return Generation::Split;
}

bool hasGlobalTables(const DatabaseOutline& outline) {
    return outline.hasAny({"category_timer_provenance", "timer_provenance", "p_log_provenance",
                           "version_provenance"});
}

bool hasDataTables(const DatabaseOutline& outline) {
    return outline.hasAny({"core_provenance", "router_provenance", "monitor_provenance",
                           "power_provenance", "gatherer_provenance", "connector_provenance"});
}

void storeReading(CounterSet& counters, Diagnostics& diagnostics, const std::optional<Place>& place,
                  std::string_view name, const ScannedRow& row, std::size_t column) {
    if (!place)
        diagnostics.warn(
            {"impossible_place", "Skipped a counter of an unknown core or an impossible chip"},
            validUtf8(name));
    else if (const std::optional<std::int64_t> whole = row.integer(column))
        counters.add(name, *place, *whole);
    else
        counters.add(name, *place, row.value(column));
}

/// A row of the flat generation's `source` table.
struct FlatSource {
    std::string name;
    std::optional<Place> chip;
    std::optional<Place> core;
};

class ProvenanceReader {
public:
    ProvenanceReader(Provenance& file, const Job& job)
        : m_file(file), m_database(file.image.open(job)) {}

    void read() {
        m_file.schema = Schema::of(m_database);
        const DatabaseOutline outline = DatabaseOutline::of(m_database);
        m_file.generation = generationOf(outline, m_file.schema);
        const bool isSingleFile = m_file.generation <= Generation::Tables;
        m_file.isGlobal = isSingleFile || hasGlobalTables(outline);
        m_file.isData = isSingleFile || hasDataTables(outline);
        if (m_file.generation == Generation::Flat) {
            readFlat();
        } else {
            if (m_file.isGlobal)
                readGlobalTables();
            if (m_file.isData)
                readDataTables();
        }
        const auto byPlace = [](const auto& a, const auto& b) { return a.first < b.first; };
        if (!std::is_sorted(m_file.coreNames.begin(), m_file.coreNames.end(), byPlace))
            std::stable_sort(m_file.coreNames.begin(), m_file.coreNames.end(), byPlace);
    }

private:
    /// A table that cannot be read empties `part`, if it has one.
    void scan(std::optional<Part> part, std::string_view table,
              std::initializer_list<std::string_view> columns, const RowVisitor& visit) {
        const std::optional<std::string> reason =
            scanTable(m_database, m_file.schema, table, {columns.begin(), columns.size()}, visit);
        if (reason && part)
            m_file.missing.emplace(*part, *reason);
    }

    /// `kinds` has a letter for each column: 't' for text, 'v' for whatever is stored.
    void copyRows(Part part, std::string_view table,
                  std::initializer_list<std::string_view> columns, std::string_view kinds) {
        std::vector<std::vector<Value>>& rows = m_file.rows[part];
        scan(part, table, columns, [&](const ScannedRow& row) {
            std::vector<Value>& cells = rows.emplace_back();
            for (std::size_t i = 0; i < kinds.size(); ++i)
                cells.push_back(kinds[i] == 't' ? Value(row.text(i)) : row.value(i));
        });
    }

    std::optional<Nanos> durationOf(std::optional<double> count, Nanos unit,
                                    std::string_view what) {
        const double nanos = count.value_or(-1) * static_cast<double>(unit);
        if (nanos < 0 || nanos > static_cast<double>(kLongestScript - m_durationSum)) {
            m_file.diagnostics.warn(
                {"bad_duration", "Ignored a time that is negative, too long or not a number"},
                what);
            return {};
        }
        const Nanos duration = std::llround(nanos);
        m_durationSum += duration;
        return duration;
    }

    void readGlobalTables() {
        copyRows(Part::Versions, "version_provenance", {"description", "the_value"}, "tt");
        if (m_file.schema.hasColumn("timer_provenance", "category")) {
            m_file.missing.emplace(Part::Stages, "its generation does not time whole stages");
        } else {
            readStages();
        }
        readTimers();

        m_file.levelNames = {
            {10, "DEBUG"}, {20, "INFO"}, {30, "WARNING"}, {40, "ERROR"}, {50, "CRITICAL"}};
        scan({}, "log_level_names", {"level", "name"}, [&](const ScannedRow& row) {
            if (const std::optional<std::int64_t> level = row.integer(0))
                m_file.levelNames[*level] = row.text(1);
        });
        scan(Part::Log, "p_log_provenance", {"timestamp", "level", "message"},
             [&](const ScannedRow& row) {
                 m_file.log.push_back({row.text(0), row.integer(1).value_or(0), row.text(2)});
             });
    }

    /// The column with a table's durations, and its unit.
    std::pair<std::string_view, Nanos> durationColumn(std::string_view table) const {
        if (m_file.schema.hasColumn(table, "the_value"))
            return {"the_value", kMicrosecond};
        return {"time_taken", kMillisecond};
    }

    void readStages() {
        std::map<std::int64_t, std::int64_t> resets;
        scan({}, "run_reset_mapping", {"n_run", "n_reset"}, [&](const ScannedRow& row) {
            resets[row.integer(0).value_or(0)] = row.integer(1).value_or(0);
        });
        const auto time = durationColumn("category_timer_provenance");
        scan(Part::Stages, "category_timer_provenance",
             {"category_id", "category", time.first, "?machine_on", "?n_run", "?n_loop"},
             [&](const ScannedRow& row) {
                 const std::int64_t id = row.integer(0).value_or(0);
                 Stage stage{.id = id,
                             .category = row.text(1),
                             .machineOn = row.integer(3).value_or(0) != 0,
                             .run = row.integer(4),
                             .loop = row.integer(5)};
                 if (!row.isNull(2))
                     stage.recorded =
                         durationOf(row.number(2), time.second, fmt::format("category {}", id));
                 if (m_file.generation == Generation::SplitResets) {
                     // The stages after the last run name a run that never began.
                     const auto next = resets.upper_bound(stage.run.value_or(0));
                     stage.reset = next == resets.begin() ? 0 : std::prev(next)->second;
                 }
                 m_stageById[id] = m_file.stages.size();
                 m_file.stages.push_back(std::move(stage));
             });
    }

    void readTimers() {
        const auto time = durationColumn("timer_provenance");
        scan(Part::Timers, "timer_provenance",
             {"?timer_id", "algorithm", time.first, "?work", "?skip_reason", "?category_id",
              "?category"},
             [&](const ScannedRow& row) {
                 Timer timer{.id = row.integer(0).value_or(0),
                             .algorithm = row.text(1),
                             .work = row.text(3)};
                 if (!row.isNull(4))
                     timer.reason = row.text(4);
                 const auto stage = m_stageById.find(row.integer(5).value_or(-1));
                 if (stage == m_stageById.end() && row.isNull(6))
                     m_file.diagnostics.warn(
                         {"unknown_category", "A timer's category is not in the database"},
                         timer.algorithm);
                 timer.stage = stage != m_stageById.end()
                                   ? stage->second
                                   : impliedStage(row.isNull(6) ? "Unknown stage" : row.text(6));
                 addTimer(std::move(timer), row.number(2), time.second);
             });
    }

    std::size_t impliedStage(const std::string& category) {
        std::vector<Stage>& stages = m_file.stages;
        if (stages.empty() || stages.back().id || stages.back().category != category)
            stages.push_back({.category = category});
        return stages.size() - 1;
    }

    void addTimer(Timer timer, std::optional<double> count, Nanos unit) {
        const std::optional<Nanos> duration = durationOf(count, unit, timer.algorithm);
        if (!duration)
            return;
        if (unit == kMicrosecond && m_file.timers.empty())
            m_file.diagnostics.note({"seconds_lost",
                                     "These tools dropped the whole seconds of every timer, so a "
                                     "length above 1 s is wrong; only the order is certain"});
        timer.duration = *duration;
        m_file.stages[timer.stage].timers.push_back(m_file.timers.size());
        m_file.timers.push_back(std::move(timer));
    }

    void addReading(Scope scope, const std::optional<Place>& place, std::string_view name,
                    const ScannedRow& row, std::size_t column) {
        storeReading(m_file.counters(scope), m_file.diagnostics, place, name, row, column);
    }

    /// The one table that grows to millions of rows, so each thread takes a stretch of it. The
    /// columns end with the description and the value.
    template <class FindPlace>
    void readCoreCounters(std::initializer_list<std::string_view> columns,
                          const FindPlace& placeIn) {
        constexpr std::string_view kTable = "core_provenance";
        struct Piece {
            CounterSet counters{Scope::Core};
            Diagnostics diagnostics;
            std::optional<std::string> failure;
        };
        const Job& job = m_database.job();
        const std::vector<std::string> stretches =
            stretchesOf(m_database, m_file.schema, kTable, job.threadCount());
        const std::size_t value = columns.size() - 1;
        std::vector<Piece> pieces(stretches.size());
        parallelFor(job, pieces.size(), [&](std::size_t index) {
            Database database = m_file.image.open(job);
            Piece piece; // on this thread's stack, away from the others' cache lines
            const auto visit = [&](const ScannedRow& row) {
                storeReading(piece.counters, piece.diagnostics, placeIn(row), row.bytes(value - 1),
                             row, value);
            };
            piece.failure = scanTable(database, m_file.schema, kTable,
                                      {columns.begin(), columns.size()}, visit, stretches[index]);
            pieces[index] = std::move(piece);
        });
        for (Piece& piece : pieces) {
            if (&piece == &pieces.front())
                m_file.counters(Scope::Core) = std::move(piece.counters);
            else
                m_file.counters(Scope::Core).append(piece.counters);
            m_file.diagnostics.add(piece.diagnostics);
            if (piece.failure)
                m_file.missing.emplace(Part::Cores, *piece.failure);
        }
    }

    void nameCore(std::optional<Place> core, std::string_view name) {
        if (core && !name.empty())
            m_file.coreNames.emplace_back(*core, m_file.coreNameTexts.intern(name));
    }

    void readDataTables() {
        for (const Scope scope : {Scope::Router, Scope::Monitor})
            scan(partOf(scope), scopeName(scope) + "_provenance",
                 {"x", "y", "description", "the_value"}, [&](const ScannedRow& row) {
                     addReading(scope, Place::at(row.integer(0), row.integer(1)), row.bytes(2), row,
                                3);
                 });
        if (m_file.schema.hasColumn("core_provenance", "p"))
            readCoresByPlace();
        else
            readCoresById();

        copyRows(Part::Power, "power_provenance", {"?run", "description", "the_value"}, "vtv");
        copyRows(Part::Connectors, "connector_provenance",
                 {"pre_population", "post_population", "the_type", "description", "the_value"},
                 "ttttv");
        copyRows(Part::Gatherers, "gatherer_provenance",
                 {"x", "y", "address", "bytes", "run", "description", "the_value"}, "vvvvvtv");
        copyRows(Part::Boards, "boards_provenance", {"ip_addres", "ethernet_x", "ethernet_y"},
                 "tvv");
        copyRows(Part::Reports, "reports", {"message"}, "t");
        copyRows(Part::Other, "other_provenance", {"category", "description", "the_value"}, "ttv");
    }

    static std::optional<Place> coreIn(const ScannedRow& row) {
        return Place::at(row.integer(0), row.integer(1), row.integer(2));
    }

    void readCoresByPlace() {
        scan({}, "core_mapping", {"x", "y", "p", "core_name"},
             [&](const ScannedRow& row) { nameCore(coreIn(row), row.bytes(3)); });
        readCoreCounters({"x", "y", "p", "description", "the_value"}, coreIn);
    }

    void readCoresById() {
        using Core = std::pair<std::int64_t, Place>;
        std::vector<Core> cores;
        scan(Part::Cores, "core", {"x", "y", "processor", "core_id", "?core_name"},
             [&](const ScannedRow& row) {
                 const std::optional<Place> core = coreIn(row);
                 if (core)
                     cores.emplace_back(row.integer(3).value_or(0), *core);
                 nameCore(core, row.bytes(4));
             });
        if (m_file.missing.contains(Part::Cores))
            return;
        if (!std::is_sorted(cores.begin(), cores.end()))
            std::sort(cores.begin(), cores.end());

        const auto placeIn = [&](const ScannedRow& row) -> std::optional<Place> {
            const std::int64_t id = row.integer(0).value_or(-1);
            // Ids count up from 1 unless rows were deleted.
            if (id > 0 && id <= std::ssize(cores) && cores[id - 1].first == id)
                return cores[id - 1].second;
            const auto found = std::lower_bound(cores.begin(), cores.end(), Core{id, {}});
            if (found == cores.end() || found->first != id)
                return {};
            return found->second;
        };
        readCoreCounters({"core_id", "description", "the_value"}, placeIn);
    }

    void readFlat() {
        for (const Part part : {Part::Stages, Part::Log, Part::Monitors, Part::Gatherers,
                                Part::Boards, Part::Reports})
            m_file.missing.emplace(part, "its generation does not record this");

        std::unordered_map<std::int64_t, FlatSource> sources;
        scan({}, "source", {"x", "y", "p", "source_id", "source_name"}, [&](const ScannedRow& row) {
            FlatSource source{row.text(4), Place::at(row.integer(0), row.integer(1)), coreIn(row)};
            if (source.core && source.name.starts_with("vertex_")) {
                const std::string prefix =
                    fmt::format("vertex_{}_{}_{}_", source.core->x, source.core->y, source.core->p);
                nameCore(source.core,
                         source.name.substr(source.name.starts_with(prefix) ? prefix.size() : 0));
            }
            sources[row.integer(3).value_or(0)] = std::move(source);
        });
        std::unordered_map<std::int64_t, std::string> names;
        scan({}, "description", {"description_id", "description_name"},
             [&](const ScannedRow& row) { names[row.integer(0).value_or(0)] = row.text(1); });

        scan(Part::Timers, "provenance",
             {"the_value", "provenance_id", "source_id", "description_id"},
             [&](const ScannedRow& row) {
                 const auto source = sources.find(row.integer(2).value_or(-1));
                 const auto name = names.find(row.integer(3).value_or(-1));
                 if (source == sources.end() || name == names.end())
                     m_file.diagnostics.warn(
                         {"unknown_source", "Skipped a value of unknown source or description"},
                         "provenance_id " + row.text(1));
                 else
                     addFlatRow(source->second, name->second, row);
             });
    }

    /// The tools took coordinates from the first digits of any name, so only those of vertices
    /// and routers mean anything.
    void addFlatRow(const FlatSource& source, const std::string& name, const ScannedRow& row) {
        constexpr std::string_view kStagePrefix = "pacman/";
        constexpr std::string_view kTimerPrefix = "run_time_of_";
        constexpr std::string_view kConnectorPrefix = "connector_";
        const std::string& from = source.name;
        if (from.starts_with("vertex_") && source.core) {
            addReading(Scope::Core, source.core, name, row, 0);
        } else if (from.starts_with("router_provenance/")) {
            addReading(Scope::Router, source.chip, name, row, 0);
        } else if (from.starts_with(kStagePrefix) && name.starts_with(kTimerPrefix)) {
            addTimer({.id = row.integer(1).value_or(0),
                      .stage = impliedStage(from.substr(kStagePrefix.size())),
                      .algorithm = name.substr(kTimerPrefix.size())},
                     row.number(0), kMicrosecond);
        } else if (from == "version_data") {
            m_file.rows[Part::Versions].push_back({name, row.text(0)});
        } else if (from == "power_provenance") {
            m_file.rows[Part::Power].push_back({Value(), name, row.value(0)});
        } else if (from.starts_with(kConnectorPrefix)) {
            // The two populations' names run together, and either may hold an underscore.
            const std::string rest = from.substr(kConnectorPrefix.size());
            const std::size_t typeStart = rest.rfind('_');
            m_file.rows[Part::Connectors].push_back({rest.substr(0, typeStart), Value(),
                                                     rest.substr(typeStart + 1), name,
                                                     row.value(0)});
        } else {
            m_file.rows[Part::Other].push_back({from, name, row.value(0)});
        }
    }

    Provenance& m_file;
    Database m_database;
    std::unordered_map<std::int64_t, std::size_t> m_stageById;
    Nanos m_durationSum = 0;
};

std::shared_ptr<Provenance> readTables(std::string path, DatabaseImage image, const Job& job) {
    auto file = std::make_shared<Provenance>();
    file->path = std::move(path);
    file->image = std::move(image);
    ProvenanceReader(*file, job).read();
    return file;
}

std::set<std::string> tablesWithSecrets(const Provenance& file, Database& database) {
    // This table has millions of rows, and reading it has shown already whether it has free text.
    const bool coresAreClean =
        !file.counters(Scope::Core).all().empty() && !file.counters(Scope::Core).mayHoldSecrets();
    std::set<std::string> tables;
    for (const Schema::Entry& entry : file.schema.entries)
        if (!(coresAreClean && entry.name == "core_provenance") && holdsSecrets(database, entry))
            tables.insert(entry.name);
    return tables;
}

} // namespace

bool isProvenance(const DatabaseOutline& outline) {
    return hasFlatTables(outline) || hasGlobalTables(outline) || hasDataTables(outline);
}

ProvenancePtr readProvenance(std::string path, DatabaseImage image, const Job& job) {
    const std::shared_ptr<Provenance> asStored = readTables(std::move(path), std::move(image), job);
    Database database = asStored->image.open(job);
    const std::set<std::string> tables = tablesWithSecrets(*asStored, database);
    std::shared_ptr<Provenance> file =
        tables.empty()
            ? asStored
            : readTables(asStored->path, DatabaseImage::rebuilt(database, asStored->schema, tables),
                         job);
    placeInTime(*file, job);
    return file;
}

} // namespace stallview::spinnaker
