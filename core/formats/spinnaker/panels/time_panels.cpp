#include "core/base/stable_sort.h"
#include "core/formats/spinnaker/panels/panels.h"
#include "core/formats/spinnaker/timeline.h"

#include <algorithm>
#include <map>
#include <set>

namespace stallview::spinnaker {
namespace {

const Column kCategoryColumn{"category", "Category"};
const Column kWorkColumn{"work", "Work"};
const Column kAlgorithmColumn{"algorithm", "Algorithm"};
const Column kUsesColumn{"count", "Count", ColumnKind::Integer};
const Column kTotalColumn{"total_ns", "Total", ColumnKind::Duration};
const Column kTimedColumn{"algorithms_ns", "In algorithms", ColumnKind::Duration};
const Column kUnaccountedColumn{"unaccounted_ns", "Unaccounted", ColumnKind::Duration};
const Column kSimulatingColumn{"simulation_ns", "Simulating", ColumnKind::Duration};
const Column kExtractingColumn{"extraction_ns", "Extracting buffers", ColumnKind::Duration};
const Column kMachineOnColumn{"machine_on_ns", "Machine on", ColumnKind::Duration};
const Column kRunColumn{"n_run", "Run", ColumnKind::Id};
const Column kLoopColumn{"n_loop", "Loop", ColumnKind::Id};

/// The sums over some stages and their timers.
struct TimeSum {
    std::int64_t stages = 0;
    std::int64_t timers = 0;
    std::int64_t skipped = 0;
    std::int64_t failed = 0;
    std::optional<Nanos> recorded;
    std::optional<Nanos> machineOn;
    Nanos unaccounted = 0;
    Nanos userCode = 0;
    Nanos timed = 0;
    Nanos longest = 0;
    Nanos simulation = 0;
    Nanos extraction = 0;

    void add(const Stage& stage) {
        ++stages;
        unaccounted += stage.unaccounted();
        userCode += stage.isUserCode() ? stage.recorded.value_or(0) : 0;
        if (stage.recorded)
            recorded = recorded.value_or(0) + *stage.recorded;
        if (stage.recorded && stage.machineOn)
            machineOn = machineOn.value_or(0) + *stage.recorded;
    }
    void add(const Timer& timer) {
        ++timers;
        skipped += timer.outcome == Timer::Outcome::Skipped ? 1 : 0;
        failed += timer.outcome == Timer::Outcome::Failed ? 1 : 0;
        timed += timer.duration;
        longest = std::max(longest, timer.duration);
        simulation += timer.isSimulation() ? timer.duration : 0;
        extraction += timer.isBufferExtraction() ? timer.duration : 0;
    }
    void addWithTimers(const Provenance& file, const Stage& stage) {
        add(stage);
        for (const std::size_t timer : stage.timers)
            add(file.timers[timer]);
    }

    [[nodiscard]] Nanos length() const { return std::max(recorded.value_or(0), timed); }
    [[nodiscard]] Value unaccountedValue() const { return recorded ? Value(unaccounted) : Value(); }
    /// The flag stays 0 unless the script asks for the machine itself, so 0 does not mean off.
    [[nodiscard]] Value machineOnValue() const {
        return machineOn ? Value(*machineOn) : Value("not recorded");
    }
};

template <class Key>
std::vector<std::pair<Key, TimeSum>> longestFirst(const std::map<Key, TimeSum>& sums) {
    std::vector<std::pair<Key, TimeSum>> list(sums.begin(), sums.end());
    stableSort(list,
               [](const auto& a, const auto& b) { return a.second.length() > b.second.length(); });
    return list;
}

struct TimeSums {
    TimeSum whole;
    std::map<std::string, TimeSum> byCategory;
    std::map<std::string, TimeSum> byWork;
    std::map<std::string, TimeSum> byAlgorithm;
    std::map<std::pair<std::string, std::string>, TimeSum> byCategoryAndWork;
    std::map<std::int64_t, TimeSum> byReset;
    std::map<std::pair<std::int64_t, std::string>, TimeSum> byResetAndCategory;

