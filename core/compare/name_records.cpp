#include "core/compare/name_records.h"

#include "core/analysis/canonical_name.h"
#include "core/analysis/self_time.h"
#include "core/base/sorting.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/gpu/gpu_run.h"
#include "core/diagnosis/steps.h"
#include "core/formats/darshan/findings/io_totals.h"
#include "core/import/argument_facts.h"
#include "core/import/producers/short_name.h"
#include "core/model/slice_arguments.h"

#include <unordered_map>
#include <utility>

namespace stallview {
namespace {

struct Phase {
    TimeRange range;
    PhaseTime NameRecord::*time = nullptr; ///< null for the profiler's margins
};

/// The phases and steps of a run on the clock of one rank.
struct Schedule {
    std::vector<Phase> phases; ///< in order; they cover all time
    std::vector<Nanos> stepStarts;

    [[nodiscard]] std::uint64_t stepAt(Nanos time) const {
        const auto next = std::upper_bound(stepStarts.begin(), stepStarts.end(), time);
        return static_cast<std::uint64_t>(std::max<std::ptrdiff_t>(1, next - stepStarts.begin())) -
               1;
    }
    [[nodiscard]] const Phase& phaseAt(Nanos time) const {
        return *std::find_if(phases.begin(), phases.end() - 1,
                             [time](const Phase& phase) { return time < phase.range.end; });
    }
};

Schedule scheduleOf(const Pace& pace, std::span<const Slice> steps, std::size_t warmUp) {
    constexpr TimeRange kAll{-kTimeLimit, kEndless};
    if (pace.unit == "job" && pace.startUp == 0 && pace.shutDown == 0)
        return {{{kAll, &NameRecord::steady}}};
    if (steps.size() <= warmUp)
        return {{{{kAll.begin, pace.range.begin}, &NameRecord::once},
                 {pace.range, &NameRecord::steady},
                 {{pace.range.end, kAll.end}, &NameRecord::once}}};
    const TimeRange steady{steps[warmUp].start, steps.back().end()};
    const Nanos first = steps.front().start;
    const TimeRange work{std::clamp(saturatingAdd(steady.begin, -pace.startUp), kAll.begin, first),
                         std::min(saturatingAdd(steady.end, pace.shutDown), kAll.end)};
    Schedule schedule{{{{kAll.begin, work.begin}},
                       {{work.begin, first}, &NameRecord::once},
                       {{first, steady.begin}, &NameRecord::warmUp},
                       {steady, &NameRecord::steady},
                       {{steady.end, work.end}, &NameRecord::once},
                       {{work.end, kAll.end}}}};
    schedule.stepStarts.reserve(steps.size());
    for (const Slice& step : steps.subspan(warmUp))
        schedule.stepStarts.push_back(step.start);
    return schedule;
}

bool repeatsOthers(const Lane& lane) {
    return lane.role == LaneRole::Summary || lane.role == LaneRole::Overhead;
}

class NameRecorder {
public:
    NameRecorder(NameRecords& records, const TracePtr& run, const Pace& pace,
                 std::uint64_t firstStep, const Job& job)
        : m_records(records), m_run(run), m_firstStep(firstStep), m_job(job),
          m_ofLabel(run->labels.size()), m_usual(scheduleOf(pace, {}, 0)),
          m_isJob(pace.unit == "job") {
        if (pace.unit != "step")
            return;
        const std::vector<RankSteps> ranks = findSteps(*run, job);
        const auto fullest =
            std::max_element(ranks.begin(), ranks.end(), [](const auto& a, const auto& b) {
                return a.steps.size() < b.steps.size();
            });
        if (fullest == ranks.end())
            return;
        const std::size_t warmUp =
            fullest->steps.size() - std::min<std::size_t>(pace.units, fullest->steps.size());
        m_usual = scheduleOf(pace, fullest->steps, warmUp);
        for (const RankSteps& rank : ranks) {
            if (rank.steps.size() == fullest->steps.size())
                m_ofRank.emplace(rank.rank, scheduleOf(pace, rank.steps, warmUp));
        }
    }

