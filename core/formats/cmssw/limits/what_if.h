#pragma once

#include "core/formats/cmssw/limits/job_model.h"
#include "core/formats/cmssw/limits/replay.h"

namespace stallview::cmssw {

/// What taking some limits away together would gain.
struct Gain {
    std::vector<Limit> limits;
    Nanos saved = 0;    ///< wall time
    bool bound = false; ///< `saved` is only an upper limit
};

/// Predicts a job under other conditions. It first replays the job as it was, and gives only bounds
/// if that misses the recorded length. Any thread may ask.
class WhatIf {
public:
    /// Both must outlive this.
    WhatIf(const JobModel& model, const Job& job);

    /// The replay's length over the recorded one, less 1. Empty with too few events to replay.
    [[nodiscard]] std::optional<double> replayError() const noexcept { return m_error; }
    [[nodiscard]] bool isTrusted() const noexcept;

    [[nodiscard]] Gain gainWithout(std::vector<Limit> limits) const;
    /// The event rate in `scenario` over the recorded one. The replay must be trusted.
    [[nodiscard]] double rateFactor(const Scenario& scenario) const;

    /// The gain of each limit that matters, alone. Then, if there is one, that of the smallest set
    /// whose limits hide one another, so that together they gain much more.
    [[nodiscard]] std::vector<Gain> gainsWorthKnowing() const;

private:
    [[nodiscard]] double lengthIn(const Scenario& scenario) const;
    [[nodiscard]] Nanos mostSaved(const Scenario& scenario) const;
    [[nodiscard]] std::vector<Gain> gainsAlone(const std::vector<Limit>& limits) const;
    [[nodiscard]] Gain smallestSetLike(Gain all) const;
    [[nodiscard]] double factorOf(const Gain& gain) const;

    const JobModel* m_model;
    const Job* m_job;
    double m_length = 0; // of the replay of the job as it was
    std::optional<double> m_error;
};

} // namespace stallview::cmssw
