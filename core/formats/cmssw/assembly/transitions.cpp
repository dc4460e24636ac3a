#include "core/formats/cmssw/assembly/transitions.h"

#include "core/formats/cmssw/vocabulary.h"

#include <utility>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kRemembered = 64;

bool beginsRunOrLumi(Phase phase) {
    return phase == Phase::StreamBeginRun || phase == Phase::StreamBeginLumi ||
           phase == Phase::GlobalBeginRun || phase == Phase::GlobalBeginLumi;
}

/// The part of an event's numbers that applies to `phase`.
EventId numbersFor(Phase phase, EventId id) {
    if (phase == Phase::Event)
        return id;
    const bool ofRun = phase == Phase::StreamBeginRun || phase == Phase::StreamEndRun ||
                       phase == Phase::GlobalBeginRun || phase == Phase::GlobalEndRun;
    return {id.run, ofRun ? 0 : id.lumi, 0};
}

} // namespace

void Transitions::addLane(bool global) {
    if (global)
        m_globalLane = static_cast<LaneId>(m_lanes.size());
    m_lanes.emplace_back();
}

ArgumentRef Transitions::startSpan(LaneId lane, const Step& step, EventId id) {
    LaneState& state = m_lanes[lane];
    if (step.phase == Phase::Event) {
        closeEstimated(lane, Phase::Event);
        number(state, id);
        if (m_globalLane && !m_logHasSpans) {
            closeEstimated(*m_globalLane, Phase::Event);
            if (m_recentLumis.emplace(id.run, id.lumi).second)
                number(m_lanes[*m_globalLane], id);
            if (m_recentLumis.size() > kRemembered)
                m_recentLumis.erase(m_recentLumis.begin());
        }
        state.lastEvent = id;
    } else {
        m_logHasSpans = true;
    }
    if (m_table[state.current].id != id)
        state.current = id == EventId() ? 0 : m_table.add({id});
    if (step.has(Step::Global)) {
        if (m_globalSpans.size() == kRemembered)
            m_globalSpans.erase(m_globalSpans.begin());
        m_globalSpans.push_back({{.arguments = state.current}, step.phase, step.slot});
    }
    return state.current;
}

ArgumentRef Transitions::startSource(LaneId lane) {
    closeEstimated(lane, Phase::Event);
    LaneState& state = m_lanes[lane];
    std::erase_if(state.unnumbered, [](Unnumbered entry) { return entry.phase == Phase::Event; });
    state.current = m_table.add({});
    state.unnumbered.push_back({state.current, Phase::Event});
    return state.current;
}

ArgumentRef Transitions::startCall(TraceBuilder& builder, LaneId lane, const Step& step) {
    if (!isBoundary(step.phase))
        return 0;
    if (!m_logHasSpans) {
        OpenSpan& span = estimatedSpan(builder, lane, step);
        ++span.runningCalls;
        return span.slice.arguments;
    }
    if (!step.has(Step::Global))
        return current(lane);
    // Only compact files say which of several concurrent lumis a call is for.
    ArgumentRef newest = 0;
    for (auto span = m_globalSpans.rbegin(); span != m_globalSpans.rend(); ++span) {
        if (span->phase == step.phase && span->slot == step.slot)
            return span->slice.arguments;
        if (span->phase == step.phase && newest == 0)
            newest = span->slice.arguments;
    }
    return newest;
}

Transitions::OpenSpan& Transitions::estimatedSpan(TraceBuilder& builder, LaneId lane,
                                                  const Step& step) {
    LaneState& state = m_lanes[lane];
    for (OpenSpan& span : state.estimated) {
        if (span.phase == step.phase)
            return span;
    }
    // Global transitions of different lumis interleave, so only the streams' progress ends them.
    const bool global = step.has(Step::Global);
    if (!global) {
        closeEstimated(lane, step.phase);
        if (m_globalLane)
            closeEstimated(*m_globalLane, Phase::Event);
    }

    ArgumentRef arguments = 0;
    if (beginsRunOrLumi(step.phase)) {
        // An earlier one that is still unnumbered had no event here, and stays so.
        std::erase_if(state.unnumbered,
                      [&](Unnumbered entry) { return entry.phase == step.phase; });
        arguments = m_table.add({});
        state.unnumbered.push_back({arguments, step.phase});
    } else {
        const bool hadEvent = state.unnumbered.empty() || step.phase == Phase::StreamEndRun;
        if (!global && hadEvent)
            m_lastEnded = state.lastEvent;
        if ((global || hadEvent) && m_lastEnded.run != 0)
            arguments = m_table.add({numbersFor(step.phase, m_lastEnded)});
    }
    const std::string_view name = phaseName(step.phase);
    const LabelId label = builder.label(name, name, TransitionSpan, Label::Estimated);
    state.estimated.push_back(
        {{step.time, 0, label, builder.newSliceIds(), arguments}, step.phase});
    return state.estimated.back();
}

void Transitions::finishCall(LaneId lane, Phase phase, Nanos time) {
    for (OpenSpan& span : m_lanes[lane].estimated) {
        if (span.phase == phase) {
            --span.runningCalls;
            span.slice.duration = std::max(span.slice.duration, time - span.slice.start);
        }
    }
}

void Transitions::closeEstimated(LaneId lane, Phase except) {
    std::erase_if(m_lanes[lane].estimated, [&](const OpenSpan& span) {
        if (span.phase == except || (span.runningCalls > 0 && lane == m_globalLane))
            return false;
        m_closedSpans.emplace_back(lane, span.slice);
        return true;
    });
}

void Transitions::number(LaneState& lane, EventId id) {
    for (const Unnumbered entry : lane.unnumbered)
        m_table.setId(entry.ref, numbersFor(entry.phase, id));
    lane.unnumbered.clear();
}

std::vector<std::pair<LaneId, Slice>> Transitions::takeClosedSpans() {
    return std::exchange(m_closedSpans, {});
}

void Transitions::finish(TraceBuilder& builder) {
    for (LaneId lane = 0; lane < m_lanes.size(); ++lane) {
        for (const OpenSpan& span : std::exchange(m_lanes[lane].estimated, {})) {
            if (span.runningCalls > 0)
                builder.addUnfinished(lane, span.slice);
            else
                builder.addSlice(lane, span.slice);
        }
    }
}

} // namespace stallview::cmssw
