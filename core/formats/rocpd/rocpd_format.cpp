#include "core/formats/rocpd/rocpd_format.h"

#include "core/formats/database_format.h"
#include "core/formats/rocpd/readers.h"
#include "core/model/building/merge.h"

namespace stallview {
namespace {

class RocpdFormat final : public EventFormat<DatabaseFormat> {
public:
    std::string_view id() const override { return "rocpd"; }
    std::string_view title() const override { return "AMD rocpd or rpd database"; }

    bool recognisesDatabase(const DatabaseOutline& outline) const override {
        return std::any_of(outline.tables.begin(), outline.tables.end(),
                           [](const std::string& table) { return table.starts_with("rocpd_"); });
    }

    std::string adviceOnCompanion(const std::string& fileName) const override {
        return fileName == "results.db"
                   ? "If the first rocprof wrote it, open the results.json beside it"
                   : "";
    }

    Trace readDatabase(Database database, const Input& input, const Job& job) const override {
        TableScanner tables(std::move(database));
        // The two kinds have the same version numbers, so only their tables tell them apart.
        if (tables.tables().contains("rocpd_api") || tables.tables().contains("rocpd_op"))
            return rocpd::readRpd(tables, input, job);
        std::vector<Trace> sets;
        for (const std::string& table : tables.tables()) {
            if (table.starts_with(rocpd::kDispatchTable))
                sets.push_back(rocpd::readTableSet(
                    tables, table.substr(rocpd::kDispatchTable.size()), input, job));
        }
        if (sets.empty())
            tables.require(std::string(rocpd::kDispatchTable));
        warnOfSeveralHosts(sets);
        return mergeTraces(std::move(sets));
    }

    Trace combine(std::vector<Trace> traces, const Job& job) const override {
        warnOfSeveralHosts(traces);
        return events::combine(std::move(traces), job);
    }

private:
    static void warnOfSeveralHosts(std::vector<Trace>& traces) {
        for (Trace& trace : traces) {
            const std::string_view host = metaTextOf(trace, rocpd::kHostKey);
            if (host != metaTextOf(traces.front(), rocpd::kHostKey))
                trace.diagnostics.warn({"clocks_of_hosts",
                                        "each host's clock counts from its own boot, so their "
                                        "files do not line up; move them with --clock-offset"},
                                       host);
        }
    }
};

} // namespace

const Format& rocpdFormat() {
    static const RocpdFormat format;
    return format;
}

} // namespace stallview
