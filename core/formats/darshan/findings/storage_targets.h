#pragma once

#include "core/formats/darshan/findings/run_io.h"

// Spreads the time and the bytes of Lustre files over their object storage targets (OSTs).
namespace stallview::darshan {

struct Target {
    std::string_view mount;
    std::int64_t index = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): clang 14 takes the comparison with 0 for a pointer
    friend auto operator<=>(const Target&, const Target&) = default;
};

/// Reads or writes of one file whose time cannot be split any further among its targets. With DXT
/// there is one for each target, and otherwise one for the whole file.
struct TargetSample {
    const FileUse* file = nullptr;
    Direction direction = Direction::Read;
    double seconds = 0;
    double bytes = 0;
    double calls = 0;
    std::vector<std::pair<Target, double>> shares; ///< of the bytes; they add up to 1
    bool isTraced = false;
};
[[nodiscard]] std::vector<TargetSample> targetSamples(const RunIo& run, const Job& job);

struct TargetLoad {
    Target target;
    std::uint64_t files = 0;
    std::array<double, 2> seconds{}; ///< by direction, summed over the ranks
    std::array<double, 2> bytes{};
    const FileUse* slowestFile = nullptr;

    [[nodiscard]] double totalSeconds() const noexcept { return seconds[0] + seconds[1]; }
};
/// Returns the targets that the run used, most time first.
[[nodiscard]] std::vector<TargetLoad> loadsByTarget(const RunIo& run, const Job& job);

} // namespace stallview::darshan
