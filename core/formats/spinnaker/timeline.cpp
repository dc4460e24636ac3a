#include "core/formats/spinnaker/timeline.h"

#include "core/base/text.h"
#include "core/io/argument_store.h"
#include "core/io/json_writer.h"
#include "core/model/building/trace_builder.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace stallview::spinnaker {
namespace {

enum TimelineState : StateId {
    Running,
    OtherWork,
    TurningOn,
    Loading,
    LoadingData,
    Compressing,
    ExpandingSynapses,
    Control,
    Extracting,
    Reporting,
    Failed,
    Skipped,
    Unaccounted,
    StageSpan,
};

const std::vector<State>& timelineStates() {
    static const std::vector<State> states{
        {"running", Hue::Green},
        {"other work", Hue::SkyBlue},
        {"turning on machine", Hue::Violet},
        {"loading", Hue::Orange},
        {"loading data", Hue::Yellow},
        {"compressing", Hue::Pink},
        {"expanding synapses", Hue::Brown},
        {"control", Hue::Teal},
        {"extracting", Hue::Blue},
        {"reporting", Hue::Olive},
        {"failed", Hue::Crimson},
        {"skipped", Hue::Grey, StateRole::Waiting},
        {"unaccounted", Hue::Slate, StateRole::Waiting},
        {"stage", Hue::Grey, StateRole::Span},
    };
    return states;
}

TimelineState stateOfWork(std::string_view work) {
    constexpr std::pair<std::string_view, TimelineState> kPrefixes[] = {
        {"running", Running},
        {"turning on", TurningOn},
        {"loading data", LoadingData},
        {"loading", Loading},
        {"compressing", Compressing},
        {"expanding", ExpandingSynapses},
        {"control", Control},
        {"extracting", Extracting},
        {"reporting", Reporting},
        {"bitfield", Compressing},
        {"machine_generation", TurningOn},
        {"data_generation", LoadingData},
    };
    const std::string lower = asciiLower(work);
    for (const auto& [prefix, state] : kPrefixes)
        if (lower.starts_with(prefix))
            return state;
    return OtherWork;
}

class TimelineBuilder {
public:
    explicit TimelineBuilder(const Provenance& file)
        : m_file(file), m_builder("spinnaker", timelineStates()),
          m_scriptGroup(m_builder.addGroup({"Script", 0, "script"})),
          m_stageGroup(m_builder.addGroup({"Stages", 1, "stages"})) {}

    Trace build(Source source, const Job& job) && {
        addRuns();
        for (const Stage& stage : m_file.stages) {
            job.checkpoint();
            addStage(stage, job);
        }
        addLog(job);
        m_arguments->seal();
        source.arguments = m_arguments;
        m_builder.source() = std::move(source);
        m_builder.diagnostics() = m_file.diagnostics;
        m_builder.rule().description = "the script blocked in one algorithm, the simulation aside";
        m_builder.setStackTitle("Algorithms");
        m_builder.setOrigin(0);
        return std::move(m_builder).build(job);
    }

private:
    using Fields = std::initializer_list<std::pair<std::string_view, Value>>;

    ArgumentRef arguments(Fields fields) {
        std::string text;
        JsonWriter json(text);
        json.beginObject();
        for (const auto& [key, value] : fields)
            if (!std::holds_alternative<std::monostate>(value))
                json.key(key).value(value);
        json.endObject();
        return m_arguments->add(text);
    }

    Slice sliceOf(TimeRange range, LabelId label, ArgumentRef reference = 0) {
        return {range.begin, range.length(), label, m_builder.newSliceIds(), reference};
    }

    /// Resets, runs and loops, each as the stretches of stages that share its number.
    void addRuns() {
        using Stretches = std::vector<std::pair<std::int64_t, TimeRange>>;
        const auto extend = [](Stretches& stretches, std::int64_t number, TimeRange range) {
            if (stretches.empty() || stretches.back().first != number)
                stretches.emplace_back(number, range);
            stretches.back().second.end = range.end;
        };
        Stretches resets;
        Stretches runs;
        std::vector<Stretches> loopsOfRun;
        for (const Stage& stage : m_file.stages) {
            if (stage.reset)
                extend(resets, *stage.reset, stage.range);
            if (!stage.isPartOfRun())
                continue;
            extend(runs, stage.run.value_or(0), stage.range);
            loopsOfRun.resize(runs.size());
            if (stage.loop)
                extend(loopsOfRun.back(), *stage.loop, stage.range);
        }
        if (runs.empty())
            return;

        const LaneId lane =
            m_builder.addLane({.group = m_scriptGroup, .name = "Runs", .kind = LaneKind::Outline});
        const auto add = [&](const Stretches& stretches, std::string_view noun) {
            for (const auto& [number, range] : stretches)
                m_builder.addSlice(
                    lane, sliceOf(range, m_builder.label(fmt::format("{} {}", noun, number),
                                                         asciiLower(noun), StageSpan)));
        };
        if (resets.size() > 1)
            add(resets, "Reset");
        add(runs, "Run");
        for (const Stretches& loops : loopsOfRun)
            if (loops.size() > 1)
                add(loops, "Loop");
    }

    LaneId laneOf(const std::string& category) {
        const auto [entry, isNew] = m_lanes.try_emplace(category);
        if (isNew)
            entry->second = m_builder.addLane(
                {.group = m_stageGroup, .name = category, .sortIndex = std::ssize(m_lanes)});
        return entry->second;
    }

