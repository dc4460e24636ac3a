#include "core/formats/nsight/nsight_format.h"

#include "core/formats/database_format.h"
#include "core/formats/nsight/session.h"

namespace stallview {
namespace {

bool isNsightExport(const DatabaseOutline& outline) {
    return outline.hasAny({"TARGET_INFO_GPU", "TARGET_INFO_SYSTEM_ENV", "META_DATA_EXPORT",
                           "EXPORT_META_DATA"}) ||
           outline.hasAll({"StringIds", "ThreadNames"});
}

bool isFailedExport(const DatabaseOutline& outline) {
    return outline.hasAll({"StringIds"}) && outline.hasAny({"ProcessStreams", "ANALYSIS_FILE"}) &&
           !isNsightExport(outline);
}

bool isFromNvprof(const DatabaseOutline& outline) {
    return outline.hasAll({"StringTable", "CUPTI_ACTIVITY_KIND_RUNTIME"}) &&
           !isNsightExport(outline);
}

class NsightFormat final : public EventFormat<DatabaseFormat> {
public:
    std::string_view id() const override { return "nsight"; }
    std::string_view title() const override { return "Nsight Systems SQLite export"; }

    bool recognisesDatabase(const DatabaseOutline& outline) const override {
        return isNsightExport(outline) || isFailedExport(outline) || isFromNvprof(outline);
    }

    Trace readDatabase(Database database, const Input& input, const Job& job) const override {
        const DatabaseOutline outline = DatabaseOutline::of(database);
        if (isFromNvprof(outline))
            throw Error("this is a database of nvprof, which Stallview does not read; record the "
                        "job with `nsys profile --stats=true`");
        requireWholeNsightExport(outline);
        nsight::Session session(std::move(database), input);
        nsight::readCuda(session);
        nsight::readNvtx(session);
        nsight::readHostCalls(session);
        return session.finish(job);
    }

    Trace combine(std::vector<Trace> traces, const Job& job) const override {
        for (Trace& trace : traces) {
            if (traces.size() > 1 && !trace.sources.front().wallClock)
                trace.diagnostics.warn({"no_start_time",
                                        "an export has no start time, so it does not line up with "
                                        "the others; move it with --clock-offset"});
        }
        return events::combine(std::move(traces), job);
    }
};

} // namespace

bool isNsightReport(std::string_view head) noexcept {
    return head.starts_with("NVIDIA Tegra Profiler");
}

bool hasReportSuffix(std::string_view path) noexcept {
    return path.ends_with(".nsys-rep") || path.ends_with(".qdrep");
}

void requireWholeNsightExport(const DatabaseOutline& outline) {
    if (!isNsightExport(outline))
        throw Error("this Nsight Systems export failed and holds no events; export the report "
                    "again, with an nsys that is at least as new as the one that recorded it");
    if (!outline.hasAll({"StringIds"}))
        throw Error("the table StringIds is missing, so no event has a name; export the report "
                    "again, with all of its tables");
}

const Format& nsightFormat() {
    static const NsightFormat format;
    return format;
}

} // namespace stallview
