#pragma once

#include "core/formats/cmssw/vocabulary.h"

namespace stallview::cmssw {

/// Watches what a whole job is busy with as its steps go by, to estimate its threads and to give
/// each wait a kind at once. The explainer looks closer, but only at stalls.
class Contention {
public:
    /// A call takes a thread, or gives one back.
    void changeRunning(Nanos time, int change) {
        if (m_running > 0 && time > m_clock) {
            Nanos& held = m_timeAtLevel[m_running];
            held = saturatingAdd(held, time - m_clock);
            if (m_running >= m_peak && held >= kMillisecond) {
                m_peak = m_running;
                m_lastFull = time;
            }
        }
        m_clock = time;
        m_running += static_cast<std::size_t>(change);
        if (m_running >= m_timeAtLevel.size())
            m_timeAtLevel.resize(m_running + 1);
    }

    void started(const Step& step) { ++useOf(step).running; }
    void finished(const Step& step, const Slice& slice) {
        Use& use = useOf(step);
        --use.running;
        use.overlapsItself |= use.last.overlap(slice.range()) > 0;
        use.last = slice.range();
        use.lastSlice = slice.id;
    }

    struct Guess {
        WaitKind kind = WaitKind::Unexplained;
        SliceId cause = 0;
    };
    /// For the wait that began at `since` and that `step` ends. Call it before started().
    [[nodiscard]] Guess guess(const Step& step, Nanos since, bool externalWork) {
        const bool isRead = step.action == Action::Read;
        const Use& own = useOf(step);
        if ((isRead || (step.phase == Phase::Event && !own.overlapsItself)) && own.usedSince(since))
            return {isRead ? WaitKind::Source : WaitKind::Serialised,
                    own.last.end > since ? own.lastSlice : 0};

        // What ended early in the wait cannot have been what held it up.
        const Nanos middle = since + (step.time - since) / 2;
        if (m_boundary.usedSince(middle))
            return {WaitKind::Boundary};
        if (m_lastFull > middle)
            return {WaitKind::Threads};
        if (isRead && m_eventSetup.usedSince(middle))
            return {WaitKind::EventSetup};
        return {externalWork ? WaitKind::External : WaitKind::Unexplained};
    }

    /// For the wait of a module that became ready at `ready` and never started.
    [[nodiscard]] WaitKind guessOpen(const Step& ready) {
        const Use& own = useOf(ready);
        return !own.overlapsItself && own.running > 0 ? WaitKind::Serialised
                                                      : WaitKind::Unexplained;
    }

    /// The most calls that ran at once for more than a passing moment.
    [[nodiscard]] std::int64_t estimatedThreads() const;

private:
    /// Of something that calls may have to take turns at.
    struct Use {
        TimeRange last{-kTimeLimit, -kTimeLimit};
        SliceId lastSlice = 0;
        std::int32_t running = 0;
        bool overlapsItself = false;

        [[nodiscard]] bool usedSince(Nanos time) const noexcept {
            return running > 0 || last.end > time;
        }
    };

    Use& useOf(const Step& step) {
        if (step.action == Action::Source || step.action == Action::Read)
            return m_source;
        if (step.phase != Phase::Event)
            return isBoundary(step.phase)            ? m_boundary
                   : step.phase == Phase::EventSetup ? m_eventSetup
                                                     : m_other;
        if (step.subject >= m_modules.size())
            m_modules.resize(step.subject + 1);
        return m_modules[step.subject];
    }

    std::vector<Use> m_modules;
    Use m_source;
    Use m_boundary;
    Use m_eventSetup;
    Use m_other;
    std::vector<Nanos> m_timeAtLevel; // by the number of calls running
    std::size_t m_running = 0;
    std::size_t m_peak = 0;
    Nanos m_clock = 0;
    Nanos m_lastFull = -kTimeLimit;
};

} // namespace stallview::cmssw
