#pragma once

#include "core/formats/nsight/thread_use.h"
#include "core/formats/row_events.h"

// An export holds the job's environment, arguments and output. Only the tables and columns that
// are named in this folder are read, and only the strings that a shown event uses are passed on.
namespace stallview::nsight {

/// A global id has the thread in its low bits, and then the process, the machine and the host.
inline constexpr int kIdBits = 24;
[[nodiscard]] constexpr std::int64_t processOf(std::int64_t globalId) noexcept {
    return globalId >> kIdBits;
}

/// One export while it is read: its clock, its strings, and the names of its lanes.
class Session {
public:
    Session(Database database, const Input& input);

    // Each returns the lane of the row's thread, and notes what the thread was used for.
    TrackKey threadOfCall(const ScannedRow& row);
    TrackKey threadOfRange(const ScannedRow& row);
    TrackKey threadOfSystemCall(const ScannedRow& row);
    void nameThread(std::int64_t globalTid, std::string_view name);
    /// These two return the pid of a group that has an event.
    const std::string& process(std::int64_t globalId);
    std::string gpu(std::int64_t globalPid, std::int64_t device);

    [[nodiscard]] Trace finish(const Job& job);

    TableScanner tables;
    RowEvents events;
    TextsById strings;
    Nanos timeShift = 0; ///< what the exporter has added to every time

private:
    void readMetadata();
    void readNames();
    void describeLanes();
    TrackKey laneOf(std::int64_t globalTid);

    TextsById m_gpuModels;
    TextsById m_programs; // by process
    std::map<std::int64_t, std::string> m_threadNames;
    std::map<std::int64_t, std::int64_t> m_ranks; // by process
    std::map<std::int64_t, std::string> m_pids;   // by process
    std::map<std::int64_t, ThreadUse> m_uses;     // by thread
    std::int64_t m_worldSize = 0;
};

void readCuda(Session& session);
void readNvtx(Session& session);
/// Reads the calls of MPI, libraries and the operating system, and the profiler's overhead.
void readHostCalls(Session& session);

} // namespace stallview::nsight
