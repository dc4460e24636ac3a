#include "core/base/json_members.h"
#include "core/base/text.h"
#include "core/formats/rocpd/readers.h"

#include <fmt/format.h>
#include <tuple>

namespace stallview::rocpd {
namespace {

constexpr std::string_view kHipCategory = "cuda_runtime";
constexpr std::string_view kHsaCategory = "cuda_driver";
constexpr std::string_view kMarkerCategory = "user_annotation";

/// PyTorch files HIP's calls under CUDA's categories, and the rules for launches go by those.
std::string_view usualCategoryOf(std::string_view recorded) {
    if (recorded.starts_with("HIP_"))
        return kHipCategory;
    if (recorded.starts_with("HSA_"))
        return kHsaCategory;
    return recorded.starts_with("MARKER_") ? kMarkerCategory : recorded;
}

class TableSetReader {
public:
    TableSetReader(TableScanner& tables, std::string suffix, const Input& input)
        : m_tables(tables), m_suffix(std::move(suffix)), m_events("rocpd", input) {}

    Trace read(const Job& job) {
        if (m_tables.hasColumn(table("kernel_dispatch"), "start_id"))
            throw Error(
                "this rocpd database has schema 4 or newer, which this version of Stallview "
                "does not read");
        for (const char* name : {"string", "event", "region", "info_agent", "info_kernel_symbol"})
            m_tables.require(table(name));
        m_strings = m_tables.texts(table("string"), "id", "string");
        m_streams = m_tables.texts(table("info_stream"), "id", "name");
        readOwners();
        readDetails();
        findEnclosingCalls();
        announceLaunches();
        readRegions();
        readKernels();
        readCopies();
        readSamples();
        for (const char* name : {"memory_allocate", "graph_launch", "hip_event", "gpu_pc_sample"})
            m_events.noteUnshown(m_tables, table(name));
        return m_events.finish(job);
    }

private:
    struct Agent {
        bool isGpu = false;
        std::int64_t number = 0;
        std::string model;
    };
    /// What the tables `event`, `arg` and `pmc_event` add to a row.
    struct Details {
        std::string_view category;
        std::int64_t stack = 0;
        std::string message;
        RowArguments arguments;
        std::vector<std::pair<std::string, std::optional<double>>> counters;
    };

    [[nodiscard]] std::string table(std::string_view name) const {
        return fmt::format("rocpd_{}{}", name, m_suffix);
    }
    [[nodiscard]] const Details& detailsOf(const ScannedRow& row) const {
        return foundOrEmpty(m_details, row.find("event_id"));
    }
    /// A row's `pid` and `tid` are the ids of other rows, which hold the system's numbers.
    static std::string systemId(const TextsById& ids, std::int64_t row) {
        return ids[row].empty() ? std::to_string(row) : validUtf8(ids[row]);
    }
    [[nodiscard]] TrackKey threadOf(const ScannedRow& row) const {
        return {TrackKey::Kind::Thread, systemId(m_pids, row.integer("pid")),
                systemId(m_tids, row.integer("tid"))};
    }
    [[nodiscard]] std::optional<LaunchId> launchOf(const ScannedRow& row) const {
        const Details& details = detailsOf(row);
        if (details.stack <= 0 || details.category == kMarkerCategory)
            return {};
        const LaunchId own(row.integer("pid"), details.stack);
        const auto outer = m_enclosingCalls.find(own);
        return outer != m_enclosingCalls.end() ? outer->second : own;
    }

    void readOwners() {
        FileFacts& facts = m_events.facts();
        facts.meta.emplace_back("rocm_database", "rocpd");
        m_tables.scan(table("info_node"), {}, {"hostname"}, [&](const ScannedRow& row) {
            if (facts.meta.back().first != kHostKey)
                facts.meta.emplace_back(kHostKey, validUtf8(row.text("hostname")));
        });
        m_pids = m_tables.texts(table("info_process"), "id", "pid");
        m_tids = m_tables.texts(table("info_thread"), "id", "tid");
        m_tables.scan(table("info_process"), {"id"}, {"command"}, [&](const ScannedRow& row) {
            const std::string_view command = row.text("command");
            const std::string_view path = command.substr(0, command.find_first_of(" \t\n"));
            facts.processes[systemId(m_pids, row.integer("id"))].name =
                validUtf8(path.substr(path.rfind('/') + 1));
        });
        m_tables.scan(table("info_thread"), {"id"}, {"pid", "name"}, [&](const ScannedRow& row) {
            facts
                .threads[{systemId(m_pids, row.integer("pid")),
                          systemId(m_tids, row.integer("id"))}]
                .name = validUtf8(row.text("name"));
        });
        m_tables.scan(table("info_agent"), {"id", "type", "type_index"}, {"product_name"},
                      [&](const ScannedRow& row) {
                          m_agents[row.integer("id")] = {row.text("type") == "GPU",
                                                         row.integer("type_index"),
                                                         std::string(row.text("product_name"))};
                      });
    }

