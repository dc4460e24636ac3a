#include "core/formats/spinnaker/record/recorder.h"

#include "core/formats/spinnaker/provenance.h"
#include "core/formats/spinnaker/record/record_schema.h"
#include "core/sqlite/untrusted_file.h"

#include <cerrno>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

namespace stallview::spinnaker {
namespace {

namespace fs = std::filesystem;

std::string localTimeNow() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    std::tm local{};
    localtime_r(&now.tv_sec, &local);
    return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:06}", local.tm_year + 1900,
                       local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec,
                       now.tv_nsec / kMicrosecond);
}

Value millisecondsOf(const Insert& insert) {
    const std::optional<Nanos> delta = insert.integer("delta");
    return delta ? Value(static_cast<double>(*delta) / kMillisecond) : Value();
}

/// Locks a report folder, and removes the files and folders made in it unless they are kept.
class FolderChange {
public:
    explicit FolderChange(const fs::path& folder) {
        makeFolders(folder);
        m_lock = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (m_lock < 0)
            throw Error(
                fmt::format("cannot record in {}: {}", folder.string(), std::strerror(errno)));
        // Where the file system has no such locks, SQLite's own still keep each file whole.
        while (flock(m_lock, LOCK_EX) != 0 && errno == EINTR) {
        }
    }
    FolderChange(const FolderChange&) = delete;
    FolderChange& operator=(const FolderChange&) = delete;
    ~FolderChange() {
        std::error_code ignored;
        for (auto path = m_made.rbegin(); path != m_made.rend(); ++path)
            fs::remove(*path, ignored);
        ::close(m_lock);
    }

    void willWrite(const fs::path& file) {
        makeFolders(file.parent_path());
        if (isAbsent(file))
            m_made.push_back(file);
    }
    void keep() noexcept { m_made.clear(); }

private:
    static bool isAbsent(const fs::path& path) {
        std::error_code ignored;
        return fs::symlink_status(path, ignored).type() == fs::file_type::not_found;
    }

    void makeFolders(const fs::path& folder) {
        if (folder.empty() || !isAbsent(folder))
            return;
        makeFolders(folder.parent_path());
        std::error_code failure;
        if (fs::create_directory(folder, failure))
            m_made.push_back(folder);
        if (failure)
            throw Error(fmt::format("cannot create {}: {}", folder.string(), failure.message()));
    }

    int m_lock = -1;
    std::vector<fs::path> m_made;
};

