#include "core/base/quantile.h"
#include "core/formats/darshan/panels/filters.h"
#include "core/formats/darshan/panels/panels.h"
#include "core/formats/darshan/panels/top_rows.h"
#include "core/formats/darshan/records/io_figures.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace stallview::darshan {
namespace {

constexpr std::size_t kMostWideColumns = 1000;
constexpr std::size_t kNotChosen = SIZE_MAX;

/// The records and counters that pass the filters.
class RecordSelection {
public:
    struct Entry {
        const ModuleRef* owner = nullptr;
        const Record* record = nullptr;
        const std::vector<std::size_t>* columnOfCounter = nullptr;

        [[nodiscard]] std::string name() const { return owner->ref.log->title(*record); }
        /// Calls `visit(column, position)` for each chosen counter that the record has.
        template <class Visit>
        void forEachCounter(Visit&& visit) const {
            const std::vector<CounterId>& shape = owner->module->countersOf(*record);
            for (std::size_t position = 0; position < shape.size(); ++position)
                if (const std::size_t column = (*columnOfCounter)[shape[position]];
                    column != kNotChosen)
                    visit(column, position);
        }
        [[nodiscard]] Value value(std::size_t position) const {
            return owner->module->valueAt(*record, position);
        }
        [[nodiscard]] std::optional<double> number(std::size_t position) const {
            return owner->module->numberAt(*record, position);
        }
    };

    RecordSelection(PanelBuilder& panel, const std::vector<ModuleRef>& modules, const Job& job)
        : m_columnsOfModule(modules.size()) {
        const auto names = NameFilter::ofRecords(panel.text("name", "Name", "pattern"), modules);
        const RankFilter ranks(panel.text("rank", "Rank", "0, 4-7, -1"));
        const auto chosen =
            NameFilter::ofCounters(panel.text("counter", "Counter", "pattern"), modules);
        std::map<std::string_view, std::size_t> columnOfName;
        for (std::size_t i = 0; i < modules.size(); ++i) {
            const Module& module = *modules[i].module;
            m_columnsOfModule[i].assign(module.counterNames.size(), kNotChosen);
            for (const std::vector<CounterId>& shape : module.shapes) {
                for (const CounterId id : shape) {
                    const std::string_view name = module.counterNames[id];
                    if (m_columnsOfModule[i][id] != kNotChosen || !chosen.accepts(name))
                        continue;
                    const auto [known, isNew] = columnOfName.try_emplace(name, counters.size());
                    if (isNew)
                        counters.emplace_back(name);
                    m_columnsOfModule[i][id] = known->second;
                }
            }
            for (const Record& record : module.records()) {
                job.checkpoint();
                if (!counters.empty() && ranks.accepts(record.rank) &&
                    names.accepts(modules[i].ref.log->strings[record.name]))
                    entries.push_back({&modules[i], &record, &m_columnsOfModule[i]});
            }
        }
    }

    std::vector<std::string> counters; ///< by column
    std::vector<Entry> entries;

private:
    std::vector<std::vector<std::size_t>> m_columnsOfModule;
};

const Column kNameColumn{"name", "Name", ColumnKind::Text};
const Column kRankColumn{"rank", "Rank", ColumnKind::Id};
const Column kCounterColumn{"counter", "Counter", ColumnKind::Text};

std::vector<Column> listLong(const RecordSelection& selection, TopRows& rows, const Job& job) {
    for (const RecordSelection::Entry& entry : selection.entries) {
        job.checkpoint();
        entry.forEachCounter([&](std::size_t column, std::size_t position) {
            rows.offer(entry.number(position), [&] {
                return TopRows::LinkedRow{{entry.name(), entry.record->rank,
                                           selection.counters[column], entry.value(position)},
                                          {.name = entry.name()}};
            });
        });
    }
    return {kNameColumn, kRankColumn, kCounterColumn, {"value", "Value", ColumnKind::Real}};
}

/// The first counter decides the order.
std::vector<Column> listWide(const RecordSelection& selection, TopRows& rows, const Job& job) {
    std::vector<Column> columns{kNameColumn, kRankColumn};
    const std::size_t shown = std::min(selection.counters.size(), kMostWideColumns);
    for (const std::string& counter : std::span(selection.counters).first(shown)) {
        const CounterType type = counterType(counter);
        columns.push_back({counter, counter,
                           type == CounterType::Integer ? ColumnKind::Integer
                           : type == CounterType::Real  ? ColumnKind::Real
                                                        : ColumnKind::Text});
    }
    columns.push_back({"record_id", "Record id", ColumnKind::Text});
    for (const RecordSelection::Entry& entry : selection.entries) {
        job.checkpoint();
        std::optional<double> score;
        entry.forEachCounter([&](std::size_t column, std::size_t position) {
            score = column == 0 ? entry.number(position) : score;
        });
        rows.offer(score, [&] {
            std::vector<Value> cells{entry.name(), entry.record->rank};
            cells.resize(columns.size());
            entry.forEachCounter([&](std::size_t column, std::size_t position) {
                if (column < shown)
                    cells[column + 2] = entry.value(position);
            });
            cells.back() = std::to_string(entry.record->id);
            return TopRows::LinkedRow{std::move(cells), {.name = entry.name()}};
        });
    }
    return columns;
}

const std::vector<Column> kStatistics{
    {"sum", "Sum", ColumnKind::Real},    {"count", "Count", ColumnKind::Integer},
    {"mean", "Mean", ColumnKind::Real},  {"std", "Std. dev.", ColumnKind::Real},
    {"min", "Min", ColumnKind::Real},    {"p25", "25%", ColumnKind::Real},
    {"median", "50%", ColumnKind::Real}, {"p75", "75%", ColumnKind::Real},
    {"max", "Max", ColumnKind::Real}};

/// In the order of kStatistics, and as pandas defines them. NaN where there is no answer.
std::array<double, 9> describeValues(std::vector<double>& values) {
    const auto count = static_cast<double>(values.size());
    const auto sum = static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L));
    const double mean = sum / count;
    double squares = 0;
    for (const double value : values)
        squares += (value - mean) * (value - mean);
    const double deviation = count > 1 ? std::sqrt(squares / (count - 1)) : NAN;
    return {sum,
            count,
            mean,
            deviation,
            quantileOf(values, 0),
            quantileOf(values, 0.25),
            quantileOf(values, 0.5),
            quantileOf(values, 0.75),
            quantileOf(values, 1)};
}

