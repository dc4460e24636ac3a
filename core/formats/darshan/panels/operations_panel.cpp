#include "core/base/text.h"
#include "core/formats/darshan/panels/filters.h"
#include "core/formats/darshan/panels/panels.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stallview::darshan {
namespace {

/// One bar: its name, and the counters that add up to it.
using OperationBar = std::pair<std::string_view, std::string_view>;

std::vector<OperationBar> operationBarsOf(ModuleId id) {
    // clang-format off
    switch (id) {
    case ModuleId::Posix:
        return {{"Read", "READS"}, {"Write", "WRITES"}, {"Open", "OPENS"}, {"Stat", "STATS"},
                {"Seek", "SEEKS"}, {"Mmap", "MMAPS"}, {"Fsync", "FSYNCS FDSYNCS"}};
    case ModuleId::MpiIo:
    case ModuleId::PnetcdfVar:
        return {{"Indep. read", "INDEP_READS"}, {"Indep. write", "INDEP_WRITES"},
                {"Coll. read", "COLL_READS"}, {"Coll. write", "COLL_WRITES"},
                {"Non-blocking", "{NB,SPLIT}_{READS,WRITES}"}, {"Open", "OPENS"},
                {"Indep. open", "INDEP_OPENS"}, {"Coll. open", "COLL_OPENS"}, {"Sync", "SYNCS"}};
    case ModuleId::Stdio:
    case ModuleId::H5F:
    case ModuleId::H5D:
        return {{"Read", "READS"}, {"Write", "WRITES"}, {"Open", "OPENS"}, {"Seek", "SEEKS"},
                {"Flush", "FLUSHES"}};
    case ModuleId::PnetcdfFile:
        return {{"Create", "CREATES"}, {"Open", "OPENS"}, {"Redefine", "REDEFS"},
                {"Indep. wait", "INDEP_WAITS"}, {"Coll. wait", "COLL_WAITS"}, {"Sync", "SYNCS"}};
    case ModuleId::Dfs:
        return {{"Read", "READS READXS"}, {"Write", "WRITES WRITEXS"},
                {"Open", "OPENS GLOBAL_OPENS"}, {"Lookup", "LOOKUPS"}, {"Stat", "STATS GET_SIZES"},
                {"Punch", "PUNCHES"}, {"Remove", "REMOVES"}};
    case ModuleId::Daos:
        return {{"Read", "OBJ_FETCHES ARRAY_READS KV_GETS"},
                {"Write", "OBJ_UPDATES ARRAY_WRITES KV_PUTS"}, {"Open", "{OBJ,ARRAY,KV}_OPENS"},
                {"List", "{OBJ_DKEY,OBJ_AKEY,OBJ_RECX,KV}_LISTS"},
                {"Punch", "{OBJ,OBJ_DKEY,OBJ_AKEY,ARRAY}_PUNCHES"}};
    case ModuleId::Mdhim:
        return {{"Put", "PUTS"}, {"Get", "GETS"}};
    default:
        return {};
    }
    // clang-format on
}

/// The records of one module, in each log that has it, whose names the user chose.
class ChosenRecords {
public:
    ChosenRecords(const std::vector<ModuleRef>& modules, const std::string& typedName)
        : m_spec(&specOf(modules.front().module->id)), m_typedName(typedName) {
        const auto names = NameFilter::ofRecords(typedName, modules);
        for (const ModuleRef& one : modules) {
            std::vector<const Record*> records;
            for (const Record& record : one.module->records())
                if (names.accepts(one.ref.log->strings[record.name]))
                    records.push_back(&record);
            if (!records.empty())
                m_records.emplace_back(one.module, std::move(records));
        }
    }

    [[nodiscard]] bool empty() const noexcept { return m_records.empty(); }
    [[nodiscard]] const ModuleSpec& spec() const noexcept { return *m_spec; }

    /// Empty if no record has a value for any of the counters.
    [[nodiscard]] std::optional<double> total(std::string_view pattern) const {
        std::optional<double> sum;
        for (const auto& [module, records] : m_records)
            for (const CounterId counter : module->counters(pattern))
                for (const Record* record : records)
                    if (const auto number = module->number(*record, counter))
                        sum = sum.value_or(0) + *number;
        return sum;
    }