/// One database in a transaction, which is undone unless it is committed.
class Transaction {
public:
    /// An existing database must have `newestColumn` in `newestTable`.
    Transaction(const fs::path& path, const std::string& schemaSql, std::string_view newestTable,
                std::string_view newestColumn)
        : m_path(path.string()), m_database(guarded([&] {
              return Database(fileUri(m_path),
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI);
          })) {
        sqlite3_db_config(m_database.handle(), SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
        sqlite3_db_config(m_database.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
        sqlite3_db_config(m_database.handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
        sqlite3_busy_timeout(m_database.handle(), 5'000);
        // Exclusive, so that no reader can fail this commit after another file's has succeeded.
        const Schema schema = guarded([&] {
            m_database.execute("begin exclusive");
            return Schema::of(m_database);
        });
        if (schema.entries.empty())
            guarded([&] { m_database.execute(schemaSql); });
        else if (!schema.hasColumn(newestTable, newestColumn))
            throw Error(m_path + " is not provenance of the newest generation; record into "
                                 "another folder");
    }

    /// The first cell of the result, if that is a number.
    std::optional<std::int64_t> run(std::string_view sql,
                                    std::initializer_list<Value> values = {}) {
        return guarded([&]() -> std::optional<std::int64_t> {
            auto found = m_statements.find(sql);
            if (found == m_statements.end())
                found = m_statements.emplace(sql, m_database.prepare(sql)).first;
            Statement& statement = found->second;
            int parameter = 0;
            for (const Value& value : values)
                statement.bind(++parameter, value);
            std::optional<std::int64_t> result;
            if (statement.step() && !statement.isNull(0))
                result = statement.integer(0);
            statement.reset();
            return result;
        });
    }

private:
    template <class Action>
    std::invoke_result_t<Action> guarded(const Action& action) const {
        try {
            return action();
        } catch (const SqliteError& failure) {
            throw Error(fmt::format("{}: {}", m_path, explainFailure(failure)));
        }
    }

    std::string m_path;
    Database m_database;
    std::map<std::string_view, Statement> m_statements; // keys are literals
};

class Recorder {
public:
    explicit Recorder(const fs::path& folder)
        : m_folder(folder), m_change(folder),
          m_global(prepared(folder / "global_provenance.sqlite3"), globalSchemaSql(),
                   "run_reset_mapping", "n_reset") {
        m_run =
            m_global.run("select n_run from category_timer_provenance order by category_id desc")
                .value_or(1);
        m_reset =
            m_global.run("select n_reset from run_reset_mapping order by n_run desc").value_or(0);
    }

    void add(const Insert& insert) {
        if (insert.kind <= Insert::Kind::Log)
            addGlobal(insert);
        else
            addData(insert, dataOf(insert.integer("n_reset").value_or(m_reset)));
    }

    std::int64_t commit() {
        if (m_data.empty() && runFolders().empty())
            dataOf(m_reset);
        for (auto& entry : m_data)
            entry.second.run("commit");
        m_global.run("commit");
        m_change.keep();
        return m_lastCategory;
    }

private:
    fs::path prepared(const fs::path& file) {
        m_change.willWrite(file);
        return file;
    }

    [[nodiscard]] std::map<std::int64_t, fs::path, std::greater<>> runFolders() const {
        std::map<std::int64_t, fs::path, std::greater<>> folders;
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(m_folder, ignored))
            if (const auto number = numberAfter("run_", entry.path().filename().string()))
                folders[*number] = entry.path();
        return folders;
    }

    /// The reset's file in the latest run folder that has one, or else a new one in the latest.
    [[nodiscard]] fs::path dataPath(std::int64_t reset) const {
        const std::string name = reset == 0 ? "data.sqlite3" : fmt::format("data{}.sqlite3", reset);
        const auto folders = runFolders();
        std::error_code ignored;
        for (const auto& folder : folders)
            if (fs::exists(folder.second / name, ignored))
                return folder.second / name;
        return (folders.empty() ? m_folder / "run_1" : folders.begin()->second) / name;
    }

    Transaction& dataOf(std::int64_t reset) {
        if (const auto found = m_data.find(reset); found != m_data.end())
            return found->second;
        return m_data
            .try_emplace(reset, prepared(dataPath(reset)), dataSchemaSql(), "power_provenance",
                         "run")
            .first->second;
    }

    /// By id, by text (the latest such) or, for NULL, the latest of all.
    std::int64_t categoryId(const Value& wanted) {
        const auto* name = std::get_if<std::string>(&wanted);
        const auto* number = std::get_if<std::int64_t>(&wanted);
        const std::optional<std::int64_t> id =
            name ? m_global.run("select category_id from category_timer_provenance "
                                "where category = ? order by 1 desc",
                                {wanted})
            : number
                ? m_global.run(
                      "select category_id from category_timer_provenance where category_id = ?",
                      {wanted})
                : m_global.run("select max(category_id) from category_timer_provenance");
        if (!id)
            throw Error(fmt::format("no category {}has been inserted",
                                    name     ? *name + " "
                                    : number ? fmt::format("with id {} ", *number)
                                             : ""));
        return *id;
    }

    void addCategory(const Insert& in) {
        m_run = in.integer("n_run").value_or(m_run);
        const std::optional<std::int64_t> known =
            m_global.run("select n_reset from run_reset_mapping where n_run = ?", {m_run});
        m_reset = in.integer("n_reset").value_or(known.value_or(m_reset));
        if (known && *known != m_reset)
            throw Error(
                fmt::format("run {} is in reset {}; a new reset needs a new n_run", m_run, *known));
        m_global.run("insert or ignore into run_reset_mapping values (?, ?)", {m_run, m_reset});
        m_lastCategory =
            m_global
                .run("insert into category_timer_provenance(category, time_taken, machine_on, "
                     "n_run, n_loop) values (?, ?, ?, ?, ?) returning category_id",
                     {in["category"], millisecondsOf(in), in.integer("machine_on").value_or(0),
                      m_run, in["n_loop"]})
                .value_or(0);
    }

    void addGlobal(const Insert& in) {
        switch (in.kind) {
        case Insert::Kind::Version:
            m_global.run("insert into version_provenance(description, the_value) values (?, ?)",
                         {in["description"], in["the_value"]});
            break;
        case Insert::Kind::Category:
            addCategory(in);
            break;
        case Insert::Kind::CategoryTiming:
            m_global.run(
                "update category_timer_provenance set time_taken = ? where category_id = ?",
                {millisecondsOf(in), categoryId(in["category_id"])});
            break;
        case Insert::Kind::Timing:
            m_global.run("insert into timer_provenance(category_id, algorithm, work, time_taken, "
                         "skip_reason) values (?, ?, ?, ?, ?)",
                         {categoryId(in["category"]), in["algorithm"], in["work"],
                          millisecondsOf(in), in["skip_reason"]});
            break;
        default:
            m_global.run("insert into p_log_provenance(timestamp, level, message) values (?, ?, ?)",
                         {in.fields.contains("timestamp") ? in["timestamp"] : localTimeNow(),
                          in["level"], in["message"]});
        }
    }

    static void addCore(const Insert& in, Transaction& data) {
        std::optional<std::int64_t> core =
            data.run("select core_id from core where x = ? and y = ? and processor = ?",
                     {in["x"], in["y"], in["p"]});
        if (!core)
            core = data.run("insert into core(x, y, processor) values (?, ?, ?) returning core_id",
                            {in["x"], in["y"], in["p"]});
        if (in.fields.contains("core_name"))
            data.run("update core set core_name = ? where core_id = ?",
                     {in["core_name"], valueOrNull(core)});
        data.run("insert into core_provenance(core_id, description, the_value) values (?, ?, ?)",
                 {valueOrNull(core), in["description"], in["the_value"]});
    }

    void addData(const Insert& in, Transaction& data) const {
        const Value description = in["description"];
        const Value value = in["the_value"];
        switch (in.kind) {
        case Insert::Kind::Power:
            data.run("insert into power_provenance(run, description, the_value) values (?, ?, ?)",
                     {in.integer("run").value_or(m_run), description, value});
            break;
        case Insert::Kind::Gatherer:
            data.run(
                "insert into gatherer_provenance(x, y, address, bytes, run, description, "
                "the_value) values (?, ?, ?, ?, ?, ?, ?)",
                {in["x"], in["y"], in["address"], in["bytes_read"], in["run"], description, value});
            break;
        case Insert::Kind::Monitor:
            data.run("insert into monitor_provenance(x, y, description, the_value) "
                     "values (?, ?, ?, ?)",
                     {in["x"], in["y"], description, value});
            break;
        case Insert::Kind::Router:
            data.run("insert into router_provenance(x, y, description, the_value, expected) "
                     "values (?, ?, ?, ?, ?)",
                     {in["x"], in["y"], description, value, in.integer("expected").value_or(1)});
            break;
        case Insert::Kind::Core:
            addCore(in, data);
            break;
        case Insert::Kind::Report:
            data.run("insert into reports(message) values (?)", {in["message"]});
            break;
        case Insert::Kind::Connector:
            data.run(
                "insert into connector_provenance(pre_population, post_population, the_type, "
                "description, the_value) values (?, ?, ?, ?, ?)",
                {in["pre_population"], in["post_population"], in["the_type"], description, value});
            break;
        default:
            data.run("insert into boards_provenance(ip_addres, ethernet_x, ethernet_y) "
                     "values (?, ?, ?)",
                     {in["address"], in["x"], in["y"]});
        }
    }

    fs::path m_folder;
    FolderChange m_change; // outlives the transactions, whose files it may remove
    Transaction m_global;
    std::map<std::int64_t, Transaction> m_data; // by reset
    std::int64_t m_run = 1;
    std::int64_t m_reset = 0;
    std::int64_t m_lastCategory = 0;
};

} // namespace

std::int64_t record(const std::string& folder, std::span<const Insert> inserts) {
    Recorder recorder(folder);
    for (const Insert& insert : inserts) {
        try {
            recorder.add(insert);
        } catch (const Error& failure) {
            if (insert.line == 0)
                throw;
            throw Error(fmt::format("line {}: {}", insert.line, failure.what()));
        }
    }
    return recorder.commit();
}

std::vector<Insert> timerEnd(std::int64_t category, const std::string& algorithm,
                             const std::string& work, Nanos duration,
                             const std::optional<std::string>& failure) {
    const Nanos seconds = duration / kSecond;
    const std::string length =
        fmt::format("{}:{:02}:{:02}.{:06}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                    duration % kSecond / kMicrosecond);
    return {
        {Insert::Kind::Timing,
         {{"category", category == 0 ? Value() : Value(category)},
          {"algorithm", algorithm},
          {"work", work},
          {"delta", duration},
          {"skip_reason", failure ? Value(*failure) : Value()}}},
        {Insert::Kind::Log,
         {{"level", std::int64_t{20}},
          {"message", failure ? fmt::format("{} failed after {} as {}", algorithm, length, *failure)
                              : fmt::format("{} took {} ", algorithm, length)}}}};
}

} // namespace stallview::spinnaker