    void readDetails() {
        m_tables.scan(table("event"), {"id", "category_id", "stack_id"}, {"extdata"},
                      [&](const ScannedRow& row) {
                          Details& details = m_details[row.integer("id")];
                          details.category = usualCategoryOf(m_strings[row.find("category_id")]);
                          details.stack = row.integer("stack_id");
                          if (details.category == kMarkerCategory)
                              details.message =
                                  textOf(memberOf(membersOf(row.text("extdata")), "message"));
                      });
        m_tables.scan(table("arg"), {"event_id", "name", "value"}, {}, [&](const ScannedRow& row) {
            // An argument of this name would be taken for the id that joins a launch to its work.
            if (!row.text("name").starts_with("correlation"))
                m_details[row.integer("event_id")].arguments.add(row.text("name"),
                                                                 row.value("value"));
        });
        const TextsById names = m_tables.texts(table("info_pmc"), "id", "name");
        m_tables.scan(table("pmc_event"), {"event_id", "pmc_id", "value"}, {},
                      [&](const ScannedRow& row) {
                          m_details[row.integer("event_id")].counters.emplace_back(
                              names[row.find("pmc_id")], row.number("value"));
                      });
    }

    /// Where HSA is traced too, work has the id of an HSA call inside the HIP call that queued it.
    void findEnclosingCalls() {
        using Place = std::tuple<std::int64_t, std::int64_t, Nanos>; // process, thread, start
        std::map<Place, std::pair<Nanos, LaunchId>> hipCalls;        // each with its end
        const auto forCallsOf = [&](std::string_view category, const auto& visit) {
            m_tables.scan(table("region"), {"start", "end", "pid", "tid", "event_id"}, {},
                          [&](const ScannedRow& row) {
                              const std::optional<LaunchId> id = launchOf(row);
                              if (id && detailsOf(row).category == category)
                                  visit(Place(id->first, row.integer("tid"), row.integer("start")),
                                        row.integer("end"), *id);
                          });
        };
        forCallsOf(kHipCategory, [&](const Place& place, Nanos end, LaunchId id) {
            hipCalls.try_emplace(place, end, id);
        });
        forCallsOf(kHsaCategory, [&](const Place& place, Nanos end, LaunchId id) {
            const auto next = hipCalls.upper_bound(place);
            if (next == hipCalls.lower_bound({id.first, std::get<1>(place), INT64_MIN}))
                return;
            if (const auto& [outerEnd, outer] = std::prev(next)->second; end <= outerEnd)
                m_enclosingCalls.try_emplace(id, outer);
        });
    }

    void announceLaunches() {
        const ColumnNames columns = {"start", "pid", "event_id"};
        m_tables.scan(table("region"), columns, {}, [&](const ScannedRow& row) {
            if (const std::optional<LaunchId> id = launchOf(row))
                m_events.announceCall(*id, row.integer("start"));
        });
        for (const char* name : {"kernel_dispatch", "memory_copy"}) {
            m_tables.scan(table(name), columns, {}, [&](const ScannedRow& row) {
                if (const std::optional<LaunchId> id = launchOf(row))
                    m_events.announceWork(*id, row.integer("start"));
            });
        }
    }

    void readRegions() {
        const auto add = [&](const ScannedRow& row) {
            const Details& details = detailsOf(row);
            m_events.addCall(
                {threadOf(row),
                 details.message.empty() ? m_strings[row.find("name_id")] : details.message,
                 details.category, row.find("start"), row.find("end"), details.arguments},
                launchOf(row));
        };
        m_tables.scan(table("region"), {"start", "end", "pid", "tid", "name_id", "event_id"}, {},
                      add);
        if (m_tables.rowCount(table("region")) == 0)
            m_events.diagnostics().note(
                {"no_host_calls",
                 "no calls of the host were recorded, so the file cannot say why a "
                 "GPU was idle; record with `rocprofv3 --runtime-trace`"});
    }

