#include "core/compare/gate.h"

#include "core/base/quantile.h"
#include "core/base/text.h"
#include "core/compare/compare_text.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

constexpr double kLeastGatedShare = 0.01;
/// A name with 5% of the time that doubled is still above these two in a noisy measurement.
constexpr double kLargeShare = 0.03;
constexpr double kLargeGrowth = 1.4;
/// What was measured only once fails from this growth on, whatever the other names did.
constexpr double kDoubling = 1.9;

// The chance of a false alarm that each test may spend. Names share theirs equally, and most goes
// to the few large ones. With the tests' overlap the whole gate stays under 5%.
constexpr double kHeadlineLevel = 0.004;
constexpr double kNameLevel = 0.004;
constexpr double kLargeNameLevel = 0.01;

Change changeOfSums(const SamplePair& samples) {
    return {samples.a.sum, samples.b.sum * samples.scale()};
}

bool isLarge(const GatedSum& sum) {
    return std::max(sum.shareA, sum.shareB / 2) >= kLargeShare;
}

/// The names that the gate tests, and what they say together about the noise of each.
class TestedNames {
public:
    explicit TestedNames(const std::vector<GatedSum>& sums) {
        for (const GatedSum& sum : sums) {
            if (std::max(sum.shareA, sum.shareB) >= kLeastGatedShare)
                m_sums.push_back(&sum);
        }
        std::ranges::stable_sort(m_sums, {}, [](const GatedSum* sum) { return -sum->costChange; });
        m_large = static_cast<double>(
            std::ranges::count_if(m_sums, [](const GatedSum* sum) { return isLarge(*sum); }));
        poolSpreads();
        poolMoves();
    }

    [[nodiscard]] const std::vector<const GatedSum*>& all() const noexcept { return m_sums; }

    /// Returns the noise of a sum that was measured once, from how far the other names moved.
    [[nodiscard]] Estimate byOtherNames(const SamplePair& samples, bool isTested) const {
        const double others = m_moves - (isTested ? 1 : 0);
        const double own = isTested ? std::min(squaredMove(samples), m_largestMove) : 0;
        return {samples.logRatio(), others > 0 ? std::max(0.0, m_squaredMoves - own) / others : 0,
                std::max(1.0, others)};
    }

    [[nodiscard]] bool isRegression(const GatedSum& sum, double percent) const {
        const SamplePair& samples = sum.samples;
        const bool isOver = changeOfSums(samples).exceeds(percent);
        if (!samples.isInBoth())
            return isOver && !isRareByChance(sum);
        const double level = kNameLevel / static_cast<double>(m_sums.size());
        if (samples.hasSpread())
            return (isOver && samples.chance() < level) || grewLargely(sum, percent);
        const double chance = byOtherNames(samples, true).chance();
        const double growth = std::exp(samples.logRatio());
        if (!isOver || !isLarge(sum) || growth < kLargeGrowth)
            return isOver && chance < level;
        return growth >= kDoubling || m_moves <= kFewestToJudgeBy ||
               chance < 2 * kLargeNameLevel / m_large;
    }

private:
    static constexpr double kFewestToJudgeBy = 3;

    /// Something that happens in a few steps or events may be missing from A by chance.
    static bool isRareByChance(const GatedSum& sum) {
        constexpr std::uint64_t kMostByChance = 5;
        return sum.samples.b.count < std::min(kMostByChance, sum.samples.unitsB) && !isLarge(sum);
    }

    /// Returns the squared logarithm of the ratio, as a single sample of the name would show it.
    static double squaredMove(const SamplePair& samples) {
        // Beyond this many samples, what is left of the noise is the machine's and does not shrink.
        constexpr std::uint64_t kMostAveraged = 16;
        return samples.logRatio() * samples.logRatio() *
               static_cast<double>(std::min({samples.a.count, samples.b.count, kMostAveraged}));
    }

    void poolSpreads() {
        double names = 0;
        for (const GatedSum* sum : m_sums) {
            if (!sum->samples.hasSpread() || !isLarge(*sum))
                continue;
            m_logVariance += sum->samples.logVariance();
            m_freedom += sum->samples.typical().freedom;
            ++names;
        }
        m_logVariance /= std::max(1.0, names);
    }

