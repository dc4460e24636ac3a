#include "core/diagnosis/threads/thread_run.h"

#include "core/base/interval_set.h"
#include "core/base/sorting.h"
#include "core/base/stable_sort.h"
#include "core/diagnosis/cause_kinds.h"

#include <array>
#include <bit>

namespace stallview {
namespace {

struct Stretch {
    TimeRange range;
    LaneId lane = 0;
};
/// Time by kind and name.
using Ledger = TotalsBy<std::pair<std::string_view, std::string_view>, Stretch>;

bool runsBuildSteps(const Trace& trace, const Lane& lane) {
    constexpr std::size_t kMostRows = 4;
    for (std::size_t row = 0; row < std::min(lane.rows.size(), kMostRows); ++row) {
        for (std::size_t i = 0; i < lane.rows[row].size(); ++i) {
            if (trace.labels[lane.rows[row].label(i)].role == SliceRole::BuildStep)
                return true;
        }
    }
    return false;
}

void findWorkers(ThreadRun& run, TimeRange range) {
    // A thread that lives for less than this part of the longest life would only add empty time.
    constexpr Nanos kBriefestLife = 200;
    const Trace& trace = run.trace;
    std::optional<TimeRange> span;
    Nanos longest = 0;
    for (LaneId id = 0; id < trace.lanes.size(); ++id) {
        const Lane& lane = trace.lanes[id];
        const TimeRange life = lifetimeOf(lane).clipped(range);
        const bool isWorker =
            lane.role == LaneRole::Worker && (!run.isBuild || runsBuildSteps(trace, lane));
        // A build's slots are there from its start, whether or not they have a step in the range.
        if (isWorker && (life.length() > 0 || run.isBuild))
            run.workers.push_back({id, life});
        if (life.length() > 0 && (isWorker || (run.isBuild && lane.kind == LaneKind::Nested))) {
            span = span ? span->united(life) : life;
            longest = std::max(longest, life.length());
        }
    }
    run.span = span.value_or(TimeRange{});
    for (WorkerTime& worker : run.workers)
        worker.life = worker.life.clipped(run.span);
    std::erase_if(run.workers, [&](const WorkerTime& worker) {
        return !span || (!run.isBuild && worker.life.length() < longest / kBriefestLife);
    });
}

std::size_t mostSearchesIn(const ThreadRun& run) {
    constexpr std::size_t kMostSearches = 20'000;
    constexpr std::size_t kMostLaneVisits = 1'000'000;
    return std::min(kMostSearches, kMostLaneVisits / run.attribution.wakeUps().lanesCompared());
}

/// Returns the shortest wait that is worth a search for its reason. The searches of all longer ones
/// take a bounded time together.
Nanos shortestSearched(const ThreadRun& run, const Job& job) {
    std::array<std::size_t, 65> byMagnitude{};
    for (const WorkerTime& worker : run.workers) {
        job.checkpoint();
        run.trace.lanes[worker.lane].waits.forEach(run.span, 0, [&](const Wait& wait, std::size_t) {
            ++byMagnitude[std::bit_width(static_cast<std::uint64_t>(wait.duration))];
        });
    }
    const std::size_t most = mostSearchesIn(run);
    std::size_t count = 0;
    for (int bits = 62; bits > 0; --bits) {
        if ((count += byMagnitude[bits]) > most)
            return Nanos{1} << bits;
    }
    return 0;
}

Nanos timeInSlices(const Trace& trace, const Lane& lane, TimeRange range, const Job& job) {
    // An event loop's task that never ends has lost its end, and says nothing about the time after.
    const bool hasLostEnd =
        std::any_of(lane.rows.begin(), lane.rows.end(), [&trace](const Row& row) {
            const Label last = row.empty() ? Label{} : trace.labels[row.label(row.size() - 1)];
            return last.role == SliceRole::EventTask && last.has(Label::Unfinished);
        });
    std::vector<TimeRange> outermost;
    Checkpoints checkpoints(job);
    for (const Row& row : lane.rows) {
        const IndexRange indices = row.touching(range);
        for (std::size_t i = indices.first; i < indices.last; ++i) {
            checkpoints.step();
            if (hasLostEnd ? !trace.isUnfinished(row.label(i)) : row.nesting(i).depth == 0)
                outermost.push_back({row.start(i), row.end(i)});
        }
    }
    return IntervalSet(std::move(outermost)).within(range);
}

/// Books all of one worker's time in the span.
class WorkerAccount {
public:
    WorkerAccount(const ThreadRun& run, WorkerTime& worker) : m_run(run), m_worker(worker) {}

