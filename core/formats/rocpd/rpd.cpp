#include "core/formats/rocpd/readers.h"

#include <fmt/format.h>

namespace stallview::rocpd {
namespace {

/// Each process that appends to a file takes its ids from a block of its own.
LaunchId launchOfCall(std::int64_t id) {
    constexpr int kBlockBits = 31;
    return {id >> kBlockBits, id};
}

std::string_view categoryOfOp(std::string_view type, std::string_view description) {
    // The kernels of a HIP graph have the type Task.
    if (type == "KernelExecution" || (type == "Task" && !description.empty()))
        return "kernel";
    if (type.starts_with("Copy"))
        return "gpu_memcpy";
    return type == "FillBuffer" ? "gpu_memset" : "gpu_marker";
}

/// True of "hipMalloc", but not of "hipblasSgemm" or of a function that the program marked.
bool isRuntimeCall(std::string_view name) {
    name.remove_prefix(name.starts_with("__") ? 2 : 0);
    for (const std::string_view api : {"hip", "cuda", "cu"}) {
        if (name.starts_with(api) && name.size() > api.size() && name[api.size()] >= 'A' &&
            name[api.size()] <= 'Z')
            return true;
    }
    return name.starts_with("hsa_");
}

class RpdReader {
public:
    RpdReader(TableScanner& tables, const Input& input)
        : m_tables(tables), m_events("rocpd", input) {}

    Trace read(const Job& job) {
        for (const char* table : {"rocpd_string", "rocpd_api", "rocpd_op", "rocpd_api_ops"})
            m_tables.require(table);
        m_events.facts().meta.emplace_back("rocm_database", "rpd");
        m_strings = m_tables.texts("rocpd_string", "id", "string");
        announceLaunches();
        readCalls();
        readOps();
        readMonitor();
        return m_events.finish(job);
    }

private:
    void announceLaunches() {
        m_tables.scan("rocpd_api_ops", {"api_id", "op_id"}, {}, [&](const ScannedRow& row) {
            m_callOfOp[row.integer("op_id")] = row.find("api_id");
        });
        m_tables.scan("rocpd_api", {"id", "start", "apiName_id"}, {}, [&](const ScannedRow& row) {
            if (!isMarker(row))
                m_events.announceCall(launchOfCall(row.integer("id")), row.integer("start"));
        });
        m_tables.scan("rocpd_op", {"id", "start"}, {}, [&](const ScannedRow& row) {
            if (const std::optional<std::int64_t> call = foundOrEmpty(m_callOfOp, row.find("id")))
                m_events.announceWork(launchOfCall(*call), row.integer("start"));
        });
    }

    [[nodiscard]] bool isMarker(const ScannedRow& row) const {
        return m_strings[row.find("apiName_id")] == "UserMarker";
    }

    void readCalls() {
        // From schema 3 on, the texts of arguments have a table of their own.
        const TextsById unique = m_tables.texts("rocpd_ustring", "id", "string");
        const TextsById& texts = m_tables.tables().contains("rocpd_ustring") ? unique : m_strings;
        const auto add = [&](const ScannedRow& row) {
            RowEvent event{{TrackKey::Kind::Thread, std::to_string(row.integer("pid")),
                            std::to_string(row.integer("tid"))},
                           texts[row.find("args_id")],
                           "user_annotation",
                           row.find("start"),
                           row.find("end")};
            if (isMarker(row))
                return event.start == event.end ? m_events.addInstant(event)
                                                : m_events.addSlice(event);
            event.arguments.add("args", std::string(event.name));
            event.name = m_strings[row.find("apiName_id")];
            event.category = isRuntimeCall(event.name) ? "cuda_runtime" : "rpd_range";
            m_events.addCall(std::move(event), launchOfCall(row.integer("id")));
        };
        m_tables.scan("rocpd_api", {"id", "pid", "tid", "start", "end", "apiName_id", "args_id"},
                      {}, add);
    }

    void readOps() {
        std::unordered_map<std::int64_t, RowArguments> ofCall;
        const ColumnNames shown = {"stream",     "gridX",      "gridY", "gridZ", "workgroupX",
                                   "workgroupY", "workgroupZ", "size",  "kind"};
        for (const char* table : {"rocpd_kernelapi", "rocpd_copyapi"}) {
            m_tables.scan(table, {"api_ptr_id"}, shown, [&](const ScannedRow& row) {
                ofCall.try_emplace(row.integer("api_ptr_id"), row, shown);
            });
        }
        const auto add = [&](const ScannedRow& row) {
            const std::string_view type = m_strings[row.find("opType_id")];
            const std::string_view description = m_strings[row.find("description_id")];
            const std::string_view category = categoryOfOp(type, description);
            const std::optional<std::int64_t> call = foundOrEmpty(m_callOfOp, row.find("id"));
            m_events.addWork(
                {{TrackKey::Kind::Thread, m_events.addGpu(row.integer("gpuId"), "AMD", {}),
                  "Queue " + std::to_string(row.integer("queueId"))},
                 category == "kernel" && !description.empty() ? description : type,
                 category,
                 row.find("start"),
                 row.find("end"),
                 foundOrEmpty(ofCall, call)},
                call ? std::optional(launchOfCall(*call)) : std::nullopt);
        };
        m_tables.scan("rocpd_op",
                      {"id", "gpuId", "queueId", "start", "end", "description_id", "opType_id"}, {},
                      add);
    }

    /// The monitor numbers its devices in another way than the kernels do, so it is a group apart.
    void readMonitor() {
        const std::string pid = "Monitor";
        m_events.facts().processes[pid].sortIndex = 2;
        const auto add = [&](const ScannedRow& row) {
            m_events.addCounterPoint(pid,
                                     fmt::format("{} {}: {}", row.text("deviceType"),
                                                 row.integer("deviceId"), row.text("monitorType")),
                                     row.find("start"), row.number("value"));
        };
        m_tables.scan("rocpd_monitor", {"deviceType", "deviceId", "monitorType", "start", "value"},
                      {}, add);
    }

    TableScanner& m_tables;
    RowEvents m_events;
    TextsById m_strings;
    std::unordered_map<std::int64_t, std::optional<std::int64_t>> m_callOfOp;
};

} // namespace

Trace readRpd(TableScanner& tables, const Input& input, const Job& job) {
    return RpdReader(tables, input).read(job);
}

} // namespace stallview::rocpd