    void poolMoves() {
        // A move of over four times the median is a real change, and must not hide another.
        constexpr double kOutlier = 4 * 4;
        std::vector<double> moves;
        for (const GatedSum* sum : m_sums) {
            if (sum->samples.isInBoth())
                moves.push_back(squaredMove(sum->samples));
        }
        m_moves = static_cast<double>(moves.size());
        m_largestMove = kOutlier * medianOf(moves);
        for (const double move : moves)
            m_squaredMoves += std::min(move, m_largestMove);
    }

    /// A few steps say little about a name's noise, so the large names pool theirs.
    [[nodiscard]] bool grewLargely(const GatedSum& sum, double percent) const {
        const SamplePair& samples = sum.samples;
        const Estimate typical = samples.typical();
        const Estimate total = samples.total();
        // One huge sample in A can hide the growth from the total, but not beyond its noise.
        const Change most{samples.a.sum,
                          samples.a.sum + total.difference + 2 * std::sqrt(total.variance)};
        const Change usual{samples.a.sum, samples.a.sum * std::exp(typical.difference)};
        if (!isLarge(sum) || typical.difference < std::log(kLargeGrowth) ||
            !most.exceeds(percent) || !usual.exceeds(percent))
            return false;
        // Twice as many calls in a job are taken as meant, since nothing shows that they vary.
        const bool callsDoubled = samples.unitsA == 1 && samples.unitsB == 1 &&
                                  static_cast<double>(samples.b.count) >=
                                      kDoubling * static_cast<double>(samples.a.count);
        const double perSample =
            1 / static_cast<double>(samples.a.count) + 1 / static_cast<double>(samples.b.count);
        const Estimate pooled{
            typical.difference,
            std::max(m_logVariance * perSample + samples.countVariance(), typical.variance),
            m_freedom};
        return (callsDoubled && changeOfSums(samples).exceeds(percent)) ||
               std::min(pooled.chance(), 2 * typical.chance()) < kLargeNameLevel / m_large;
    }

    std::vector<const GatedSum*> m_sums;
    double m_large = 0;
    double m_logVariance = 0;
    double m_freedom = 0;
    double m_moves = 0;
    double m_squaredMoves = 0;
    double m_largestMove = 0;
};

/// Returns the chance that noise moves the headline so far. Without a time for each step, its noise
/// is that of the names, each weighted by its share of the cost.
double chanceOfHeadline(const Comparison& comparison, const TestedNames& names, double sign) {
    if (comparison.unitTimes.hasSpread())
        return comparison.unitTimes.chance(sign);
    // Waiting amplifies the noise of the work, and capping each term below understates it.
    constexpr double kSafety = 4;
    constexpr double kFreedom = 30;
    double cost = 0;
    double variance = 0;
    for (const GatedSum& sum : comparison.gated) {
        const SamplePair& samples = sum.samples;
        if (!samples.isInBoth())
            continue;
        const bool isTested = std::max(sum.shareA, sum.shareB) >= kLeastGatedShare;
        const double own = samples.hasSpread() ? samples.total().variance /
                                                     (samples.a.sum * changeOfSums(samples).b)
                                               : names.byOtherNames(samples, isTested).variance;
        // A name that did not move adds no noise, however much its calls differ.
        variance += sum.cost * sum.cost * std::min(own, samples.logRatio() * samples.logRatio());
        cost += sum.cost;
    }
    const Change headline = comparison.headline();
    cost =
        std::max(cost, std::min(headline.a, headline.b) * static_cast<double>(comparison.a.units));
    return Estimate{std::log((headline.b + 1) / (headline.a + 1)),
                    cost > 0 ? kSafety * variance / (cost * cost) : 0, kFreedom}
        .chance(sign);
}