    /// Each bar leads to the records with the most of its counters.
    [[nodiscard]] std::function<Link(std::size_t)> links(std::vector<std::string> patterns) const {
        return [spec = m_spec, name = m_typedName, ofBars = std::move(patterns)](std::size_t bar) {
            return Link{"records",
                        {{"module", std::string(spec->name)},
                         {"name", name},
                         {"counter", fmt::format("^{}({})$", spec->prefix,
                                                 fmt::join(expandNames(ofBars.at(bar)), "|"))},
                         {"layout", "long"},
                         {"order", "largest"}}};
        };
    }

private:
    const ModuleSpec* m_spec;
    std::string m_typedName;
    std::vector<std::pair<const Module*, std::vector<const Record*>>> m_records;
};

std::optional<BarChart> accessSizeChart(const ChosenRecords& records) {
    BarChart chart{.categories = {"0-100", "100-1K", "1K-10K", "10K-100K", "100K-1M", "1M-4M",
                                  "4M-10M", "10M-100M", "100M-1G", "1G+"},
                   .series = {{"Read", Hue::Orange}, {"Write", Hue::Blue}},
                   .categoryTitle = "Access size (bytes)",
                   .value = {"Operations", ColumnKind::Integer}};
    std::vector<std::string> patterns;
    double all = 0;
    for (const std::string& bin : expandNames(kSizeBins)) {
        patterns.push_back("SIZE_{READ,WRITE}_{,AGG_}" + bin);
        for (const Direction direction : kDirections) {
            const std::string name = direction == Direction::Read ? "READ" : "WRITE";
            const double count =
                records.total(fmt::format("SIZE_{}_{{,AGG_}}{}", name, bin)).value_or(0);
            chart.series[indexOf(direction)].values.push_back(count);
            all += count;
        }
    }
    if (all == 0)
        return {};
    chart.link = records.links(std::move(patterns));
    return chart;
}

BarChart operationChart(const ChosenRecords& records) {
    BarChart chart{.series = {{"Calls", Hue::Teal}},
                   .categoryTitle = "Operation",
                   .value = {"Calls", ColumnKind::Integer}};
    std::vector<std::string> patterns;
    for (const auto& [name, pattern] : operationBarsOf(records.spec().id)) {
        if (const auto total = records.total(pattern)) {
            chart.categories.emplace_back(name);
            chart.series.front().values.push_back(*total);
            patterns.emplace_back(pattern);
        }
    }
    chart.link = records.links(std::move(patterns));
    return chart;
}

} // namespace

void fillOperationPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange /*range*/) {
    const Job& job = panel.job();
    const std::vector<LogRef> logs = chooseLogs(panel, *trace);
    std::vector<std::vector<ModuleRef>> byModule;
    std::vector<std::string> choices{"all"};
    for (const ModuleSpec& spec : moduleSpecs()) {
        std::vector<ModuleRef> modules;
        for (const LogRef& log : logs)
            if (!log.log->module(spec.id).records().empty())
                modules.push_back({log, &log.log->module(spec.id)});
        if (modules.empty() || operationBarsOf(spec.id).empty())
            continue;
        byModule.push_back(std::move(modules));
        choices.emplace_back(spec.name);
    }
    if (byModule.empty())
        return panel.addParagraph("operations_note", "This log counts no operations.");
    const std::string chosen = panel.choice("module", "Module", std::move(choices));
    const std::string name = panel.text("name", "Name", "pattern");
    const std::string chart = panel.choice("chart", "Chart", {"both", "sizes", "counts"});

    bool isEmpty = true;
    for (const std::vector<ModuleRef>& modules : byModule) {
        job.checkpoint();
        const ModuleSpec& spec = specOf(modules.front().module->id);
        if (chosen != "all" && chosen != spec.name)
            continue;
        const ChosenRecords records(modules, name);
        if (records.empty())
            continue;
        isEmpty = false;
        const std::string key = asciiLower(spec.prefix);
        noteIfPartial(panel, modules);
        std::optional<BarChart> sizes = chart == "counts" ? std::nullopt : accessSizeChart(records);
        const bool showsCounts = chart != "sizes" || !sizes;
        if (sizes)
            panel.add(key + "sizes", fmt::format("{} access sizes", spec.name), std::move(*sizes));
        if (showsCounts)
            panel.add(key + "operations", fmt::format("{} operation counts", spec.name),
                      operationChart(records));
    }
    if (isEmpty)
        panel.addParagraph("operations_note", "No record matches the name.");
}

} // namespace stallview::darshan
