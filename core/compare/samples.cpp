#include "core/compare/samples.h"

#include "core/compare/noise/student_t.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace stallview {
namespace {

constexpr std::size_t kMostPaired = 1024;
/// A difference below this is the rounding of the sums.
constexpr double kRoundingError = 1e-6;

double countOf(const Samples& samples) {
    return static_cast<double>(samples.count);
}

double squaredDeviations(double count, double sum, double squares) {
    return std::max(0.0, squares - sum * sum / count);
}

/// Returns the variance of the number of samples, divided by its square. A name that runs in only
/// some steps or events is taken to do so at random, unless it does so equally often in both runs.
double relativeCountVariance(const SamplePair& pair, const Samples& samples, std::uint64_t units) {
    if (std::abs(countOf(pair.b) * pair.scale() - countOf(pair.a)) < kRoundingError)
        return 0;
    const double count = countOf(samples);
    if (pair.unitsA == 1 && pair.unitsB == 1)
        return 1 / count;
    const double extra = static_cast<double>(samples.count % units) / static_cast<double>(units);
    return static_cast<double>(units) * extra * (1 - extra) / (count * count);
}

Estimate pairedInOrder(const SamplePair& pair) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < pair.a.firstLogs.size(); ++i) {
        const double difference = pair.b.firstLogs[i] - pair.a.firstLogs[i];
        sum += difference;
        squares += difference * difference;
    }
    const auto count = static_cast<double>(pair.a.firstLogs.size());
    return {sum / count, squaredDeviations(count, sum, squares) / (count - 1) / count, count - 1};
}

} // namespace

void Samples::add(Nanos time) {
    if (time <= 0)
        return;
    const auto value = static_cast<double>(time);
    const double logarithm = std::log(value);
    ++count;
    sum += value;
    squares += value * value;
    logSum += logarithm;
    logSquares += logarithm * logarithm;
    if (firstLogs.size() < kMostPaired)
        firstLogs.push_back(static_cast<float>(logarithm));
}

void Samples::add(const Samples& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    logSum += other.logSum;
    logSquares += other.logSquares;
    firstLogs.insert(firstLogs.end(), other.firstLogs.begin(), other.firstLogs.end());
    firstLogs.resize(std::min(firstLogs.size(), kMostPaired));
}

double Estimate::chance(double sign) const {
    if (sign * difference < kRoundingError)
        return 1;
    return variance > 0 ? studentTail(sign * difference / std::sqrt(variance), freedom) : 0;
}

double SamplePair::scale() const noexcept {
    return static_cast<double>(unitsA) / static_cast<double>(unitsB);
}

double SamplePair::logRatio() const {
    assert(isInBoth());
    return std::log(b.sum * scale() / a.sum);
}

Estimate SamplePair::total() const {
    assert(hasSpread());
    const auto varianceOf = [this](const Samples& samples, std::uint64_t units) {
        const double count = countOf(samples);
        return squaredDeviations(count, samples.sum, samples.squares) * count / (count - 1) +
               relativeCountVariance(*this, samples, units) * samples.sum * samples.sum;
    };
    const double ofA = varianceOf(a, unitsA);
    const double ofB = varianceOf(b, unitsB) * scale() * scale();
    const double difference = b.sum * scale() - a.sum;
    if (ofA + ofB <= 0)
        return {difference};
    // A short run easily misses a long tail, so it counts as no steadier than the longer one.
    const double countRatio = countOf(a) / countOf(b);
    const double variance = countRatio > 1   ? ofA + std::max(ofB, ofA * countRatio)
                            : countRatio < 1 ? ofB + std::max(ofA, ofB / countRatio)
                                             : ofA + ofB;
    const double welch =
        (ofA + ofB) * (ofA + ofB) / (ofA * ofA / (countOf(a) - 1) + ofB * ofB / (countOf(b) - 1));
    return {difference, variance, welch};
}

double SamplePair::logVariance() const {
    assert(hasSpread());
    return (squaredDeviations(countOf(a), a.logSum, a.logSquares) +
            squaredDeviations(countOf(b), b.logSum, b.logSquares)) /
           (countOf(a) + countOf(b) - 2);
}

double SamplePair::countVariance() const {
    return relativeCountVariance(*this, a, unitsA) + relativeCountVariance(*this, b, unitsB);
}

Estimate SamplePair::typical() const {
    const auto varianceOfMean = [](const Samples& samples) {
        const double count = countOf(samples);
        return squaredDeviations(count, samples.logSum, samples.logSquares) / (count - 1) / count;
    };
    // Pooling would hide an outlier in a short run behind the many samples of a long one.
    const double variance = std::max(logVariance() * (1 / countOf(a) + 1 / countOf(b)),
                                     varianceOfMean(a) + varianceOfMean(b));
    return {b.logSum / countOf(b) - a.logSum / countOf(a) +
                std::log(countOf(b) * scale() / countOf(a)),
            variance + countVariance(), countOf(a) + countOf(b) - 2};
}

double SamplePair::chance(double sign) const {
    const bool pairs = a.count == b.count && unitsA == unitsB;
    return std::min({total().chance(sign), typical().chance(sign),
                     pairs ? pairedInOrder(*this).chance(sign) : 1});
}

} // namespace stallview