    void addWork(const ScannedRow& row, std::string_view agentColumn, std::string_view name,
                 std::string_view category, RowArguments arguments) {
        const Agent& agent = foundOrEmpty(m_agents, row.find(agentColumn));
        TrackKey stream{TrackKey::Kind::Thread,
                        m_events.addGpu(agent.number, agent.model.empty() ? "AMD" : agent.model,
                                        systemId(m_pids, row.integer("pid"))),
                        std::to_string(row.integer("stream_id"))};
        if (const auto [naming, isNew] =
                m_events.facts().threads.try_emplace({stream.pid, stream.name});
            isNew)
            naming->second.name = validUtf8(m_streams[row.find("stream_id")]);
        m_events.addWork({std::move(stream), name, category, row.find("start"), row.find("end"),
                          std::move(arguments)},
                         launchOf(row));
    }

    void readKernels() {
        const TextsById names = m_tables.texts(table("info_kernel_symbol"), "id", "display_name");
        const ColumnNames shown = {
            "queue_id",         "grid_size_x",        "grid_size_y",
            "grid_size_z",      "workgroup_size_x",   "workgroup_size_y",
            "workgroup_size_z", "group_segment_size", "private_segment_size"};
        const auto add = [&](const ScannedRow& row) {
            RowArguments arguments(row, shown);
            // A counter has a row for each unit of the hardware.
            std::map<std::string_view, double> totals;
            for (const auto& [name, value] : detailsOf(row).counters)
                totals[name] += value.value_or(0);
            for (const auto& [name, total] : totals)
                arguments.add(name, total);
            if (!totals.empty())
                m_events.diagnostics().warn(
                    {"kernels_serialised",
                     "kernels ran one at a time to collect hardware counters, "
                     "so the gaps between them are not the program's own"});
            addWork(row, "agent_id", names[row.find("kernel_id")], "kernel", std::move(arguments));
        };
        m_tables.scan(table("kernel_dispatch"),
                      {"start", "end", "pid", "agent_id", "stream_id", "kernel_id", "event_id"},
                      shown, add);
    }

    void readCopies() {
        const ColumnNames shown = {"size", "src_agent_id", "dst_agent_id"};
        const auto add = [&](const ScannedRow& row) {
            const bool isToGpu = foundOrEmpty(m_agents, row.find("dst_agent_id")).isGpu;
            addWork(row, isToGpu ? "dst_agent_id" : "src_agent_id", m_strings[row.find("name_id")],
                    "gpu_memcpy", {row, shown});
        };
        m_tables.scan(table("memory_copy"),
                      {"start", "end", "pid", "stream_id", "name_id", "event_id"}, shown, add);
    }

    void readSamples() {
        std::unordered_map<std::int64_t, std::pair<TrackKey, std::string_view>> tracks;
        m_tables.scan(
            table("track"), {"id"}, {"pid", "tid", "name_id"}, [&](const ScannedRow& row) {
                tracks[row.integer("id")] = {threadOf(row), m_strings[row.find("name_id")]};
            });
        const auto add = [&](const ScannedRow& row) {
            const auto& [thread, name] = foundOrEmpty(tracks, row.find("track_id"));
            const Details& details = detailsOf(row);
            for (const auto& [counter, value] : details.counters)
                m_events.addCounterPoint(thread.pid,
                                         name.empty() || name == counter
                                             ? counter
                                             : fmt::format("{}: {}", name, counter),
                                         row.find("timestamp"), value);
            if (details.counters.empty())
                m_events.addInstant({thread, details.message.empty() ? name : details.message,
                                     details.category, row.find("timestamp"), std::nullopt,
                                     details.arguments});
        };
        m_tables.scan(table("sample"), {"track_id", "timestamp", "event_id"}, {}, add);
    }

    TableScanner& m_tables;
    std::string m_suffix;
    RowEvents m_events;
    TextsById m_strings;
    TextsById m_streams;
    TextsById m_pids;
    TextsById m_tids;
    std::unordered_map<std::int64_t, Agent> m_agents;
    std::unordered_map<std::int64_t, Details> m_details; // by event
    std::unordered_map<LaunchId, LaunchId, LaunchHash> m_enclosingCalls;
};

} // namespace

Trace readTableSet(TableScanner& tables, const std::string& suffix, const Input& input,
                   const Job& job) {
    return TableSetReader(tables, suffix, input).read(job);
}

} // namespace stallview::rocpd
