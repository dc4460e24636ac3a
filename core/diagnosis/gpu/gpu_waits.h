#pragma once

#include "core/diagnosis/gpu/gap_attribution.h"
#include "core/diagnosis/gpu/numbered_ranges.h"
#include "core/import/wait_rules.h"

#include <map>

namespace stallview {

/// Records each gap in the compute of a file's devices, on the lane of the kernel that ends it and
/// under the name of its largest part.
class GpuWaits {
public:
    [[nodiscard]] static StallRule rule();

    void update(const ImportedEvents& events, const Changes& changes, const Job& job);
    void checkHealth(const ImportedEvents& events) const;

private:
    struct DeviceUpdate;
    class GapNamer;

    void nameAll(std::vector<DeviceUpdate>& updates, const Job& job);

    bool m_isFirstUpdate = true;
    std::map<GroupId, LaunchTiming> m_timings;
    NumberedRanges m_numbered;
    /// How long after a gap's end a record that its name rests on can be.
    Nanos m_lookAhead = 0;
    /// By correlation id, the end of the first gap whose name would change if such a slice came.
    std::unordered_map<std::uint64_t, Nanos> m_awaited;
};

} // namespace stallview
