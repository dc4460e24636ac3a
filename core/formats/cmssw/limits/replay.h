#pragma once

#include "core/formats/cmssw/limits/limit.h"
#include "core/formats/cmssw/limits/workload.h"

namespace stallview::cmssw {

struct Scenario {
    std::int64_t threads = 1;
    std::int64_t streams = 1;
    std::vector<Limit> removed;

    [[nodiscard]] bool lacks(Limit::Kind kind, std::uint32_t subject = 0) const {
        return std::find(removed.begin(), removed.end(), Limit{kind, subject}) != removed.end();
    }
};

/// How many lumis are open at once when Limit::Kind::Draining is removed.
[[nodiscard]] std::int64_t moreConcurrentLumis(const JobOutline& outline) noexcept;

/// How long the events take when they are scheduled anew, by the framework's rules: a stream holds
/// one event, a call needs a thread and its resource, and only so many lumis are open at once.
/// O(n log n) in the tasks.
[[nodiscard]] Nanos replay(const JobOutline& outline, const SerialResources& resources,
                           const Workload& workload, const Scenario& scenario, const Job& job);

} // namespace stallview::cmssw
