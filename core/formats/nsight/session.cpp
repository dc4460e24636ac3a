#include "core/formats/nsight/session.h"

#include "core/base/json_members.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace stallview::nsight {
namespace {

std::string lowIdOf(std::int64_t id) {
    return std::to_string(id & ((1 << kIdBits) - 1));
}

bool isUnshownTable(std::string_view table) {
    static constexpr std::string_view kPrefixes[] = {"SCHED_EVENTS",
                                                     "COMPOSITE_EVENTS",
                                                     "CUDA_GRAPH_EVENTS",
                                                     "OSRT_FILE_ACCESS_EVENTS",
                                                     "OPENMP_",
                                                     "UCP_",
                                                     "CUDA_UM_",
                                                     "CUPTI_ACTIVITY_KIND_OPENACC_",
                                                     "OPENGL_",
                                                     "VULKAN_",
                                                     "DX12_"};
    return std::any_of(std::begin(kPrefixes), std::end(kPrefixes),
                       [table](std::string_view prefix) { return table.starts_with(prefix); });
}

} // namespace

Session::Session(Database database, const Input& input)
    : tables(std::move(database)), events("nsight", input),
      strings(tables.texts("StringIds", "id", "value")) {
    readMetadata();
    readNames();
}

void Session::readMetadata() {
    constexpr std::int64_t kNewestSchema = 3;
    std::map<std::string, std::string> metadata;
    for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
        tables.scan(table, {"name", "value"}, {}, [&](const ScannedRow& row) {
            metadata.try_emplace(std::string(row.text("name")), validUtf8(row.text("value")));
        });
    }
    auto& meta = events.facts().meta;
    const std::string& schema = metadata["EXPORT_SCHEMA_VERSION"];
    const std::string& version = metadata["EXPORT_PRODUCT_VERSION"];
    meta.emplace_back("nsys_version", version.empty() ? "before 2022" : version);
    if (!schema.empty())
        meta.emplace_back("schema_version", schema);
    if (integerOf(schema.substr(0, schema.find('.'))) > kNewestSchema)
        events.diagnostics().warn({"newer_schema", "the export's schema is newer than this version "
                                                   "of Stallview, so events may be missing"},
                                  schema);
    timeShift = integerOf(metadata["EXPORT_CONFIG_TIME_SHIFT"]).value_or(0);
    if (metadata["EXPORT_PARAM_TIME_NORMALIZE"] != "true")
        tables.scan("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, {},
                    [&](const ScannedRow& row) { events.setTimeBase(row.integer("utcEpochNs")); });

    std::set<std::string> hosts;
    tables.scan("TARGET_INFO_SYSTEM_ENV", {}, {"name", "value"}, [&](const ScannedRow& row) {
        if (row.text("name") == "Hostname")
            hosts.insert(validUtf8(row.text("value")));
    });
    if (hosts.size() == 1)
        meta.emplace_back("host", *hosts.begin());
}

void Session::readNames() {
    tables.scan("TARGET_INFO_GPU", {}, {"id", "deviceId", "name"}, [&](const ScannedRow& row) {
        m_gpuModels.add(row.find("id").value_or(row.integer("deviceId")), row.text("name"));
    });
    tables.scan("PROCESSES", {}, {"globalPid", "name"}, [&](const ScannedRow& row) {
        // A process can put its arguments in its name.
        const std::string_view path = row.text("name").substr(0, row.text("name").find(' '));
        m_programs.add(processOf(row.integer("globalPid")),
                       path.substr(path.find_last_of("/\\") + 1));
    });
    tables.scan("ThreadNames", {}, {"globalTid", "nameId"}, [&](const ScannedRow& row) {
        nameThread(row.integer("globalTid"), strings[row.find("nameId")]);
    });
    tables.scan("MPI_RANKS", {"globalTid", "rank"}, {}, [&](const ScannedRow& row) {
        m_ranks[processOf(row.integer("globalTid"))] = row.integer("rank");
    });
    tables.scan("MPI_COMMUNICATORS", {}, {"size"}, [&](const ScannedRow& row) {
        m_worldSize = std::max(m_worldSize, row.integer("size"));
    });
}

