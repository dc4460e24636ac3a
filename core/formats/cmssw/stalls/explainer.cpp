#include "core/formats/cmssw/stalls/explainer.h"

#include "core/formats/cmssw/limits/serial_resources.h"
#include "core/formats/cmssw/slice_scan.h"
#include "core/formats/cmssw/stalls/stall_sentence.h"

#include <map>
#include <mutex>
#include <set>

namespace stallview::cmssw {
namespace {

// How much of what is still unexplained an activity must cover to be blamed at all. What the
// waiting module needs itself is good evidence; anything else has to last for most of the wait.
constexpr double kOwnResourceShare = 0.2;
constexpr double kBystanderShare = 0.5;
/// Other modules at the same resource are looked for if over one part in this many is unexplained.
constexpr Nanos kLeastRestOfSharers = 10;

/// Hands out the time of one stall to causes, the first to claim it first.
class StallLedger {
public:
    explicit StallLedger(TimeRange stall) : m_left{stall}, m_leftTime(stall.length()) {}

    /// `activities` are in order of start.
    void claim(WaitKind kind, const std::vector<Activity>& activities, double leastShare) {
        const std::size_t blamesBefore = m_blames.size();
        std::vector<TimeRange> left;
        Nanos claimed = 0;
        auto first = activities.begin();
        for (TimeRange gap : m_left) {
            for (; first != activities.end() && first->range.begin < gap.end; ++first) {
                const TimeRange part{std::max(gap.begin, first->range.begin),
                                     std::min(gap.end, first->range.end)};
                if (part.length() <= 0)
                    continue;
                if (part.begin > gap.begin)
                    left.push_back({gap.begin, part.begin});
                m_blames.push_back({{part, first->slice, first->name}, kind});
                claimed += part.length();
                gap.begin = part.end;
                if (first->range.end > gap.end)
                    break; // it may reach into the next gap too
            }
            if (gap.length() > 0)
                left.push_back(gap);
        }
        if (static_cast<double>(claimed) < leastShare * static_cast<double>(m_leftTime))
            return m_blames.resize(blamesBefore);
        m_left = std::move(left);
        m_leftTime -= claimed;
    }

    [[nodiscard]] Nanos timeLeft() const noexcept { return m_leftTime; }
    [[nodiscard]] std::vector<Blame> blames() && {
        std::sort(m_blames.begin(), m_blames.end(), [](const Blame& a, const Blame& b) {
            return a.activity.range.begin < b.activity.range.begin;
        });
        return std::move(m_blames);
    }

private:
    std::vector<TimeRange> m_left;
    Nanos m_leftTime;
    std::vector<Blame> m_blames;
};

/// One kind of evidence; with a name, only one module's.
using EvidenceKey = std::pair<WaitKind, StringId>;

/// What each label's slices are evidence of, if anything.
std::vector<std::optional<EvidenceKey>> classifyLabels(const Trace& trace) {
    // The reader has marked each module that ever waited for itself.
    std::set<StringId> maybeSerialised;
    for (LabelId label = 0; label < trace.labels.size(); ++label) {
        if (trace.category(label) == kindName(WaitKind::Serialised))
            maybeSerialised.insert(trace.labels[label].name);
    }
    std::vector<std::optional<EvidenceKey>> keys(trace.labels.size());
    for (LabelId id = 0; id < keys.size(); ++id) {
        const Label& label = trace.labels[id];
        const Phase phase = phaseNamed(trace.category(id));
        if (label.has(Label::Estimated))
            continue;
        if (label.state == Reading)
            keys[id] = {WaitKind::Source, 0};
        else if (label.state == ExternalWork)
            keys[id] = {WaitKind::External, label.name};
        else if (label.state == RunningEvent && maybeSerialised.contains(label.name))
            keys[id] = {WaitKind::Serialised, label.name};
        else if (label.state == RunningOther && isBoundary(phase))
            keys[id] = {WaitKind::Boundary, 0};
        else if (label.state == RunningOther && phase == Phase::EventSetup)
            keys[id] = {WaitKind::EventSetup, 0};
    }
    return keys;
}

class JobExplainer final : public Explainer {
public:
    JobExplainer(TracePtr trace, const Job& job)
        : m_trace(std::move(trace)),
          m_holdsThread(
              labelsWhere(*m_trace, [&](LabelId id) { return holdsThread(*m_trace, id); })) {
        std::vector<std::vector<LaneId>> lanes(m_trace->sources.size());
        for (LaneId lane = 0; lane < m_trace->lanes.size(); ++lane)
            lanes[m_trace->lanes[lane].source].push_back(lane);
        const auto keys = classifyLabels(*m_trace);
        const auto chosen = labelsWhere(*m_trace, [&](LabelId id) { return keys[id].has_value(); });
        for (std::size_t source = 0; source < lanes.size(); ++source) {
            m_evidence.push_back(gather(lanes[source], keys, chosen, job));
            m_fullThreads.emplace_back(*m_trace, lanes[source],
                                       threadsOf(m_trace->sources[source]).count, m_holdsThread);
        }
    }

    Explanation explain(const Stall& stall, Detail detail) const override {
        const std::vector<Blame> blames = blamesFor(stall);
        Explanation explanation;
        for (const Blame& blame : blames) {
            const std::string_view kind = kindName(blame.kind);
            const std::string_view name = m_trace->strings[blame.activity.name];
            std::vector<Cause>& causes = explanation.causes;
            if (!causes.empty() && causes.back().range.end == blame.activity.range.begin &&
                causes.back().kind == kind && causes.back().name == name)
                causes.back().range.end = blame.activity.range.end;
            else
                causes.push_back({blame.activity.range, std::string(kind), std::string(name)});
        }
        if (detail == Detail::Full)
            describeStall(*m_trace, stall, blames, explanation);
        return explanation;
    }

private:
    using Indexes = std::map<EvidenceKey, ActivityIndex>;