    void addStage(const Stage& stage, const Job& job) {
        const LaneId lane = laneOf(stage.category);
        const Slice slice = sliceOf(
            stage.range,
            m_builder.label(stage.category, "stage", StageSpan, stage.id ? 0 : Label::Estimated),
            arguments({{"category_id", valueOrNull(stage.id)},
                       {"n_reset", valueOrNull(stage.reset)},
                       {"n_run", valueOrNull(stage.run)},
                       {"n_loop", valueOrNull(stage.loop)},
                       {"machine_on", stage.machineOn ? Value(1) : Value()}}));
        if (stage.isOpen())
            m_builder.addUnfinished(lane, slice);
        else
            m_builder.addSlice(lane, slice);

        const bool showsGaps = stage.unaccounted() > 0;
        const LabelId gapLabel = m_builder.label("Unaccounted", "unaccounted", Unaccounted,
                                                 stage.timers.empty() ? 0 : Label::Estimated);
        Nanos cursor = stage.range.begin;
        const auto addGapUntil = [&](Nanos end) {
            if (showsGaps && end > cursor)
                m_builder.addSlice(lane, sliceOf({cursor, end}, gapLabel));
        };
        for (const std::size_t index : stage.timers) {
            job.checkpoint();
            const Timer& timer = m_file.timers[index];
            addGapUntil(timer.start);
            addTimer(lane, stage, timer);
            cursor = timer.range().end;
        }
        addGapUntil(stage.range.end);
    }

    [[nodiscard]] TimelineState stateOf(const Timer& timer) const {
        if (timer.outcome != Timer::Outcome::Done)
            return timer.outcome == Timer::Outcome::Failed ? Failed : Skipped;
        if (timer.work.empty() && (timer.isSimulation() || timer.isBufferExtraction()))
            return timer.isSimulation() ? Running : Extracting;
        return stateOfWork(workOf(m_file, timer));
    }

    void addTimer(LaneId lane, const Stage& stage, const Timer& timer) {
        const bool failed = timer.outcome == Timer::Outcome::Failed;
        const std::string& work = workOf(m_file, timer);
        const Slice slice = sliceOf(
            timer.range(), m_builder.label(timer.algorithm, work, stateOf(timer), Label::Estimated),
            arguments({{failed ? "failure" : "skip_reason",
                        timer.reason ? Value(*timer.reason) : Value()},
                       {"timer_id", timer.id},
                       {"n_reset", valueOrNull(stage.reset)},
                       {"n_run", valueOrNull(stage.run)},
                       {"n_loop", valueOrNull(stage.loop)},
                       {"position", timer.logLine ? "estimated from its log line"
                                                  : "estimated: as early as possible"}}));
        m_builder.addSlice(lane, slice);
        if (timer.outcome != Timer::Outcome::Skipped && !timer.isSimulation())
            m_builder.addWait(lane, {timer.start, timer.duration,
                                     m_builder.label(timer.algorithm, work, stateOf(timer)),
                                     slice.id, slice.id});
    }

    /// A lane for each level, so that a warning is not lost among the rest.
    void addLog(const Job& job) {
        std::map<std::int64_t, LaneId> lanes;
        for (const LogLine& line : m_file.log) {
            job.checkpoint();
            const std::string level = m_file.levelName(line.level);
            const std::int64_t rank = std::clamp<std::int64_t>(line.level / 10, 0, 5);
            const auto [lane, isNew] = lanes.try_emplace(rank);
            if (isNew)
                lane->second = m_builder.addLane({.group = m_scriptGroup,
                                                  .name = "Log " + m_file.levelName(rank * 10),
                                                  .kind = LaneKind::Outline,
                                                  .sortIndex = 6 - rank});
            const TimelineState state = rank >= 4 ? Failed : rank == 3 ? Loading : StageSpan;
            m_builder.addInstant(lane->second, line.time,
                                 m_builder.label(line.message, level, state, Label::Estimated),
                                 arguments({{"level", level}, {"timestamp", line.stamp}}));
        }
    }

    const Provenance& m_file;
    TraceBuilder m_builder;
    GroupId m_scriptGroup;
    GroupId m_stageGroup;
    std::shared_ptr<ArgumentStore> m_arguments = std::make_shared<ArgumentStore>();
    std::map<std::string, LaneId> m_lanes;
};

Source sourceOf(const std::string& path, const ProvenancePtr& file) {
    Source source{.path = path, .data = file};
    source.meta.emplace_back("generation", generationName(file->generation));
    if (file->isData && !file->isGlobal)
        source.meta.emplace_back("n_reset", file->reset());
    if (!file->log.empty())
        source.meta.emplace_back("first_log_time", file->log.front().stamp);
    if (const auto versions = file->rows.find(Part::Versions); versions != file->rows.end())
        for (const std::vector<Value>& row : versions->second)
            source.meta.emplace_back(std::get<std::string>(row[0]), row[1]);
    return source;
}

} // namespace

Trace buildTimeline(const std::string& path, const ProvenancePtr& file, const Job& job) {
    return TimelineBuilder(*file).build(sourceOf(path, file), job);
}

const std::string& workOf(const Provenance& file, const Timer& timer) {
    return timer.work.empty() ? file.stages[timer.stage].category : timer.work;
}

Hue hueOfWork(std::string_view work) {
    return timelineStates()[stateOfWork(work)].hue;
}

} // namespace stallview::spinnaker
