#include "core/formats/cmssw/contention.h"

#include <numeric>

namespace stallview::cmssw {

Contention::Guess Contention::guess(const Step& step, Nanos since, bool externalWork) {
    const bool isRead = step.action == Action::Read;
    const Use& own = useOf(step);
    if ((isRead || (step.phase == Phase::Event && !own.overlapsItself)) && own.usedSince(since))
        return {isRead ? WaitKind::Source : WaitKind::Serialised,
                own.last.end > since ? own.lastSlice : 0};

    // What ended early in the wait cannot have been what held it up.
    const Nanos middle = std::midpoint(since, step.time);
    if (m_boundary.usedSince(middle))
        return {WaitKind::Boundary};
    if (m_lastFull > middle)
        return {WaitKind::Threads};
    if (isRead && m_eventSetup.usedSince(middle))
        return {WaitKind::EventSetup};
    return {externalWork ? WaitKind::External : WaitKind::Unexplained};
}

std::int64_t Contention::estimatedThreads() const {
    // Lines that reach the file out of order make it seem, briefly, that more calls run.
    const Nanos busy =
        std::accumulate(m_timeAtLevel.begin(), m_timeAtLevel.end(), Nanos{0}, saturatingAdd);
    Nanos atOrAbove = 0;
    for (std::size_t level = m_timeAtLevel.size(); level-- > 1;) {
        atOrAbove = saturatingAdd(atOrAbove, m_timeAtLevel[level]);
        if (atOrAbove > busy / 1000)
            return static_cast<std::int64_t>(level);
    }
    return 1;
}

} // namespace stallview::cmssw
