#pragma once

#include "core/diagnosis/collectives.h"
#include "core/diagnosis/threads/thread_code.h"

namespace stallview {

/// The blocking collectives of a run without devices, matched across its ranks.
class HostCollectives {
public:
    HostCollectives(const Trace& trace, const Job& job);

    [[nodiscard]] const Collectives& matched() const noexcept { return m_matched; }
    [[nodiscard]] std::size_t rankCount() const noexcept { return m_rankNames.size(); }
    [[nodiscard]] const std::string& rankName(std::size_t rank) const { return m_rankNames[rank]; }
    /// The worker that made the call, which may itself be on a helper thread.
    [[nodiscard]] LaneId callerOf(const CollectiveCall& call) const { return m_callers[call.lane]; }

    /// Adds what the rank of `late` did on its way to the collective, and what the first rank to
    /// arrive did on its own way there.
    void sampleApproach(const Collective& collective, const CollectiveCall& late,
                        CodeTimes& lateCode, CodeTimes& promptCode) const;

private:
    const Trace* m_trace;
    Collectives m_matched;
    std::vector<std::string> m_rankNames;
    std::vector<LaneId> m_callers; // by lane
};

} // namespace stallview