    [[nodiscard]] Indexes gather(const std::vector<LaneId>& lanes,
                                 const std::vector<std::optional<EvidenceKey>>& keys,
                                 const std::vector<char>& chosen, const Job& job) const {
        std::map<EvidenceKey, std::vector<Activity>> lists;
        for (const LaneId lane : lanes) {
            forEachChosen(
                *m_trace, lane, chosen, job, [&](const Row& row, SliceRef ref, LabelId id) {
                    const Activity activity{
                        {row.start(ref.index), row.end(ref.index)}, ref, m_trace->labels[id].name};
                    if (activity.range.length() == 0)
                        return;
                    lists[*keys[id]].push_back(activity);
                    if (keys[id]->first == WaitKind::External)
                        lists[{WaitKind::External, 0}].push_back(activity);
                });
        }
        Indexes indexes;
        std::vector<std::pair<ActivityIndex*, std::vector<Activity>*>> work;
        work.reserve(lists.size());
        for (auto& [key, list] : lists)
            work.emplace_back(&indexes[key], &list);
        parallelFor(job, work.size(), [&](std::size_t i) {
            *work[i].first = ActivityIndex(std::move(*work[i].second));
        });
        return indexes;
    }

    /// The calls during `stall` of all the modules that take turns with `module` at one resource.
    /// The resources are the verdict's, and are inferred only once a stall needs them.
    [[nodiscard]] std::vector<Activity> callsOfSharers(StringId module, const Stall& stall) const {
        if (m_evidence.size() != 1 || !m_evidence[0].contains({WaitKind::Serialised, module}))
            return {};
        std::call_once(m_resourcesKnown, [this] {
            const Job job{.threads = 1};
            const JobOutline outline = outlineOf(*m_trace, job);
            m_resources = SerialResources(excerptsOf(*m_trace, outline, outline.loop, job),
                                          threadsOf(m_trace->sources[0]).count, job);
        });
        std::vector<Activity> calls;
        for (const SerialResource& resource : m_resources.all()) {
            const std::vector<StringId>& sharers = resource.modules;
            if (sharers.size() < 2 || std::count(sharers.begin(), sharers.end(), module) == 0)
                continue;
            for (const StringId sharer : sharers) {
                const auto found = m_evidence[0].find({WaitKind::Serialised, sharer});
                if (found == m_evidence[0].end())
                    continue;
                const std::vector<Activity> own = found->second.during(stall.range());
                calls.insert(calls.end(), own.begin(), own.end());
            }
        }
        std::sort(calls.begin(), calls.end(), [](const Activity& a, const Activity& b) {
            return a.range.begin < b.range.begin;
        });
        return calls;
    }

    [[nodiscard]] std::vector<Blame> blamesFor(const Stall& stall) const {
        const SourceId source = m_trace->lanes[stall.lane].source;
        const StringId name = m_trace->labels[stall.label].name;
        const bool isRead = m_trace->strings[name] == kDelayedReadName;
        StallLedger ledger(stall.range());
        // What is left after that is the framework handing over, and not worth a search.
        const auto unsettled = [&] { return ledger.timeLeft() > stall.duration / 100; };
        const auto claim = [&](EvidenceKey key, double leastShare, const auto& counts) {
            const auto found = m_evidence[source].find(key);
            // Something of one module's is a resource only if streams take turns at it.
            if (!unsettled() || found == m_evidence[source].end() ||
                (key.second != 0 && !found->second.oneAtATime()))
                return;
            std::vector<Activity> activities = found->second.during(stall.range());
            std::erase_if(activities, std::not_fn(counts));
            ledger.claim(key.first, activities, leastShare);
        };
        const auto any = [](const Activity&) { return true; };
        const auto here = [&](const Activity& other) { return other.slice.lane == stall.lane; };
        const auto sameModule = [&](const Activity& other) { return other.name == name; };

        if (isRead) {
            claim({WaitKind::Source, 0}, kOwnResourceShare, std::not_fn(here));
        } else {
            claim({WaitKind::Boundary, 0}, kOwnResourceShare, sameModule);
            claim({WaitKind::Serialised, name}, kOwnResourceShare, std::not_fn(here));
            claim({WaitKind::External, name}, kOwnResourceShare, std::not_fn(here));
            if (ledger.timeLeft() > stall.duration / kLeastRestOfSharers)
                ledger.claim(WaitKind::Serialised, callsOfSharers(name, stall), kOwnResourceShare);
        }
        claim({WaitKind::Boundary, 0}, kBystanderShare, any);
        if (unsettled())
            ledger.claim(WaitKind::Threads, m_fullThreads[source].during(stall.range()),
                         kBystanderShare);
        if (isRead)
            claim({WaitKind::EventSetup, 0}, kBystanderShare, any);
        claim({WaitKind::External, 0}, kBystanderShare, here);
        return std::move(ledger).blames();
    }

    TracePtr m_trace;
    std::vector<char> m_holdsThread;
    std::vector<Indexes> m_evidence; // by source, as jobs share nothing
    std::deque<FullThreads> m_fullThreads;
    mutable std::once_flag m_resourcesKnown;
    mutable SerialResources m_resources;
};

} // namespace

std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job) {
    return std::make_shared<JobExplainer>(trace, job);
}

} // namespace stallview::cmssw
