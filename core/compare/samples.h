#pragma once

#include "core/base/time.h"

#include <vector>

// Tells a change in a sum of times from the noise in its terms.
namespace stallview {

/// The terms of a sum: the time that a name took in each step, or in each call.
struct Samples {
    std::uint64_t count = 0;
    double sum = 0;
    double squares = 0;
    double logSum = 0;
    double logSquares = 0;
    std::vector<float> firstLogs; ///< of the first thousand or so, in order

    /// A time of zero is no sample.
    void add(Nanos time);
    void add(const Samples& other);
};

/// A measured difference, and how far it would scatter between runs of one distribution.
struct Estimate {
    double difference = 0;
    double variance = 0;
    double freedom = 1; ///< the degrees of freedom of `variance`

    /// Returns the chance that noise alone moves it this far up (`sign` 1) or down (-1).
    [[nodiscard]] double chance(double sign = 1) const;
};

/// One sum in both runs.
struct SamplePair {
    Samples a;
    Samples b;
    /// The steps or events that each sum is spread over. Both are 1 where nothing repeats.
    std::uint64_t unitsA = 1;
    std::uint64_t unitsB = 1;

    [[nodiscard]] double scale() const noexcept;
    [[nodiscard]] bool isInBoth() const noexcept { return a.count > 0 && b.count > 0; }
    /// Whether the samples say anything about their own noise.
    [[nodiscard]] bool hasSpread() const noexcept { return a.count > 1 && b.count > 1; }
    /// The logarithm of B's scaled sum over A's. Needs isInBoth().
    [[nodiscard]] double logRatio() const;

    // All that follow need hasSpread().

    /// The change in the sum, in nanoseconds.
    [[nodiscard]] Estimate total() const;
    /// The logarithm of the ratio of the sums, worked out from the geometric means. A few huge
    /// samples hardly move it, so it still sees a change under a heavy tail.
    [[nodiscard]] Estimate typical() const;
    /// The variance of one sample's logarithm, over both runs.
    [[nodiscard]] double logVariance() const;
    /// The part of typical()'s variance that comes from how many samples there are.
    [[nodiscard]] double countVariance() const;
    /// The least chance by total(), by typical(), and by pairing the samples in order. Pairing sees
    /// past differences that both runs share, such as those of their inputs.
    [[nodiscard]] double chance(double sign = 1) const;
};

} // namespace stallview
