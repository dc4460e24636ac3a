#include "core/formats/format.h"

#include "core/model/building/merge.h"

#include <numeric>

namespace stallview {

std::string Format::identityOf(const Source& /*source*/) const {
    return {};
}

Trace Format::combine(std::vector<Trace> traces, const Job& /*job*/) const {
    return mergeTraces(std::move(traces));
}

std::vector<std::uint32_t> Format::runOfSources(const Trace& trace) const {
    std::vector<std::uint32_t> runs(trace.sources.size());
    std::iota(runs.begin(), runs.end(), 0U);
    return runs;
}

Diagnosis Format::diagnose(const TracePtr& /*run*/, TimeRange /*range*/, const Job& /*job*/) const {
    return {};
}

std::vector<Panel> Format::panels(const TracePtr& /*trace*/, const PanelScope& /*scope*/) const {
    return {};
}

std::vector<SqlTable> Format::tables(const TracePtr& /*trace*/) const {
    return {};
}

std::vector<ExampleQuery> Format::exampleQueries() const {
    return {};
}

std::shared_ptr<const Explainer> Format::explainer(const TracePtr& /*run*/,
                                                   const Job& /*job*/) const {
    return nullptr;
}

std::shared_ptr<const FormatData> Format::restoreData(std::string_view /*bytes*/,
                                                      const Job& /*job*/) const {
    return nullptr;
}

void Format::upgradeExport(Trace& /*trace*/, const Job& /*job*/) const {}

std::optional<Demo> Format::demo() const {
    return {};
}

} // namespace stallview
