#include "core/formats/spinnaker/record/record_schema.h"

#include <fmt/format.h>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace stallview::spinnaker {
namespace {

/// A table with a row id that counts up. A column that ends in "?" may be NULL.
std::string numberedTable(std::string_view name, std::string_view id,
                          std::initializer_list<std::string_view> columns) {
    std::string sql = fmt::format("CREATE TABLE {}({} INTEGER PRIMARY KEY AUTOINCREMENT", name, id);
    for (const std::string_view column : columns)
        sql += column.ends_with('?') ? fmt::format(", {}", column.substr(0, column.size() - 1))
                                     : fmt::format(", {} NOT NULL", column);
    return sql + ");\n";
}

/// SCOPE_stats_view for each place and description, and SCOPE_summary_view for each description.
std::string statisticsViews(std::string_view scope, std::string_view from, std::string_view place,
                            std::string_view extra = {}) {
    const auto view = [&](std::string_view kind, const std::string& keys) {
        return fmt::format("CREATE VIEW {0}_{1}_view AS SELECT {2}, min(the_value) AS min, "
                           "max(the_value) AS max, avg(the_value) AS avg, sum(the_value) AS total, "
                           "count(the_value) AS count{3} FROM {4} GROUP BY {2};\n",
                           scope, kind, keys, extra, from);
    };
    return view("stats", fmt::format("{}, description", place)) + view("summary", "description");
}

} // namespace

std::string globalSchemaSql() {
    return numberedTable("version_provenance", "version_id",
                         {"description TEXT", "the_value TEXT"}) +
           numberedTable("category_timer_provenance", "category_id",
                         {"category TEXT", "time_taken INTEGER?", "machine_on BOOL",
                          "n_run INTEGER", "n_loop INTEGER?"}) +
           numberedTable("timer_provenance", "timer_id",
                         {"category_id INTEGER", "algorithm TEXT", "work TEXT",
                          "time_taken INTEGER", "skip_reason TEXT?"}) +
           numberedTable("p_log_provenance", "log_id",
                         {"timestamp TIMESTAMP", "level INTEGER", "message TEXT"}) +
           R"(
CREATE TABLE run_reset_mapping(n_run INTEGER NOT NULL PRIMARY KEY, n_reset INTEGER NOT NULL);
CREATE TABLE log_level_names(level INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO log_level_names VALUES
    (10, 'DEBUG'), (20, 'INFO'), (30, 'WARNING'), (40, 'ERROR'), (50, 'CRITICAL');
CREATE VIEW category_timer_view AS
    SELECT category_id, category, time_taken, machine_on, n_reset, n_run, n_loop
    FROM category_timer_provenance JOIN run_reset_mapping USING (n_run);
CREATE VIEW full_timer_view AS
    SELECT timer_id, category, algorithm, work, machine_on, timer.time_taken AS time_taken,
           n_reset, n_run, n_loop, skip_reason
    FROM timer_provenance AS timer JOIN category_timer_view USING (category_id) ORDER BY timer_id;
CREATE VIEW timer_view AS
    SELECT category, algorithm, work, machine_on, time_taken, n_reset, n_run, n_loop
    FROM full_timer_view WHERE skip_reason IS NULL ORDER BY timer_id;
CREATE VIEW p_log_view AS
    SELECT timestamp, name, message
    FROM p_log_provenance LEFT JOIN log_level_names USING (level) ORDER BY log_id;
)";
}

std::string dataSchemaSql() {
    return numberedTable("core", "core_id",
                         {"x INTEGER", "y INTEGER", "processor INTEGER", "core_name TEXT?"}) +
           numberedTable("core_provenance", "cp_id",
                         {"core_id INTEGER", "description TEXT", "the_value INTEGER"}) +
           numberedTable("router_provenance", "chip_id",
                         {"x INTEGER", "y INTEGER", "description TEXT", "the_value INTEGER",
                          "expected INTEGER"}) +
           numberedTable("monitor_provenance", "monitor_id",
                         {"x INTEGER", "y INTEGER", "description TEXT", "the_value INTEGER"}) +
           numberedTable("gatherer_provenance", "gather_id",
                         {"x INTEGER", "y INTEGER", "address INTEGER", "bytes INTEGER",
                          "run INTEGER", "description TEXT", "the_value FLOAT"}) +
           numberedTable("power_provenance", "power_id",
                         {"run INTEGER", "description TEXT", "the_value FLOAT"}) +
           numberedTable("connector_provenance", "connector_id",
                         {"pre_population TEXT", "post_population TEXT", "the_type TEXT",
                          "description TEXT", "the_value INTEGER"}) +
           numberedTable("boards_provenance", "board_id",
                         {"ip_addres TEXT", "ethernet_x INTEGER", "ethernet_y INTEGER"}) +
           numberedTable("extraction", "extraction_id",
                         {"run_timestep INTEGER", "n_run INTEGER", "n_loop INTEGER?",
                          "extract_time INTEGER?"}) +
           R"(
CREATE TABLE reports(message TEXT NOT NULL);
CREATE TABLE setup(setup_id INTEGER PRIMARY KEY CHECK (setup_id = 0),
                   hardware_time_step_ms FLOAT NOT NULL, time_scale_factor INTEGER);
CREATE UNIQUE INDEX coreSanity ON core(x, y, processor);
CREATE VIEW core_provenance_view AS
    SELECT core_name, x, y, processor AS p, description, the_value
    FROM core_provenance JOIN core USING (core_id);
CREATE VIEW extraction_view AS
    SELECT extraction_id, run_timestep, hardware_time_step_ms * run_timestep AS run_time_ms,
           n_run, n_loop, datetime(extract_time / 1000, 'unixepoch') AS extraction_time
    FROM extraction, setup;
)" + statisticsViews("core", "core_provenance_view", "core_name, x, y, p") +
           statisticsViews("monitor", "monitor_provenance", "x, y") +
           statisticsViews("router", "router_provenance", "x, y", ", avg(expected) AS expected");
}

} // namespace stallview::spinnaker