void Session::nameThread(std::int64_t globalTid, std::string_view name) {
    m_threadNames[globalTid] = validUtf8(name);
    // Old exports have no table of ranks, but give each rank's thread this name.
    constexpr std::string_view kRankPrefix = "MPI Rank ";
    if (const std::optional<std::int64_t> rank = name.starts_with(kRankPrefix)
                                                     ? integerOf(name.substr(kRankPrefix.size()))
                                                     : std::nullopt)
        m_ranks.try_emplace(processOf(globalTid), *rank);
}

TrackKey Session::threadOfCall(const ScannedRow& row) {
    const std::int64_t thread = row.integer("globalTid");
    m_uses[thread].addCall();
    return laneOf(thread);
}

TrackKey Session::threadOfRange(const ScannedRow& row) {
    const std::int64_t thread = row.integer("globalTid");
    m_uses[thread].addRange(row.integer("start"), row.integer("end"));
    return laneOf(thread);
}

TrackKey Session::threadOfSystemCall(const ScannedRow& row) {
    const std::int64_t thread = row.integer("globalTid");
    m_uses[thread].addSystemCall(row.integer("start"), row.integer("end"),
                                 strings[row.find("nameId")].ends_with("sleep"));
    return laneOf(thread);
}

TrackKey Session::laneOf(std::int64_t globalTid) {
    return {TrackKey::Kind::Thread, process(globalTid), lowIdOf(globalTid)};
}

const std::string& Session::process(std::int64_t globalId) {
    const std::int64_t key = processOf(globalId);
    const auto [entry, isNew] = m_pids.try_emplace(key);
    if (!isNew)
        return entry->second;
    // Processes of two machines can have one pid.
    const bool isTaken = events.facts().processes.contains(lowIdOf(key));
    entry->second = isTaken ? fmt::format("{}:{}", key >> kIdBits, lowIdOf(key)) : lowIdOf(key);
    // A launcher, or a compiler that the job starts, has only calls of the operating system.
    events.facts().processes[entry->second] = {.name = validUtf8(m_programs[key]), .sortIndex = 3};
    return entry->second;
}

std::string Session::gpu(std::int64_t globalPid, std::int64_t device) {
    const std::string_view model = m_gpuModels[device];
    return events.addGpu(device, model.empty() ? "NVIDIA" : model, process(globalPid));
}

void Session::describeLanes() {
    FileFacts& facts = events.facts();
    for (const auto& [globalTid, use] : m_uses) {
        Naming& naming = facts.threads[{process(globalTid), lowIdOf(globalTid)}];
        naming.name = m_threadNames[globalTid];
        if (naming.name.empty() && lowIdOf(globalTid) == "0")
            naming.name = "Unknown thread";
        if (use.isBackground(lowIdOf(globalTid) == lowIdOf(processOf(globalTid)))) {
            naming.role = LaneRole::Background;
            naming.sortIndex = 1;
        } else {
            facts.processes[process(globalTid)].sortIndex = 0;
        }
    }
    for (const auto& [key, rank] : m_ranks) {
        const std::string name = fmt::format("rank {}", rank);
        if (m_ranks.size() == 1)
            facts.node = name;
        else if (const auto pid = m_pids.find(key); pid != m_pids.end())
            facts.processes[pid->second].name = name;
    }
    if (m_ranks.size() == 1 && m_worldSize > 0)
        facts.meta.emplace_back("world_size", m_worldSize);
}

Trace Session::finish(const Job& job) {
    constexpr std::int64_t kErrorSeverity = 3;
    describeLanes();
    tables.scan("DIAGNOSTIC_EVENT", {}, {"severity", "text"}, [&](const ScannedRow& row) {
        if (row.integer("severity") == kErrorSeverity)
            events.diagnostics().warn({"profiler_error", "the profiler reported an error"},
                                      validUtf8(row.text("text")));
    });
    for (const std::string& table : tables.tables()) {
        if (isUnshownTable(table))
            events.noteUnshown(tables, table);
    }
    return events.finish(job);
}

} // namespace stallview::nsight
