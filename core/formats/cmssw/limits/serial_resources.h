#pragma once

#include "core/formats/cmssw/limits/excerpt.h"

#include <unordered_map>

namespace stallview::cmssw {

/// A module that runs only so many calls at once, or modules that take turns at one resource.
struct SerialResource {
    std::vector<StringId> modules; ///< the busiest first
    std::int64_t capacity = 1;     ///< above 1 for an edm::limited module
};

/// The resources that a job's modules queue for. No log declares them. The sign of one is that its
/// calls never overlap, and that calls became ready and had to wait while it was busy.
class SerialResources {
public:
    static constexpr std::uint32_t kNone = UINT32_MAX;

    SerialResources() = default;
    /// `mostAtOnce` is the most calls of any kind that ran together in the job.
    SerialResources(const std::vector<Excerpt>& excerpts, std::int64_t mostAtOnce, const Job& job);

    [[nodiscard]] const std::vector<SerialResource>& all() const noexcept { return m_resources; }
    /// A place in all(), or kNone.
    [[nodiscard]] std::uint32_t of(const Call& call) const {
        const auto found = call.runsModule() ? m_places.find(call.module) : m_places.end();
        return found == m_places.end() ? kNone : found->second;
    }

private:
    std::vector<SerialResource> m_resources;
    std::unordered_map<StringId, std::uint32_t> m_places;
};

} // namespace stallview::cmssw
