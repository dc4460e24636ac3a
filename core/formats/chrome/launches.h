#pragma once

#include "core/base/job.h"
#include "core/model/slice.h"

#include <optional>
#include <string_view>
#include <vector>

namespace stallview::chrome {

/// The host's call that queued a kernel.
struct Launch {
    Nanos start = 0;
    LaneId lane = 0;
    SliceId slice = 0;
};

/// Joins the kernels of one file to their launches by `args.correlation`.
class Launches {
public:
    void addLaunch(std::uint64_t correlation, const Launch& launch) {
        m_launches.push_back({launch, correlation});
    }
    void addKernel(std::uint64_t correlation, SliceId kernel) {
        m_kernels.push_back({correlation, kernel});
    }
    void append(const Launches& other);
    /// Of the launches added since the last sort().
    [[nodiscard]] std::vector<std::uint64_t> newCorrelations() const;
    /// Call it after adding and before the look-ups.
    void sort(const Job& job);

    /// Where the last search ended. Kernels in order of time are found near it.
    struct Hint {
        std::size_t kernel = 0;
        std::size_t launch = 0;
    };

    /// 0 if the kernel has none.
    [[nodiscard]] std::uint64_t correlationOf(SliceId kernel, Hint& hint) const;
    /// Where files were joined and ids repeat, the last launch before the kernel starts.
    [[nodiscard]] std::optional<Launch> find(SliceId kernel, Nanos kernelStart, Hint& hint) const;

private:
    struct CorrelatedLaunch : Launch {
        std::uint64_t correlation = 0;
    };
    struct Kernel {
        std::uint64_t correlation = 0;
        SliceId slice = 0;
    };

    std::vector<CorrelatedLaunch> m_launches;
    std::vector<Kernel> m_kernels;
    std::size_t m_sortedLaunches = 0;
    std::size_t m_sortedKernels = 0;
};

/// The key under which a correlation id is joined, from its JSON text; 0 for none.
[[nodiscard]] std::uint64_t correlationKey(std::string_view value);

} // namespace stallview::chrome