    void bookLife(const Job& job) {
        const Trace& trace = m_run.trace;
        const Lane& lane = trace.lanes[m_worker.lane];
        Nanos reach = m_worker.life.begin;
        Nanos waited = 0;
        Nanos waitedOutsideSlices = 0;
        bool gapsAreWaits = false;
        Checkpoints checkpoints(job);
        lane.waits.forEach(m_worker.life, 0, [&](const Wait& wait, std::size_t) {
            checkpoints.step();
            const TimeRange range = wait.range().clipped({reach, m_worker.life.end});
            if (range.length() == 0)
                return;
            reach = range.end;
            waited += range.length();
            const std::string_view category = trace.category(wait.label);
            gapsAreWaits = gapsAreWaits || category == kind::kIdle;
            waitedOutsideSlices += wait.slice == 0 || category == kind::kFlow ? range.length() : 0;
            if (wait.duration >= m_run.shortestSearched)
                return bookWait(wait, range);
            book(m_run.attribution.kindOf(m_worker.lane, wait), {}, range);
            unsearched += range.length();
        });
        const Nanos rest = m_worker.life.length() - waited;
        const Nanos untraced =
            gapsAreWaits ? 0
                         : std::clamp<Nanos>(m_worker.life.length() -
                                                 timeInSlices(trace, lane, m_worker.life, job) -
                                                 waitedOutsideSlices,
                                             0, rest);
        m_worker.working = rest - untraced;
        ledger.add({kind::kWorking, {}}, m_worker.working, {m_worker.life, m_worker.lane});
        ledger.add({kind::kUntraced, {}}, untraced, {m_worker.life, m_worker.lane});
    }

    /// `last` is the worker whose work ends last.
    void bookMargins(const WorkerTime& last) {
        const LaneId lane = m_worker.lane;
        const TimeRange before{m_run.span.begin, m_worker.life.begin};
        if (before.length() > 0)
            bookMargin({lane, before, m_run.attribution.reasonForLateStart(lane, before),
                        Pause::Place::BeforeFirstSlice});
        const TimeRange after{m_worker.life.end, m_run.span.end};
        const bool isBlamed =
            last.life.end > after.begin && m_run.attribution.wakeUps().nodeOf(lane) ==
                                               m_run.attribution.wakeUps().nodeOf(last.lane);
        const TimeRange blamed =
            isBlamed ? last.life.clipped(after) : TimeRange{after.end, after.end};
        if (blamed.length() > 0)
            bookMargin({lane, blamed, m_run.attribution.reasonForEarlyEnd(blamed, last.lane),
                        Pause::Place::AfterLastSlice});
        book(marginKind(), {}, {after.begin, blamed.begin});
        book(marginKind(), {}, {blamed.end, after.end});
    }

    Ledger ledger;
    std::vector<Pause> pauses;
    Nanos unsearched = 0;

private:
    /// A build's slot is idle before its first step, but a thread does not exist yet.
    [[nodiscard]] std::string_view marginKind() const {
        return m_run.isBuild ? kind::kIdle : kind::kAbsent;
    }

    void book(std::string_view kind, std::string_view name, TimeRange range) {
        if (range.length() > 0)
            ledger.add({kind, name}, range.length(), {range, m_worker.lane});
    }

    void bookWait(const Wait& wait, TimeRange range) {
        const Pause& pause = pauses.emplace_back(
            Pause{m_worker.lane, range, m_run.attribution.reasonFor(m_worker.lane, wait),
                  Pause::Place::Between, m_run.trace.isUnfinished(wait.label)});
        book(pause.reason.kind, pause.reason.name, pause.explained());
        const TimeRange rest{pause.explained().end, range.end};
        if (pause.reason.kind == kind::kStraggler)
            book(kindAfterLastArrival(pause.reason), m_run.trace.name(wait.label), rest);
        else
            book(kind::kIdle, {}, rest);
    }

    void bookMargin(const Pause& pause) {
        book(marginKind(), m_run.isBuild ? pause.reason.name : "", pause.range);
        if (pause.reason.wakeUp)
            pauses.push_back(pause);
    }

