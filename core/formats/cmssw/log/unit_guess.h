#pragma once

#include "core/formats/cmssw/log/wait_tracker.h"

#include <optional>

namespace stallview::cmssw {

/// Tells milliseconds from microseconds in a log whose header does not. Writing a record takes over
/// a microsecond, so a module that starts at the very time it became ready shows a coarser clock.
class UnitGuess {
public:
    /// Takes the next step. True once no more of them are needed.
    bool add(const Step& step);
    /// Throws Error if the steps do not settle it.
    [[nodiscard]] Nanos unit() const;

private:
    [[nodiscard]] std::optional<Nanos> evidentUnit() const noexcept;

    WaitTracker m_tracker;
    std::size_t m_steps = 0;
    std::size_t m_waits = 0;
    std::size_t m_emptyWaits = 0;
};

} // namespace stallview::cmssw
