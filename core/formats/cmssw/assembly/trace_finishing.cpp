// The part of TimelineAssembler that makes a Trace of the steps so far, or of all of them.
#include "core/formats/cmssw/assembly/timeline_assembler.h"

namespace stallview::cmssw {
namespace {

void describeLog(TraceBuilder& builder, const LogInfo& log, std::size_t streams,
                 std::int64_t estimatedThreads) {
    Source& source = builder.source();
    source.wallClock = log.wallClock;
    source.meta.emplace_back("log", std::string(logKindName(log.kind)));
    if (log.kind != LogKind::Tracer && log.unit)
        source.meta.emplace_back("time_unit", log.unitName());
    source.meta.emplace_back("streams", static_cast<std::int64_t>(streams));
    recordThreads(source, {log.threads.value_or(estimatedThreads), !log.threads});
    source.meta.emplace_back("modules", static_cast<std::int64_t>(log.modules.size()));
    if (log.origin)
        builder.setOrigin(*log.origin);
    builder.diagnostics() = log.allDiagnostics();
}

} // namespace

void TimelineAssembler::listOpenCalls() {
    for (LaneId lane = 0; lane < m_lanes.size(); ++lane) {
        std::vector<Slice> open;
        for (const OpenCall& call : m_lanes[lane].parked.togetherWith(m_lanes[lane].open)) {
            // The gap after a stream's last event is no read.
            if (!call.step.has(Step::Estimated))
                open.push_back({call.step.time, 0, call.label, call.id, call.arguments});
        }
        m_builder.setOpen(lane, std::move(open));
    }
}

Trace TimelineAssembler::snapshot(const Job& job) {
    flush();
    const auto lock = m_queue->storeAndLock(m_builder);
    listOpenCalls();
    m_builder.layOut(job);
    return TimelineAssembler(*this).build(job);
}

Trace TimelineAssembler::finish(const Job& job) && {
    for (LaneId lane = 0; lane < m_lanes.size(); ++lane) {
        fetchParkedCalls(lane);
        // Nothing still runs in a job that has ended, so the finishes of its open calls were lost.
        for (std::size_t i = m_lanes[lane].open.size(); m_log->jobEnded && i-- > 0;) {
            if (!m_lanes[lane].open[i].step.has(Step::Estimated))
                abandon(lane, i);
        }
    }
    if (!m_log->jobEnded)
        addOpenWaits();
    flush();
    const auto lock = m_queue->storeAndLock(m_builder);
    listOpenCalls();
    for (LaneId lane = 0; lane < m_lanes.size(); ++lane) {
        dropEarlyFinishes(lane);
        for (const OpenCall& call : m_lanes[lane].open) {
            if (!call.step.has(Step::Estimated))
                m_diagnostics.warn({"unfinished_job",
                                    "the job was killed or is still running: calls were still "
                                    "running where the log ends"},
                                   describe(call.step));
        }
    }
    return std::move(*this).build(job);
}

Trace TimelineAssembler::build(const Job& job) && {
    m_transitions.finish(m_builder);
    describeLog(m_builder, *m_log, m_lanes.size() - (m_globalLane == kNoLane ? 0 : 1),
                m_contention.estimatedThreads());
    m_builder.diagnostics().add(m_diagnostics);
    std::vector<std::string> labels;
    labels.reserve(m_log->modules.size());
    for (std::uint32_t module = 0; module < m_log->modules.size(); ++module)
        labels.push_back(m_log->modules[module].label);
    m_transitions.table().setModuleLabels(std::move(labels));
    m_builder.source().arguments = std::make_shared<EventTable>(std::move(m_transitions.table()));
    return std::move(m_builder).build(job);
}

} // namespace stallview::cmssw