/// A few very slow steps make B's own noise hide them, so a steady baseline judges them alone.
bool outgrewSteadyBaseline(const Comparison& comparison) {
    constexpr std::uint64_t kFewestSteps = 10;
    constexpr double kSteadySpread = 0.25;
    constexpr double kLeastGrowth = 1.75;
    const Samples& steps = comparison.unitTimes.a;
    const Change headline = comparison.headline();
    // The left side is one more than the squared ratio of the deviation to the mean.
    return steps.count >= kFewestSteps && headline.b > kLeastGrowth * headline.a &&
           static_cast<double>(steps.count) * steps.squares / (steps.sum * steps.sum) <
               1 + kSteadySpread * kSteadySpread;
}

/// The warm-up is measured once, so it counts only if it adds much to the run, and far more than
/// one step differs from the next.
bool warmUpGrewLargely(const Comparison& comparison, Change warmUp) {
    constexpr double kLevel = kHeadlineLevel / 4;
    const SamplePair& steps = comparison.unitTimes;
    const double step = comparison.headline().b;
    if (!steps.hasSpread() || step <= 0 ||
        warmUp.difference() - step <= (kLargeGrowth - 1) * comparison.length.a)
        return false;
    return Estimate{std::log(warmUp.b / std::max(warmUp.a, step)), 2 * steps.logVariance(),
                    steps.typical().freedom}
               .chance() < kLevel;
}

} // namespace

GateResult applyGate(const Comparison& comparison, double percent) {
    if (comparison.b.earlyEnd)
        return {{"B " + comparison.b.earlyEnd->phrase}};
    GateResult result;
    const auto fail = [&](std::string_view subject, Change change) {
        result.regressions.push_back(fmt::format(
            "{}: {}, {} the limit of {}%", elided(subject, 120), describeChange(change),
            change.exceeds(percent) ? "over" : "and but for a few outliers over", percent));
    };
    const auto doubt = [&](std::string_view subject, Change change) {
        result.doubts.push_back(fmt::format("{}: {}, but the runs are too noisy to tell",
                                            elided(subject, 120), describeChange(change)));
    };
    const TestedNames names(comparison.gated);
    const Change headline = comparison.headline();
    const std::string metric = "the " + metricOf(comparison);
    if (headline.exceeds(percent) && (chanceOfHeadline(comparison, names, 1) < kHeadlineLevel ||
                                      outgrewSteadyBaseline(comparison)))
        fail(metric, headline);
    else if (headline.exceeds(percent))
        doubt(metric, headline);

    // The time outside the steps is measured once, so only a large growth counts.
    const Change outside = comparison.outside;
    if (outside.b > kLargeGrowth * outside.a &&
        Change{comparison.length.a, comparison.length.a + outside.difference()}.exceeds(percent))
        fail(fmt::format("the time outside the {}s", comparison.unit), outside);

    // Slow first steps are left out of the headline, and must not hide a regression there.
    // If B has more steps, it may hold more repeats of the job, each with a warm-up of its own.
    const Change warmUp{static_cast<double>(comparison.a.apart.warmUp),
                        static_cast<double>(comparison.b.apart.warmUp) *
                            std::min(1.0, comparison.unitTimes.scale())};
    if (warmUp.b > kLargeGrowth * warmUp.a &&
        Change{comparison.length.a, comparison.length.a + warmUp.difference()}.exceeds(percent)) {
        if (warmUpGrewLargely(comparison, warmUp))
            fail("the warm-up", warmUp);
        else
            doubt("the warm-up", warmUp);
    }

    for (const GatedSum* sum : names.all()) {
        const Change change = changeOfSums(sum->samples);
        // A thread waits longer when its own work gets quicker, which is no regression.
        if (sum->onlyWaits && comparison.isClearlyFaster())
            continue;
        if (names.isRegression(*sum, percent))
            fail(sum->subject, change);
        else if (isLarge(*sum) && change.exceeds(percent) && change.b > kLargeGrowth * change.a)
            doubt(sum->subject, change);
    }
    return result;
}

bool isHeadlineWithinNoise(const Comparison& comparison) {
    constexpr double kLevel = 0.025;
    return chanceOfHeadline(comparison, TestedNames(comparison.gated),
                            comparison.headline().difference() < 0 ? -1 : 1) > kLevel;
}

} // namespace stallview