    void recordThreads() {
        const std::vector<Lane>& lanes = m_run->lanes;
        const bool hasOnlyOutlines = std::none_of(lanes.begin(), lanes.end(), [](const Lane& lane) {
            return !repeatsOthers(lane) && lane.kind != LaneKind::Outline && !lane.rows.empty();
        });
        for (const Lane& lane : lanes) {
            if (lane.role == LaneRole::Device || (repeatsOthers(lane) && !hasOnlyOutlines))
                continue;
            const bool hasOwnTime = hasOnlyOutlines || (lane.kind != LaneKind::Outline &&
                                                        lane.role != LaneRole::Background);
            const Schedule& schedule = scheduleFor(lane);
            for (const Phase& phase : schedule.phases) {
                walkNested(lane, phase.range, m_job, [&](const WalkedSlice& slice) {
                    recordSlice(lane, schedule, phase, slice, hasOwnTime);
                });
            }
        }
    }

    /// Work belongs to the step that launched it, however long it was queued.
    void recordDevices(bool byOperator) {
        const GpuRun gpus(m_run, m_job);
        SliceArguments arguments(*m_run);
        Checkpoints checkpoints(m_job);
        for (const GpuRun::Device& device : gpus.devices()) {
            const Schedule& schedule = scheduleFor(m_run->lanes[device.streams.front()]);
            for (const DeviceSlice& work : device.work.all) {
                checkpoints.step();
                const std::optional<SliceRef> launch = gpus.launchOf(work);
                const Nanos issued =
                    launch && !m_isJob ? m_run->slice(*launch).start : work.range.begin;
                const Nanos time = work.range.length();
                const Phase& phase = schedule.phaseAt(issued);
                Nanos own = time;
                for (NameRecord* record :
                     recordsOfWork(work, byOperator ? launch : std::nullopt, arguments)) {
                    if (m_spelled.emplace(record, work.label).second)
                        record->spellings.emplace(m_run->name(work.label));
                    record->isGated = record->works = true;
                    countCall(*record, phase, time);
                    bookTime(*record, phase, schedule.stepAt(issued), time, std::exchange(own, 0));
                }
            }
        }
    }

private:
    [[nodiscard]] const Schedule& scheduleFor(const Lane& lane) const {
        const std::string& node = m_run->sources[lane.source].node;
        const auto found = m_ofRank.find(node.empty() ? m_run->groups[lane.group].name : node);
        return found == m_ofRank.end() ? m_usual : found->second;
    }

    void recordSlice(const Lane& lane, const Schedule& schedule, const Phase& phase,
                     const WalkedSlice& slice, bool hasOwnTime) {
        const StateRole role = m_run->state(slice.label).role;
        const bool isStream = lane.kind == LaneKind::Concurrent;
        // An event's span grows with whatever is inside it, and would repeat the module to blame.
        if (m_run->isUnfinished(slice.label) || (isStream && role == StateRole::Span))
            return;
        NameRecord*& record = m_ofLabel[slice.label];
        if (record == nullptr) {
            record = &m_records[{canonicalName(m_run->name(slice.label))}];
            record->spellings.emplace(m_run->name(slice.label));
        }
        const bool waits = role == StateRole::Waiting;
        record->works |= !waits;
        record->isGated |= !waits || lane.role != LaneRole::Background;
        if (phase.range.contains(slice.start))
            countCall(*record, phase, slice.duration);
        const Nanos time = phase.range.overlap(slice.range());
        const Nanos own = isStream ? time : slice.self;
        bookTime(*record, phase, schedule.stepAt(slice.start), time,
                 hasOwnTime && !waits && role != StateRole::Offloaded ? own : 0);
    }

    static void countCall(NameRecord& record, const Phase& phase, Nanos duration) {
        ++record.count;
        record.total = saturatingAdd(record.total, duration);
        record.durations.push_back(duration);
        if (phase.time != nullptr)
            ++(record.*phase.time).count;
    }

    void bookTime(NameRecord& record, const Phase& phase, std::uint64_t step, Nanos time,
                  Nanos own) const {
        if (phase.time == nullptr || time == 0)
            return;
        PhaseTime& part = record.*phase.time;
        part.total = saturatingAdd(part.total, time);
        part.own = saturatingAdd(part.own, own);
        part.calls.add(time);
        if (phase.time != &NameRecord::steady)
            return;
        if (record.inSteps.empty() || record.inSteps.back().first != m_firstStep + step)
            record.inSteps.emplace_back(m_firstStep + step, 0);
        record.inSteps.back().second = saturatingAdd(record.inSteps.back().second, time);
    }

