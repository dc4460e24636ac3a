#include "core/formats/nsight/session.h"

#include <fmt/format.h>

namespace stallview::nsight {
namespace {

constexpr const char* kCallTable = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr const char* kKernelTable = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr const char* kGraphTable = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
constexpr const char* kCopyTable = "CUPTI_ACTIVITY_KIND_MEMCPY";
constexpr const char* kMemsetTable = "CUPTI_ACTIVITY_KIND_MEMSET";

constexpr std::int64_t kDriverClass = 1;
/// With backtraces, each call has a slightly wider twin of this class.
constexpr std::int64_t kBacktraceClass = 67;

// Old exports lack the tables that name these numbers.
constexpr std::string_view kCopyKinds[] = {
    "Unknown", "HtoD", "DtoH", "HtoA", "AtoH",         "AtoA",         "AtoD",
    "DtoA",    "DtoD", "HtoH", "PtoP", "Unified HtoD", "Unified DtoH", "Unified DtoD"};
constexpr std::string_view kMemoryKinds[] = {"Pageable", "Pinned",        "Device",        "Array",
                                             "Managed",  "Device Static", "Managed Static"};

std::string_view kindAmong(std::span<const std::string_view> names,
                           std::optional<std::int64_t> kind) {
    return kind && *kind >= 0 && *kind < std::ssize(names) ? names[static_cast<std::size_t>(*kind)]
                                                           : "Unknown";
}

std::optional<LaunchId> launchIn(const ScannedRow& row, std::string_view owner) {
    const std::int64_t id = row.integer("correlationId");
    return id > 0 ? std::optional(LaunchId(processOf(row.integer(owner)), id)) : std::nullopt;
}

/// "cudaLaunchKernel_v7000" has a version of CUDA, but "cuMemAlloc_v2" is a function's real name.
std::string_view withoutCudaVersion(std::string_view name) {
    constexpr std::size_t kFewestDigits = 4;
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    return stem.ends_with("_v") && name.size() - stem.size() >= kFewestDigits
               ? stem.substr(0, stem.size() - 2)
               : name;
}

void announceLaunches(Session& session) {
    session.tables.scan(kCallTable, {"start", "globalTid"}, {"correlationId", "eventClass"},
                        [&](const ScannedRow& row) {
                            const std::optional<LaunchId> id = launchIn(row, "globalTid");
                            if (id && row.integer("eventClass") != kBacktraceClass)
                                session.events.announceCall(*id, row.integer("start"));
                        });
    for (const char* table : {kKernelTable, kGraphTable, kCopyTable, kMemsetTable}) {
        session.tables.scan(table, {"start", "globalPid"}, {"correlationId"},
                            [&](const ScannedRow& row) {
                                if (const std::optional<LaunchId> id = launchIn(row, "globalPid"))
                                    session.events.announceWork(*id, row.integer("start"));
                            });
    }
}

/// Returns the stream or event that each synchronising call waited for.
std::map<LaunchId, RowArguments> readSynchronisations(Session& session) {
    constexpr std::int64_t kNone = UINT32_MAX;
    std::map<LaunchId, RowArguments> all;
    const auto add = [&all](const ScannedRow& row) {
        RowArguments arguments;
        for (const std::string_view column : {"streamId", "eventId"}) {
            if (row.integer(column) != kNone)
                arguments.add(column, row.value(column));
        }
        if (const std::optional<LaunchId> id = launchIn(row, "globalPid"))
            all.try_emplace(*id, std::move(arguments));
    };
    session.tables.scan("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", {},
                        {"globalPid", "correlationId", "streamId", "eventId"}, add);
    return all;
}

void readCudaCalls(Session& session) {
    const std::map<LaunchId, RowArguments> waitedFor = readSynchronisations(session);
    // An export leaves out empty tables, so only a launch shows that these should be there.
    const bool lacksKernels = !session.tables.tables().contains(kKernelTable) &&
                              !session.tables.tables().contains(kGraphTable);
    if (!lacksKernels && !session.tables.tables().contains(kCallTable))
        session.events.diagnostics().warn(
            {"no_call_table",
             "the export has kernels but no table of the calls that launched them, "
             "so it cannot say why a GPU waited"},
            kCallTable);
    const auto add = [&](const ScannedRow& row) {
        if (row.integer("eventClass") == kBacktraceClass)
            return;
        const std::optional<LaunchId> id = launchIn(row, "globalTid");
        const std::string_view name = withoutCudaVersion(session.strings[row.find("nameId")]);
        if (lacksKernels && name.find("LaunchKernel") != std::string_view::npos)
            session.events.diagnostics().warn(
                {"no_kernel_table", "kernels were launched, but the export has no table of them, "
                                    "so it cannot say when a GPU waited"},
                kKernelTable);
        RowArguments arguments(row, {"returnValue"});
        if (const auto found = id ? waitedFor.find(*id) : waitedFor.end(); found != waitedFor.end())
            arguments.add(found->second);
        session.events.addCall(
            {session.threadOfCall(row), name,
             row.integer("eventClass") == kDriverClass ? "cuda_driver" : "cuda_runtime",
             row.find("start"), row.find("end"), std::move(arguments)},
            id);
    };
    session.tables.scan(kCallTable, {"start", "end", "globalTid", "nameId"},
                        {"correlationId", "eventClass", "returnValue"}, add);
}

/// `describe` returns a row's name from the columns `naming`, and may add to its arguments.
void readWork(Session& session, const char* table, std::string_view category,
              const ColumnNames& naming, const ColumnNames& shown,
              const std::function<std::string(const ScannedRow&, RowArguments&)>& describe) {
    ColumnNames optional = shown;
    optional.insert(optional.end(), naming.begin(), naming.end());
    optional.emplace_back("correlationId");
    const auto add = [&](const ScannedRow& row) {
        RowArguments arguments(row, shown);
        const std::string name = describe(row, arguments);
        TrackKey stream{TrackKey::Kind::Thread,
                        session.gpu(row.integer("globalPid"), row.integer("deviceId")),
                        std::to_string(row.integer("streamId"))};
        // In a file without kernels, nothing else says that the lane is a stream.
        if (category != "kernel")
            session.events.facts().threads[{stream.pid, stream.name}].name =
                "Stream " + stream.name;
        session.events.addWork({std::move(stream), name, category, row.find("start"),
                                row.find("end"), std::move(arguments)},
                               launchIn(row, "globalPid"));
    };
    session.tables.scan(table, {"start", "end", "globalPid", "deviceId", "streamId"}, optional,
                        add);
}

void readAllWork(Session& session) {
    readWork(session, kKernelTable, "kernel", {"demangledName", "shortName"},
             {"gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread",
              "staticSharedMemory", "dynamicSharedMemory", "graphNodeId"},
             [&](const ScannedRow& row, RowArguments& arguments) {
                 const std::string brief(session.strings[row.find("shortName")]);
                 const std::string full(session.strings[row.find("demangledName")]);
                 arguments.add("shortName", brief);
                 return full.empty() ? brief : full;
             });
    readWork(session, kGraphTable, "kernel", {"graphId"}, {"graphExecId"},
             [&](const ScannedRow& row, RowArguments&) {
                 session.events.diagnostics().note(
                     {"whole_graphs",
                      "CUDA graphs count as compute, since the gaps and collectives "
                      "in them were not recorded; use --cuda-graph-trace=node"});
                 return fmt::format("CUDA graph {}", row.integer("graphId"));
             });
    readWork(session, kCopyTable, "gpu_memcpy", {"copyKind"}, {"bytes", "srcKind", "dstKind"},
             [](const ScannedRow& row, RowArguments&) {
                 return fmt::format("Memcpy {} ({} -> {})",
                                    kindAmong(kCopyKinds, row.find("copyKind")),
                                    kindAmong(kMemoryKinds, row.find("srcKind")),
                                    kindAmong(kMemoryKinds, row.find("dstKind")));
             });
    readWork(session, kMemsetTable, "gpu_memset", {}, {"bytes", "value"},
             [](const ScannedRow&, RowArguments&) { return "Memset"; });
}

void readMemoryInUse(Session& session) {
    constexpr std::int64_t kRelease = 1;
    using Series = std::pair<std::string, std::string_view>;
    std::map<Series, std::multimap<std::optional<Nanos>, double>> changes;
    const auto add = [&](const ScannedRow& row) {
        const double bytes = row.number("bytes").value_or(0);
        changes[{session.gpu(row.integer("globalPid"), row.integer("deviceId")),
                 kindAmong(kMemoryKinds, row.find("memKind"))}]
            .emplace(row.find("start"),
                     row.integer("memoryOperationType") == kRelease ? -bytes : bytes);
    };
    session.tables.scan("CUDA_GPU_MEMORY_USAGE_EVENTS",
                        {"start", "globalPid", "deviceId", "bytes", "memoryOperationType"},
                        {"memKind"}, add);
    for (const auto& [series, byTime] : changes) {
        const std::string name = fmt::format("{} memory (bytes)", series.second);
        double inUse = 0;
        for (const auto& [time, change] : byTime) {
            inUse += change;
            session.events.addCounterPoint(series.first, name, time, inUse);
        }
    }
}

void readGpuMetrics(Session& session) {
    std::map<std::int64_t, TextsById> names; // by type, of which each GPU has one
    session.tables.scan("TARGET_INFO_GPU_METRICS", {"typeId", "metricId", "metricName"}, {},
                        [&](const ScannedRow& row) {
                            names[row.integer("typeId")].add(row.integer("metricId"),
                                                             row.text("metricName"));
                        });
    const auto add = [&](const ScannedRow& row) {
        constexpr std::int64_t kGpuMask = 0xFF;
        const std::int64_t type = row.integer("typeId");
        const std::string pid = fmt::format("metrics {}", type);
        if (const auto [naming, isNew] = session.events.facts().processes.try_emplace(pid); isNew)
            naming->second = {.name = fmt::format("Metrics of GPU {}", type & kGpuMask),
                              .sortIndex = 2};
        const std::string_view name = names[type][row.find("metricId")];
        session.events.addCounterPoint(
            pid, name.empty() ? fmt::format("Metric {}", row.integer("metricId")) : name,
            row.find("timestamp"), row.number("value"));
    };
    session.tables.scan("GPU_METRICS", {"timestamp", "typeId", "metricId", "value"}, {}, add);
}

} // namespace

void readCuda(Session& session) {
    announceLaunches(session);
    readCudaCalls(session);
    readAllWork(session);
    readMemoryInUse(session);
    readGpuMetrics(session);
}

} // namespace stallview::nsight
