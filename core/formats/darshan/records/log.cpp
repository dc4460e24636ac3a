#include "core/formats/darshan/records/log.h"

#include "core/base/secrets.h"
#include "core/base/text.h"

#include <filesystem>
#include <fmt/format.h>

namespace stallview::darshan {

std::optional<Nanos> jobTime(std::int64_t seconds, std::int64_t nanos) noexcept {
    if (seconds < 0 || seconds >= (kTimeLimit - 4 * kLongestJob) / kSecond || nanos < 0 ||
        nanos >= kSecond)
        return {};
    return seconds * kSecond + nanos;
}

Log::Log() {
    for (const ModuleSpec& spec : moduleSpecs())
        module(spec.id).id = spec.id;
}

StringId Log::intern(std::string_view bytes) {
    const std::string text = validUtf8(bytes);
    if (const auto known = strings.find(text))
        return *known;
    return strings.intern(mayHoldSecret(text) ? withoutSecrets(text) : text);
}

void Log::maskSecrets() {
    job.command = withoutSecrets(job.command);
    for (auto& [name, value] : job.metadata)
        value = withoutSecrets(name, value);
}

void Log::addName(std::uint64_t id, std::string_view bytes) {
    const auto [entry, isNew] = m_namePositions.try_emplace(id, names.size());
    if (isNew)
        names.emplace_back(id, 0);
    if (names[entry->second].second == 0)
        names[entry->second].second = intern(bytes);
}

StringId Log::nameOfId(std::uint64_t id) const noexcept {
    const auto found = m_namePositions.find(id);
    return found == m_namePositions.end() ? 0 : names[found->second].second;
}

std::string Log::title(const RecordKey& record) const {
    return record.name ? std::string(strings[record.name]) : fmt::format("record {}", record.id);
}

void completeLog(Log& log, Diagnostics& diagnostics) {
    if (log.job.ranks < 1 || log.job.ranks > INT32_MAX) {
        std::int64_t highest = 0;
        for (const Module& module : log.modules) {
            for (const Record& record : module.entries)
                highest = std::max(highest, record.rank);
            for (const DxtRecord& record : module.traced)
                highest = std::max(highest, record.rank);
        }
        log.job.ranks = std::min<std::int64_t>(highest, INT32_MAX - 1) + 1;
        diagnostics.warn(
            {"missing_nprocs",
             "the number of processes is missing, so it is taken from the highest rank"});
    }
    for (Module& module : log.modules) {
        module.segments.seal();
        if (!module.partial)
            continue;
        diagnostics.warn(
            {"partial_data",
             fmt::format(
                 "the {} data is partial: Darshan ran out of memory for it, so {}", module.name(),
                 isDxt(module.id) ? "the trace stops early" : "its totals are lower bounds")});
    }
    if (log.job.logVersion == "3.20")
        diagnostics.warn({"suspect_release",
                          "Darshan 3.2.0 wrote this log, and some of its counters can be corrupt, "
                          "above all those of common access sizes"});
    log.maskSecrets();
    checkHealth(log, diagnostics);
    if (log.segmentCount() == 0)
        diagnostics.note({"no_dxt", adviceOnDxt(log)});
}

std::string adviceOnDxt(const Log& log) {
    if (log.module(ModuleId::DxtPosix).storedBytes > 0 ||
        log.module(ModuleId::DxtMpiIo).storedBytes > 0)
        return "The job has a DXT trace, but this file gave none of it. Open the whole .darshan "
               "file, or the output of darshan-dxt-parser, to see each read and write.";
    if (log.health.unfinished)
        return "Darshan writes its DXT trace only when a job ends, so the timeline of this "
               "unfinished job shows spans and not single operations.";
    return "This log has no DXT trace, so the timeline shows spans and not single operations. "
           "Run the job with DXT_ENABLE_IO_TRACE=1 to record each read and write.";
}

std::string LogRef::linkName() const {
    return fmt::format("job {} at slice {}", log->job.id, sliceIdBase);
}

Link linkToRecords(const LogRef& log, const Module& module, PanelSettings settings) {
    settings["log"] = log.linkName();
    settings["module"] = module.name();
    return {"records", std::move(settings)};
}

std::vector<LogRef> logsOf(const Trace& trace) {
    std::vector<LogRef> logs;
    for (SourceId id = 0; id < trace.sources.size(); ++id) {
        const Source& source = trace.sources[id];
        const auto* log = dynamic_cast<const Log*>(source.data.get());
        if (!log)
            continue;
        const std::string file = std::filesystem::path(source.path).filename();
        logs.push_back({log, id, fmt::format("{}: {}", id, validUtf8(file)),
                        log->job.start + source.clockOffset, source.sliceIdBase});
    }
    return logs;
}

} // namespace stallview::darshan
