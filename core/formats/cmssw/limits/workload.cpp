#include "core/formats/cmssw/limits/workload.h"

#include "core/base/quantile.h"

namespace stallview::cmssw {
namespace {

class WorkloadBuilder {
public:
    WorkloadBuilder(const JobOutline& outline, const JobStructure& structure,
                    const Excerpt& excerpt, const IntervalSet& full)
        : m_outline(&outline), m_structure(&structure), m_excerpt(&excerpt), m_full(&full) {}

    Workload build(const Job& job) && {
        std::size_t place = m_excerpt->firstEvent;
        Nanos lastEnd = -kTimeLimit;
        for (const EventCalls& calls : callsByEvent(*m_excerpt)) {
            job.checkpoint();
            lastEnd = std::max(lastEnd, m_outline->events[place].range.end);
            addEvent(m_outline->events[place++], calls);
        }
        if (m_workload.events.empty())
            return {};
        addSourceTimes();
        const std::vector<LoopEvent>& events = m_outline->events;
        const Nanos begin = events[m_excerpt->firstEvent].read.begin;
        const Nanos next = place < events.size() ? events[place].read.begin : lastEnd;
        m_workload.shortestRecorded = std::min(next, lastEnd) - begin;
        m_workload.longestRecorded = lastEnd - begin;
        return std::move(m_workload);
    }

private:
    void addEvent(const LoopEvent& event, const EventCalls& calls) {
        const auto first = static_cast<std::uint32_t>(m_workload.tasks.size());
        const std::vector<std::uint32_t> finishers = lastFinishers(calls);
        for (std::size_t i = 0; i < calls.size(); ++i)
            m_workload.tasks.push_back(taskOf(*calls[i], finishers[i] == kNoCall
                                                             ? event.read.end
                                                             : calls[finishers[i]]->range.end));
        std::vector<Dependencies::Edge> edges = m_structure->dependencies.edgesOf(calls);
        std::stable_sort(edges.begin(), edges.end(),
                         [](auto a, auto b) { return a.from < b.from; });
        for (const Dependencies::Edge edge : edges) {
            Task& from = m_workload.tasks[first + edge.from];
            if (from.lastSuccessor == 0)
                from.firstSuccessor = static_cast<std::uint32_t>(m_workload.successors.size());
            m_workload.successors.push_back(first + edge.to);
            from.lastSuccessor = static_cast<std::uint32_t>(m_workload.successors.size());
            ++m_workload.tasks[first + edge.to].inputs;
        }
        m_workload.events.push_back({event.read.length(), 0, event.lumi, first,
                                     static_cast<std::uint32_t>(m_workload.tasks.size())});
    }

    /// `lastFinish` is when the event last finished something before the call was ready.
    [[nodiscard]] Task taskOf(const Call& call, Nanos lastFinish) const {
        Task task{.cost = call.range.length(),
                  .module = call.module,
                  .resource = m_structure->resources.of(call),
                  .event = static_cast<std::uint32_t>(m_workload.events.size()),
                  .kind = call.kind};
        if (call.kind == CallKind::External)
            return task;
        const bool queues = task.resource != SerialResources::kNone;
        TimeRange gap{lastFinish, queues ? call.ready : call.range.begin};
        gap.begin = lastEndWithin(*m_full, gap);
        if (call.kind == CallKind::Read)
            gap.begin = lastEndWithin(m_excerpt->sourceBusy, gap);
        // A long gap holds no thread, so none of it is charged as a handover.
        if (gap.length() <= kLongestHandover)
            task.cost += gap.length();
        else
            task.delay = gap.length();

        const TransitionCall* other = m_outline->globalCallEndingIn(gap);
        if (other != nullptr && task.delay > 0 && other->range.overlap(gap) > gap.length() / 4)
            task.delayedBy = other->module;
        const TimeRange wait{call.ready, call.range.begin};
        other = queues ? m_outline->globalCallEndingIn(wait) : nullptr;
        if (other != nullptr && other->module == call.module) {
            task.delay += other->range.overlap(wait);
            task.delayedBy = call.module;
        }
        return task;
    }

    void addSourceTimes() {
        std::vector<Nanos> unlogged;
        for (std::size_t place = m_excerpt->firstEvent; place < m_excerpt->lastEvent; ++place)
            unlogged.push_back(unloggedSourceTime(*m_outline, *m_excerpt, *m_full, place).length());
        const Nanos usual = medianOf(unlogged);
        for (std::size_t i = 0; i < unlogged.size(); ++i) {
            WorkloadEvent& event = m_workload.events[i];
            if (m_outline->lumis[event.lumi].firstEvent == m_excerpt->firstEvent + i)
                event.lumiChange = std::max<Nanos>(0, unlogged[i] - usual);
            event.source += unlogged[i] - event.lumiChange;
        }
    }

    const JobOutline* m_outline;
    const JobStructure* m_structure;
    const Excerpt* m_excerpt;
    const IntervalSet* m_full;
    Workload m_workload;
};

} // namespace

Workload workloadOf(const JobOutline& outline, const JobStructure& structure,
                    const Excerpt& excerpt, const IntervalSet& full, const Job& job) {
    return WorkloadBuilder(outline, structure, excerpt, full).build(job);
}

} // namespace stallview::cmssw
