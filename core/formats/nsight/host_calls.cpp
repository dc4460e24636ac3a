#include "core/formats/nsight/session.h"

#include <array>

namespace stallview::nsight {
namespace {

void readMpiCalls(Session& session, const char* table) {
    const ColumnNames shown = {"remoteRank", "tag", "size", "rootRank", "commUid"};
    // A call such as MPI_Waitall has a row for each of its requests.
    std::set<std::array<std::int64_t, 4>> seen;
    const auto add = [&](const ScannedRow& row) {
        const std::int64_t thread = row.integer("globalTid");
        if (seen.insert({row.integer("start"), row.integer("end"), thread, row.integer("textId")})
                .second)
            session.events.addSlice({session.threadOfCall(row), session.strings[row.find("textId")],
                                     "mpi", row.find("start"), row.find("end"),
                                     RowArguments(row, shown)});
    };
    session.tables.scan(table, {"start", "end", "globalTid", "textId"}, shown, add);
}

void readNamedCalls(Session& session, const char* table, std::string_view category,
                    const std::function<TrackKey(const ScannedRow&)>& laneOf) {
    const ColumnNames shown = {"returnValue"};
    const auto add = [&](const ScannedRow& row) {
        session.events.addSlice({laneOf(row), session.strings[row.find("nameId")], category,
                                 row.find("start"), row.find("end"), RowArguments(row, shown)});
    };
    session.tables.scan(table, {"start", "end", "globalTid", "nameId"}, shown, add);
}

/// The overhead of a process has a lane of its own, as in PyTorch's traces.
TrackKey overheadLaneOf(Session& session, std::int64_t thread) {
    TrackKey lane{TrackKey::Kind::Thread, session.process(thread), "Profiler overhead"};
    session.events.facts().threads[{lane.pid, lane.name}] = {.sortIndex = 2,
                                                             .role = LaneRole::Overhead};
    return lane;
}

} // namespace

void readHostCalls(Session& session) {
    for (const char* table :
         {"MPI_P2P_EVENTS", "MPI_COLLECTIVES_EVENTS", "MPI_START_WAIT_EVENTS", "MPI_OTHER_EVENTS"})
        readMpiCalls(session, table);
    for (const char* table : {"CUBLAS_EVENTS", "CUDNN_EVENTS"})
        readNamedCalls(session, table, "library",
                       [&](const ScannedRow& row) { return session.threadOfCall(row); });
    readNamedCalls(session, "OSRT_API", "os_runtime",
                   [&](const ScannedRow& row) { return session.threadOfSystemCall(row); });
    for (const char* table : {"PROFILER_OVERHEAD", "CUPTI_ACTIVITY_KIND_OVERHEAD"})
        readNamedCalls(session, table, "overhead", [&](const ScannedRow& row) {
            return overheadLaneOf(session, row.integer("globalTid"));
        });
}

} // namespace stallview::nsight
