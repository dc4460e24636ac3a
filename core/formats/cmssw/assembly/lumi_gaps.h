#pragma once

#include "core/formats/cmssw/step.h"

#include <optional>

namespace stallview::cmssw {

/// Finds the times that one stream spends with nothing to do between its events of two lumis.
class LumiGaps {
public:
    /// Takes the start or finish of an event, a transition's call or the source's call.
    void note(const Step& step) noexcept {
        const bool isEvent = step.action == Action::Span && step.phase == Phase::Event;
        if (!step.has(Step::Finish)) {
            if (m_idleSince && step.time - *m_idleSince > m_longest.length())
                m_longest = {*m_idleSince, step.time};
            m_idleSince.reset();
            m_betweenEvents &= !isEvent;
        } else if (m_betweenEvents || isEvent) {
            m_betweenEvents = true;
            m_idleSince = step.time;
        }
    }

    /// Call it after note() for an event's start. Returns the longest gap before the event, if that
    /// is long enough to see and the event is of another lumi.
    [[nodiscard]] std::optional<TimeRange> gapBefore(EventId event) noexcept {
        constexpr Nanos kShortestShown = 10 * kMillisecond;
        const TimeRange gap = m_longest;
        const bool isNewLumi = event.run != m_last.run || event.lumi != m_last.lumi;
        m_longest = {};
        m_last = event;
        return isNewLumi && gap.length() >= kShortestShown ? std::optional(gap) : std::nullopt;
    }

private:
    std::optional<Nanos> m_idleSince;
    TimeRange m_longest;
    EventId m_last;
    bool m_betweenEvents = false;
};

} // namespace stallview::cmssw
