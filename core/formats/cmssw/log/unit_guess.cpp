#include "core/formats/cmssw/log/unit_guess.h"

#include "core/base/error.h"

#include <fmt/format.h>

namespace stallview::cmssw {
namespace {

/// A job's first waits are long in any unit, since its threads and conditions are still starting.
constexpr std::size_t kWaitsToDecide = 500;
constexpr std::size_t kMostWaitsHeld = 20'000;
constexpr std::size_t kMostStepsHeld = 4'000'000;
/// Fewer waits than this can all be over a millisecond by chance.
constexpr std::size_t kLeastWaitsForMicroseconds = 8;

} // namespace

bool UnitGuess::add(const Step& step) {
    const Nanos since = m_tracker.advance(step, 0);
    if (since != WaitTracker::kNoWait && step.action != Action::Read) {
        ++m_waits;
        m_emptyWaits += since == step.time ? 1 : 0;
    }
    return (m_waits >= kWaitsToDecide && evidentUnit()) || m_waits >= kMostWaitsHeld ||
           ++m_steps >= kMostStepsHeld;
}

std::optional<Nanos> UnitGuess::evidentUnit() const noexcept {
    if (m_emptyWaits > 0 && m_emptyWaits * 10 >= m_waits)
        return kMillisecond;
    if (m_waits >= kLeastWaitsForMicroseconds && m_emptyWaits * 100 <= m_waits)
        return kMicrosecond;
    return {};
}

Nanos UnitGuess::unit() const {
    if (const std::optional<Nanos> evident = evidentUnit())
        return *evident;
    throw Error(
        fmt::format("the header does not tell ms from us, and neither do the records ({} of "
                    "{} waits are zero): give --time-unit ms for a release before December "
                    "2018, or else --time-unit us",
                    m_emptyWaits, m_waits));
}

} // namespace stallview::cmssw