    void add(const Provenance& file, const Stage& stage) {
        whole.addWithTimers(file, stage);
        byCategory[stage.category].addWithTimers(file, stage);
        if (stage.reset) {
            byReset[*stage.reset].addWithTimers(file, stage);
            byResetAndCategory[{*stage.reset, stage.category}].addWithTimers(file, stage);
        }
        for (const std::size_t index : stage.timers) {
            const Timer& timer = file.timers[index];
            byWork[workOf(file, timer)].add(timer);
            byAlgorithm[timer.algorithm].add(timer);
            byCategoryAndWork[{stage.category, workOf(file, timer)}].add(timer);
        }
    }
};

/// Links that highlight the slices named in each row's first column.
void linkRowsToNames(Table& table) {
    std::vector<std::string> names;
    names.reserve(table.rows.size());
    for (const std::vector<Value>& row : table.rows)
        names.push_back(std::get<std::string>(row.front()));
    table.link = [names = std::move(names)](std::size_t row) { return Link{.name = names[row]}; };
}

BarChart stageChart(const TimeSums& sums) {
    constexpr std::size_t kMostBars = 20;
    BarChart chart{.categoryTitle = "Category",
                   .value = {"Time", ColumnKind::Duration},
                   .stacked = true,
                   .horizontal = true};
    Series unaccounted{"Unaccounted", Hue::Slate};
    Series userCode{"The script's own code", Hue::Grey};
    for (const auto& [category, sum] : longestFirst(sums.byCategory)) {
        if (chart.categories.size() == kMostBars)
            break;
        chart.categories.push_back(category);
        unaccounted.values.push_back(static_cast<double>(sum.unaccounted));
        userCode.values.push_back(static_cast<double>(sum.userCode));
    }
    for (const auto& [work, sum] : longestFirst(sums.byWork)) {
        if (chart.series.size() == kMostBars)
            break;
        Series series{work, hueOfWork(work)};
        for (const std::string& category : chart.categories) {
            const auto part = sums.byCategoryAndWork.find({category, work});
            series.values.push_back(
                part == sums.byCategoryAndWork.end() ? 0 : static_cast<double>(part->second.timed));
        }
        chart.series.push_back(std::move(series));
    }
    if (sums.whole.recorded)
        chart.series.insert(chart.series.end(), {unaccounted, userCode});
    chart.link = [names = chart.categories](std::size_t bar) { return Link{.name = names[bar]}; };
    return chart;
}

void addTimerSums(PanelBuilder& panel, const ScriptView& view, const TimeSums& sums) {
    Table works{{kWorkColumn, kUsesColumn, kTotalColumn}};
    for (const auto& [work, sum] : longestFirst(sums.byWork))
        works.rows.push_back({work, sum.timers, sum.timed});
    panel.addTable("by_work", "By kind of work", std::move(works),
                   view.whyNo(Part::Timers, "No algorithm was timed."));
    if (sums.whole.timers == 0)
        return;

    Table pairs{{kCategoryColumn, kWorkColumn, kUsesColumn, kTotalColumn}};
    for (const auto& [key, sum] : longestFirst(sums.byCategoryAndWork))
        pairs.rows.push_back({key.first, key.second, sum.timers, sum.timed});
    panel.add("by_category_and_work", "By category and work", std::move(pairs));

    Table algorithms{{kAlgorithmColumn,
                      kUsesColumn,
                      kTotalColumn,
                      {"max_ns", "Longest", ColumnKind::Duration},
                      {"skipped", "Skipped", ColumnKind::Integer},
                      {"failed", "Failed", ColumnKind::Integer}}};
    for (const auto& [name, sum] : longestFirst(sums.byAlgorithm))
        algorithms.rows.push_back(
            {name, sum.timers, sum.timed, sum.longest, sum.skipped, sum.failed});
    linkRowsToNames(algorithms);
    panel.add("by_algorithm", "By algorithm", std::move(algorithms));
}

void addResetSums(PanelBuilder& panel, const TimeSums& sums) {
    Table resets{{kResetColumn, kTotalColumn, kTimedColumn, kMachineOnColumn}};
    for (const auto& [reset, sum] : sums.byReset)
        resets.rows.push_back({reset, valueOrNull(sum.recorded), sum.timed, sum.machineOnValue()});
    panel.addTable("by_reset", "By reset", std::move(resets),
                   "Timers record their reset only from version 7.4 of the tools.");
    if (sums.byReset.empty())
        return;
    Table pairs{{kResetColumn, kCategoryColumn, kTotalColumn, kTimedColumn}};
    for (const auto& [key, sum] : sums.byResetAndCategory)
        pairs.rows.push_back({key.first, key.second, valueOrNull(sum.recorded), sum.timed});
    panel.add("by_reset_and_category", "By reset and category", std::move(pairs));
}

/// Null, with the reason in the panel, if there are no timers to show.
const Provenance* timedFile(PanelBuilder& panel, const ScriptView& view) {
    const Provenance* file = view.script().global.get();
    if (file && !file->stages.empty())
        return file;
    panel.addParagraph("note", view.whyNo(Part::Timers, "Nothing was timed."));
    return nullptr;
}

Table timerTable(const PanelBuilder& panel, const ScriptView& view, const Provenance& file,
                 const std::function<bool(const Timer&)>& wanted) {
    Table table{{kAlgorithmColumn,
                 {"dur_ns", "Time", ColumnKind::Duration},
                 {"start_ns", "Start (estimated)", ColumnKind::Time},
                 kCategoryColumn,
                 kWorkColumn,
                 kResetColumn,
                 kRunColumn,
                 kLoopColumn,
                 {"outcome", "Outcome"},
                 {"reason", "Reason"}}};
    std::vector<TimeRange> ranges;
    for (const Timer& timer : file.timers) {
        panel.job().checkpoint();
        if (!wanted(timer) || !view.range().touches(timer.range()))
            continue;
        const Stage& stage = file.stages[timer.stage];
        table.rows.push_back({timer.algorithm, timer.duration, view.onClock(timer.start),
                              stage.category, workOf(file, timer), valueOrNull(stage.reset),
                              valueOrNull(stage.run), valueOrNull(stage.loop), timer.outcomeName(),
                              timer.reason ? Value(*timer.reason) : Value()});
        ranges.push_back(timer.range());
    }
    table.link = view.linksToTimes(std::move(ranges));
    return table;
}

} // namespace

void fillTime(PanelBuilder& panel, const ScriptView& view) {
    const Provenance* file = timedFile(panel, view);
    if (!file)
        return;
    std::set<std::int64_t> resets;
    for (const Stage& stage : file->stages)
        if (stage.reset)
            resets.insert(*stage.reset);
    std::vector<std::string> choices{"all"};
    for (const std::int64_t reset : resets)
        choices.push_back(std::to_string(reset));
    const std::optional<std::int64_t> reset =
        numberAfter("", chooseIfSeveral(panel, "reset", "Reset", choices, "all"));

    TimeSums sums;
    for (const Stage& stage : file->stages) {
        panel.job().checkpoint();
        if ((!reset || stage.reset == reset) && view.range().touches(stage.range))
            sums.add(*file, stage);
    }
    const TimeSum& whole = sums.whole;
    if (view.range() != TimeRange::all())
        panel.addParagraph("range", "Each stage that touches the range counts whole.");
    if (!whole.recorded && file->missing.contains(Part::Stages))
        panel.addParagraph("note", view.whyNo(Part::Stages, ""));
    Facts facts{{{kTimedColumn, whole.timed},
                 {kSimulatingColumn, whole.simulation},
                 {kExtractingColumn, whole.extraction},
                 {kMachineOnColumn, whole.machineOnValue()}}};
    if (whole.recorded)
        facts.entries.insert(
            facts.entries.begin(),
            {{kTotalColumn, *whole.recorded},
             {{"script_ns", "In the script's own code", ColumnKind::Duration}, whole.userCode},
             {kUnaccountedColumn, whole.unaccounted}});
    panel.add("totals", "", std::move(facts));
    panel.add("chart", "Where the time went", stageChart(sums));

    Table categories{
        {kCategoryColumn, kUsesColumn, kTotalColumn, kTimedColumn, kUnaccountedColumn}};
    for (const auto& [category, sum] : longestFirst(sums.byCategory))
        categories.rows.push_back(
            {category, sum.stages, valueOrNull(sum.recorded), sum.timed, sum.unaccountedValue()});
    linkRowsToNames(categories);
    panel.add("by_category", "By category", std::move(categories));
    addTimerSums(panel, view, sums);
    addResetSums(panel, sums);
}

void fillRuns(PanelBuilder& panel, const ScriptView& view) {
    const Provenance* file = timedFile(panel, view);
    if (!file)
        return;
    struct Run {
        TimeSum sum;
        TimeRange range;
        std::optional<std::int64_t> reset;
    };
    std::map<std::int64_t, Run> runs;
    for (const Stage& stage : file->stages) {
        if (!stage.isPartOfRun())
            continue;
        Run& run = runs.try_emplace(stage.run.value_or(0), Run{{}, stage.range, stage.reset})
                       .first->second;
        run.sum.addWithTimers(*file, stage);
        run.range.end = stage.range.end;
    }

    Table table{{kRunColumn, kResetColumn, kTotalColumn, kSimulatingColumn, kExtractingColumn,
                 kUnaccountedColumn}};
    BarChart chart{.series = {{"Simulating", Hue::Green},
                              {"Extracting buffers", Hue::Blue},
                              {"Other algorithms", Hue::SkyBlue},
                              {"Unaccounted", Hue::Slate}},
                   .categoryTitle = "Run",
                   .value = {"Time", ColumnKind::Duration},
                   .stacked = true};
    std::vector<TimeRange> ranges;
    for (const auto& [number, run] : runs) {
        if (!view.range().touches(run.range))
            continue;
        const TimeSum& sum = run.sum;
        table.rows.push_back({number, valueOrNull(run.reset), sum.timed + sum.unaccounted,
                              sum.simulation, sum.extraction, sum.unaccounted});
        chart.categories.push_back(std::to_string(number));
        const Nanos parts[] = {sum.simulation, sum.extraction,
                               sum.timed - sum.simulation - sum.extraction, sum.unaccounted};
        for (std::size_t i = 0; i < chart.series.size(); ++i)
            chart.series[i].values.push_back(static_cast<double>(parts[i]));
        ranges.push_back(run.range);
    }
    chart.link = table.link = view.linksToTimes(std::move(ranges));
    if (table.rows.size() > 1)
        panel.add("chart", "Time of each run", std::move(chart));
    panel.addTable("runs", "Runs", std::move(table), view.whyNo(Part::Stages, "No run began."));
    panel.addTable("run_times", "Each simulation",
                   timerTable(panel, view, *file, &Timer::isSimulation),
                   "No simulation was timed.");
    panel.addTable("buffer_extraction", "Each buffer extraction",
                   timerTable(panel, view, *file, &Timer::isBufferExtraction),
                   "No buffer extraction was timed.");
}

void fillTimers(PanelBuilder& panel, const ScriptView& view) {
    const std::string pattern =
        panel.text("algorithm", "Algorithm", "a whole name, or a pattern such as %report%");
    const std::string outcome =
        panel.choice("outcome", "Outcome", {"all", "done", "skipped", "failed"}, "all");
    const Provenance* file = timedFile(panel, view);
    if (!file)
        return;
    const auto wanted = [&](const Timer& timer) {
        return (pattern.empty() || isLike(pattern, timer.algorithm)) &&
               (outcome == "all" || outcome == timer.outcomeName());
    };
    panel.addTable("timers", "", timerTable(panel, view, *file, wanted),
                   view.whyNo(Part::Timers, file->timers.empty()
                                                ? "No algorithm was timed."
                                                : "No timer matches. % stands for any text."));
}

} // namespace stallview::spinnaker