    const ThreadRun& m_run;
    WorkerTime& m_worker;
};

bool isLost(std::string_view kind) {
    return kind != kind::kWorking && kind != kind::kUntraced && kind != kind::kAbsent &&
           kind != kind::kJoin;
}

std::vector<BudgetPart> partsOf(const Ledger& ledger) {
    constexpr std::size_t kMostNamed = 8;
    constexpr Nanos kSmallestNamed = 200;
    std::vector<BudgetPart> parts;
    std::size_t named = 0;
    for (const Ledger::Entry& entry : ledger.ranked()) {
        const std::string_view kind = entry.key.first;
        const bool keepsName = !entry.key.second.empty() &&
                               entry.total >= ledger.total() / kSmallestNamed &&
                               named++ < kMostNamed;
        const auto rest = std::find_if(parts.begin(), parts.end(), [kind](const BudgetPart& part) {
            return part.kind == kind && part.name.empty();
        });
        if (!keepsName && rest != parts.end())
            rest->total = saturatingAdd(rest->total, entry.total);
        else if (entry.total > 0)
            parts.push_back({std::string(kind), std::string(keepsName ? entry.key.second : ""),
                             entry.total, isLost(kind),
                             Link{.range = entry.example.range, .lane = entry.example.lane}});
    }
    stableSort(parts, [](const BudgetPart& a, const BudgetPart& b) {
        return std::pair(a.kind == kind::kWorking, a.total) >
               std::pair(b.kind == kind::kWorking, b.total);
    });
    return parts;
}

std::string resourceOf(const ThreadRun& run) {
    if (run.isBuild)
        return "job slot";
    if (hasRole(run.trace, SliceRole::Negotiation))
        return "tensor";
    return run.workers.size() > 1 && run.attribution.collectives().rankCount() == run.workers.size()
               ? "rank"
               : "thread";
}

} // namespace

const WorkerTime* ThreadRun::worker(LaneId lane) const noexcept {
    const auto found =
        std::partition_point(workers.begin(), workers.end(),
                             [lane](const WorkerTime& each) { return each.lane < lane; });
    return found != workers.end() && found->lane == lane ? &*found : nullptr;
}

ThreadRun accountForThreads(const Trace& trace, const WaitAttribution& attribution, TimeRange range,
                            const Job& job) {
    ThreadRun run{trace, attribution, {}, hasRole(trace, SliceRole::BuildStep)};
    findWorkers(run, range);
    run.shortestSearched = shortestSearched(run, job);
    std::vector<WorkerAccount> accounts;
    accounts.reserve(run.workers.size());
    for (WorkerTime& worker : run.workers)
        accounts.emplace_back(run, worker);
    const auto last = std::max_element(
        run.workers.begin(), run.workers.end(),
        [](const WorkerTime& a, const WorkerTime& b) { return a.life.end < b.life.end; });
    parallelFor(job, accounts.size(), [&](std::size_t i) {
        accounts[i].bookLife(job);
        accounts[i].bookMargins(*last);
    });
    Ledger ledger;
    for (const WorkerAccount& account : accounts) {
        ledger.add(account.ledger);
        run.unsearched = saturatingAdd(run.unsearched, account.unsearched);
        run.pauses.insert(run.pauses.end(), account.pauses.begin(), account.pauses.end());
    }
    sortRecords(run.pauses, job,
                [](const Pause& a, const Pause& b) { return a.range.end < b.range.end; });
    run.budget = {resourceOf(run), run.workers.size(), run.span.length(), partsOf(ledger)};
    return run;
}

TimeRange excerptOf(const ThreadRun& run) {
    const WaitList* fullest = nullptr;
    IndexRange indices;
    std::size_t all = 0;
    for (const WorkerTime& worker : run.workers) {
        const WaitList& waits = run.trace.lanes[worker.lane].waits;
        const IndexRange own{waits.firstStartingFrom(run.span.begin),
                             waits.firstStartingFrom(run.span.end)};
        all += own.size();
        if (own.size() > indices.size()) {
            indices = own;
            fullest = &waits;
        }
    }
    if (fullest == nullptr)
        return run.span;
    // Half of the searches are left over, in case the other workers wait more often there.
    const std::size_t count =
        std::clamp<std::size_t>(indices.size() * mostSearchesIn(run) / all / 2, 1, indices.size());
    const std::size_t first = indices.first + (indices.size() - count) / 2;
    return TimeRange{fullest->at(first).start, fullest->at(first + count - 1).end()}.clipped(
        run.span);
}

} // namespace stallview