    NameRecord* deviceRecord(LabelId label, std::string shapes) {
        const auto [name, isNew] = m_shortNames.try_emplace(label);
        if (isNew)
            name->second = shortName(canonicalName(m_run->name(label)));
        return &m_records[{name->second, std::string(kOnDevice), std::move(shapes)}];
    }

    /// Returns the records of the operators around the launch, innermost first, or else the work's
    /// own. Kernels differ from one GPU to the next, but the operators that launch them do not.
    std::vector<NameRecord*> recordsOfWork(const DeviceSlice& work, std::optional<SliceRef> call,
                                           SliceArguments& arguments) {
        constexpr int kMostOperators = 8;
        std::vector<NameRecord*> records;
        for (int level = 0; work.state != state::Transfer && level < kMostOperators; ++level) {
            call = nearestInRole(*m_run, call, SliceRole::Operator);
            if (!call)
                break;
            const Slice slice = m_run->slice(*call);
            NameRecord*& record = m_ofOperator[slice.id];
            if (record == nullptr) {
                const std::string_view json = arguments.json(call->lane, slice);
                record = deviceRecord(slice.label,
                                      operatorFactsIn(m_run->name(slice.label), json).shapes);
            }
            if (std::ranges::find(records, record) == records.end())
                records.push_back(record);
            call = m_run->parent(*call);
        }
        if (records.empty())
            records.push_back(deviceRecord(work.label, {}));
        return records;
    }

    NameRecords& m_records;
    TracePtr m_run;
    std::uint64_t m_firstStep;
    const Job& m_job;
    std::vector<NameRecord*> m_ofLabel;
    Schedule m_usual;
    bool m_isJob;
    std::map<std::string, Schedule> m_ofRank;
    std::unordered_map<LabelId, std::string> m_shortNames;
    std::unordered_map<SliceId, NameRecord*> m_ofOperator;
    std::set<std::pair<const NameRecord*, LabelId>> m_spelled;
};

void recordFile(NameRecords& records, const darshan::IoTotal& file, std::uint64_t step) {
    // Runs often write to folders of their own, so the pattern leaves the folder out.
    const std::string pattern = file.pattern.substr(file.pattern.rfind('/') + 1);
    const Nanos time =
        saturatingAdd(saturatingAdd(file.readTime, file.writeTime), file.metadataTime);
    const auto calls = static_cast<std::uint64_t>(saturatingAdd(
        saturatingAdd(file.reads, file.writes), saturatingAdd(file.opens, file.stats)));
    NameRecord record{.steady = {calls, time, file.isHighest ? time : 0},
                      .count = calls,
                      .total = time,
                      .inSteps = {{step, time}},
                      .spellings = {file.file},
                      .isGated = file.isHighest,
                      .works = true,
                      .layer = file.layer,
                      .bytes = saturatingAdd(file.bytesRead, file.bytesWritten)};
    records[{pattern, file.isHighest ? "" : file.layer, file.file}].add(record);
}

} // namespace

void PhaseTime::add(const PhaseTime& other) {
    count += other.count;
    total = saturatingAdd(total, other.total);
    own = saturatingAdd(own, other.own);
    calls.add(other.calls);
}

void NameRecord::add(const NameRecord& other) {
    steady.add(other.steady);
    warmUp.add(other.warmUp);
    once.add(other.once);
    count += other.count;
    total = saturatingAdd(total, other.total);
    durations.insert(durations.end(), other.durations.begin(), other.durations.end());
    inSteps.insert(inSteps.end(), other.inSteps.begin(), other.inSteps.end());
    spellings.insert(other.spellings.begin(), other.spellings.end());
    isGated |= other.isGated;
    works |= other.works;
    if (layer.empty())
        layer = other.layer;
    bytes = saturatingAdd(bytes, other.bytes);
}

void recordNames(NameRecords& records, const TracePtr& run, const Pace& pace,
                 std::uint64_t firstStep, bool byOperator, const Job& job) {
    // Darshan's counters cover all of a job's I/O, and its slices only what DXT traced.
    const std::vector<darshan::IoTotal> files = darshan::ioTotalsOf(*run, TimeRange::all(), job);
    for (const darshan::IoTotal& file : files)
        recordFile(records, file, firstStep);
    if (!files.empty())
        return;
    job.requireMemory(run->totals.slices * 2 * sizeof(Nanos));
    NameRecorder recorder(records, run, pace, firstStep, job);
    recorder.recordThreads();
    if (hasDevices(*run))
        recorder.recordDevices(byOperator);
}

} // namespace stallview
