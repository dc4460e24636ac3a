#pragma once

#include "core/base/job.h"
#include "core/formats/darshan/records/health.h"
#include "core/formats/darshan/records/module.h"
#include "core/model/table.h"
#include "core/model/trace.h"

#include <unordered_map>

namespace stallview::darshan {

struct JobInfo {
    std::string logVersion;
    std::string command;
    std::int64_t uid = 0;
    std::int64_t id = 0;
    std::int64_t ranks = 0;
    Nanos start = 0;   ///< Unix time; 0 if unknown
    Nanos runTime = 0; ///< 0 if the log has no end
    std::vector<std::pair<std::string, std::string>> metadata;
};

/// Empty for what cannot be the start or end of a job.
[[nodiscard]] std::optional<Nanos> jobTime(std::int64_t seconds, std::int64_t nanos = 0) noexcept;

struct Mount {
    std::string path;
    std::string fsType;
};

/// Everything in one log, whether it was read from the binary file or from a parser's text.
class Log final : public FormatData {
public:
    Log();

    JobInfo job;
    LogHealth health;          ///< worked out from the rest, and not saved
    std::vector<Mount> mounts; ///< longest first
    StringTable strings;
    std::vector<std::pair<std::uint64_t, StringId>> names; ///< by record id, in the log's order
    std::array<Module, kModuleCount> modules;

    [[nodiscard]] Module& module(ModuleId id) noexcept {
        return modules[static_cast<std::size_t>(id)];
    }
    [[nodiscard]] const Module& module(ModuleId id) const noexcept {
        return modules[static_cast<std::size_t>(id)];
    }
    [[nodiscard]] std::size_t segmentCount() const noexcept {
        return module(ModuleId::DxtPosix).segments.size() +
               module(ModuleId::DxtMpiIo).segments.size();
    }

    /// Masks passwords and keys in the command line and the metadata.
    void maskSecrets();

    /// `bytes` may be in any encoding. Secrets in them are masked.
    StringId intern(std::string_view bytes);
    /// An id that comes again keeps its first name that is not empty.
    void addName(std::uint64_t id, std::string_view bytes);
    [[nodiscard]] StringId nameOfId(std::uint64_t id) const noexcept;
    /// The record's name, or its id if it has none.
    [[nodiscard]] std::string title(const RecordKey& record) const;

    [[nodiscard]] std::string save() const override;
    /// Throws Error.
    [[nodiscard]] static std::shared_ptr<Log> restore(std::string_view bytes, const Job& limits);

private:
    std::unordered_map<std::uint64_t, std::size_t> m_namePositions;
};

/// The last step of both readers: makes the number of ranks usable and says what the log lacks.
void completeLog(Log& log, Diagnostics& diagnostics);

/// Says why a log without segments has none, and how to get them.
[[nodiscard]] std::string adviceOnDxt(const Log& log);

/// One of a trace's logs. Good as long as the trace is.
struct LogRef {
    const Log* log = nullptr;
    SourceId source = 0;
    std::string title; ///< unique in the trace
    Nanos start = 0;   ///< of the job, on the trace's clock
    SliceId sliceIdBase = 0;

    /// Names the log in links. Unlike the title, it is the same in a run and in the whole trace.
    [[nodiscard]] std::string linkName() const;
};
[[nodiscard]] std::vector<LogRef> logsOf(const Trace& trace);

/// Opens the records panel on one module of a log.
[[nodiscard]] Link linkToRecords(const LogRef& log, const Module& module,
                                 PanelSettings settings = {});

} // namespace stallview::darshan