Value statisticCell(double value, bool preferInteger) {
    if (!std::isfinite(value))
        return {};
    if (preferInteger && value == static_cast<double>(clampedInteger(value)))
        return clampedInteger(value);
    return value;
}

/// A row for each group and counter, since different counters do not add up to anything.
std::vector<Column> listGroups(const RecordSelection& selection, const std::string& group,
                               std::size_t orderingStatistic, TopRows& rows, const Job& job) {
    std::map<Value, std::vector<const RecordSelection::Entry*>> groups;
    for (const RecordSelection::Entry& entry : selection.entries)
        groups[group == "rank"   ? Value(entry.record->rank)
               : group == "name" ? Value(entry.name())
                                 : Value()]
            .push_back(&entry);

    std::vector<std::vector<double>> values(selection.counters.size());
    for (const auto& members : groups) {
        for (const RecordSelection::Entry* entry : members.second) {
            job.checkpoint();
            entry->forEachCounter([&](std::size_t column, std::size_t position) {
                if (const auto number = entry->number(position))
                    values[column].push_back(*number);
            });
        }
        for (std::size_t column = 0; column < values.size(); ++column) {
            if (values[column].empty())
                continue;
            job.checkpoint();
            const auto statistics = describeValues(values[column]);
            values[column].clear();
            rows.offer(statistics[orderingStatistic], [&] {
                const std::string& counter = selection.counters[column];
                const ModuleRef& owner = *members.second.front()->owner;
                TopRows::LinkedRow row{{},
                                       {"records",
                                        {{"module", std::string(owner.module->name())},
                                         {"counter", counter},
                                         {"order", "largest"}}}};
                if (group != "counter") {
                    const RecordSelection::Entry& first = *members.second.front();
                    row.cells.push_back(members.first);
                    row.link.settings[group] =
                        group == "name" ? first.name() : std::to_string(first.record->rank);
                }
                row.cells.emplace_back(counter);
                for (std::size_t i = 0; i < statistics.size(); ++i)
                    row.cells.push_back(statisticCell(
                        statistics[i], kStatistics[i].kind == ColumnKind::Integer ||
                                           counterType(counter) != CounterType::Real));
                return row;
            });
        }
    }
    std::vector<Column> columns;
    if (group != "counter")
        columns.push_back(group == "rank" ? kRankColumn : kNameColumn);
    columns.push_back(kCounterColumn);
    columns.insert(columns.end(), kStatistics.begin(), kStatistics.end());
    return columns;
}

std::size_t chooseStatistic(PanelBuilder& panel) {
    std::vector<std::string> keys;
    keys.reserve(kStatistics.size());
    for (const Column& column : kStatistics)
        keys.push_back(column.key);
    return panel.choiceIndex("by", "By", keys);
}

} // namespace

void fillRecordPanel(PanelBuilder& panel, const TracePtr& trace, TimeRange /*range*/) {
    const Job& job = panel.job();
    const auto modules =
        chooseModule(panel, chooseLogs(panel, *trace), [](const Module&) { return true; });
    if (modules.empty())
        return panel.addParagraph("records_note", "This log has no records with counters.");
    const RecordSelection selection(panel, modules, job);
    const std::string group =
        panel.choice("group", "Group by", {"none", "counter", "rank", "name"});
    const bool grouped = group != "none";
    const bool wide = !grouped && panel.choice("layout", "Layout", {"wide", "long"}) == "wide";
    const std::string order = panel.choice("order", "Order", {"log", "largest", "smallest"});
    const std::size_t statistic = grouped && order != "log" ? chooseStatistic(panel) : 0;
    TopRows rows(order == "log"       ? TopRows::Order::AsGiven
                 : order == "largest" ? TopRows::Order::Largest
                                      : TopRows::Order::Smallest,
                 panel.rowLimit(1000));
    std::vector<Column> columns = grouped ? listGroups(selection, group, statistic, rows, job)
                                  : wide  ? listWide(selection, rows, job)
                                          : listLong(selection, rows, job);
    noteIfPartial(panel, modules);
    if (wide && selection.counters.size() > kMostWideColumns)
        panel.addParagraph("columns_note",
                           fmt::format("The first {} of {} counters.", kMostWideColumns,
                                       selection.counters.size()));
    std::move(rows).appendTo(panel, "records", "", std::move(columns));
}

} // namespace stallview::darshan
