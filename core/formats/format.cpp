#include "core/formats/format.h"

#include "core/model/merge.h"

namespace stallview {

Trace Format::combine(std::vector<Trace> traces, const Job& /*job*/) const {
    return mergeTraces(std::move(traces));
}

std::vector<Panel> Format::panels(const TracePtr& /*trace*/, Nanos /*threshold*/) const {
    return {};
}

std::vector<SqlTable> Format::tables(const TracePtr& /*trace*/) const {
    return {};
}

std::vector<ExampleQuery> Format::exampleQueries() const {
    return {};
}

std::shared_ptr<const Explainer> Format::explainer(const TracePtr& /*trace*/,
                                                   const Job& /*job*/) const {
    return nullptr;
}

std::optional<std::pair<std::uint64_t, std::string>>
Format::workDone(const Trace& /*trace*/) const {
    return {};
}

std::shared_ptr<const FormatData> Format::restoreData(std::string_view /*bytes*/,
                                                      const Job& /*job*/) const {
    return nullptr;
}

std::optional<Demo> Format::demo() const {
    return {};
}

} // namespace stallview
