#pragma once

#include "core/diagnosis/gpu/gpu_time.h"

namespace stallview {

/// A finding, with the words that a verdict takes from it.
struct GpuFinding : Finding {
    /// The subject of "... could make a step faster": "Fusing kernels". Empty if nothing is to be
    /// fixed in the job itself.
    std::string remedy;
};

/// Turns the losses of a run's devices into findings.
class LossReview {
public:
    /// `times` is not empty. All three must outlive the review.
    LossReview(const GpuRun& gpus, const std::vector<DeviceTime>& times, const Job& job);

    /// Returns a finding for each root cause, in no particular order.
    [[nodiscard]] std::vector<GpuFinding> findings() &&;

private:
    static constexpr std::size_t kMostOfAKind = 3;

    /// The losses of one class, over all devices.
    struct LossGroup {
        Nanos total = 0;
        bool isPartlyStraggling = false;    // some of it has been taken out, as a straggler's cause
        std::vector<Losses::Entry> entries; // largest first

        [[nodiscard]] std::vector<std::string> firstNames() const {
            std::vector<std::string> names;
            for (const Losses::Entry& entry : entries) {
                if (names.size() < kMostOfAKind && entry.total >= total / 10)
                    names.push_back(entry.key.name);
            }
            return names;
        }
    };

    struct RankTime {
        Losses losses;
        Nanos compute = 0;
    };

    [[nodiscard]] Nanos perRank(Nanos total) const {
        return total / static_cast<Nanos>(m_ranks.size());
    }
    /// A loss of under 1% of the time is not worth a finding.
    [[nodiscard]] bool matters(Nanos total) const { return total > 0 && total >= m_steady / 100; }
    [[nodiscard]] std::string amount(Nanos total) const;
    /// `total` is summed over the devices. The gain is a bound, since a fix seldom takes all of it.
    GpuFinding& add(std::string key, Nanos total, const Losses::Entry& example, Evidence evidence);
    /// Adds a finding whose words do not depend on the trace.
    GpuFinding* addPlain(Loss loss, std::string key, std::string title, std::string advice,
                         Evidence evidence);
    void addTransfers();
    void addDriver();
    /// Whether most of the unexplained delay is one wait, at the start, of a stream's first work.
    [[nodiscard]] bool isHeldFromTheStart(const LossGroup& held) const;
    void addUnknown();
    /// Adds what is no fault of the job's steady state, and so has no gain.
    void addApart();

    /// Says what the late rank spent more time on than the others, and takes that out of the
    /// losses.
    std::string takeExcessOf(const std::string& late, bool isOnlyOne);
    /// `late` names the first entries of the stragglers' group.
    void addLateRanks(const std::vector<std::string>& late);
    void addStragglers();
    void addCommunication();

    /// A launch ties the device's wait to the host, unless the trace has none or the clocks
    /// disagree.
    [[nodiscard]] Evidence hostEvidence(const LossExample& example) const;
    [[nodiscard]] Nanos replayed(IntervalSet HostCalls::*removed) const;
    void addLaunches();
    void addLoader();
    void addSynchronisation();
    void addHostWork();

    const GpuRun& m_gpus;
    const Trace& m_trace;
    const std::vector<DeviceTime>& m_times;
    const Job& m_job;
    Nanos m_steady = 0; // summed over the devices
    std::map<std::string, RankTime> m_ranks;
    std::map<Loss, LossGroup> m_groups;
    std::vector<GpuFinding> m_findings;
};

} // namespace stallview
