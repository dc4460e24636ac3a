#include "core/compare/gate.h"

#include "core/base/quantile.h"
#include "core/base/stable_sort.h"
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
/// A doubling, with room for a little noise.
constexpr double kDoubling = 1.9;

// The chance of a false alarm that each test may spend. Names share theirs equally, and most goes
// to the few large ones. With the tests' overlap the whole gate stays under 5%.
constexpr double kHeadlineLevel = 0.004;
constexpr double kNameLevel = 0.004;
constexpr double kLargeNameLevel = 0.025;

Change changeOfSums(const SamplePair& samples) {
    return {samples.a.sum, samples.b.sum * samples.scale()};
}

bool isTested(const GatedSum& sum) {
    return std::max(sum.shareA, sum.shareB) >= kLeastGatedShare;
}

bool isLarge(const GatedSum& sum) {
    return std::max(sum.shareA, sum.shareB / 2) >= kLargeShare;
}

/// The names that only one run has, on the host or on the GPUs.
struct Turnover {
    Change own;
    double largestGone = 0;

    void add(const GatedSum& sum) {
        own = {own.a + sum.own.a, own.b + sum.own.b};
        largestGone = std::max(largestGone, sum.samples.a.sum);
    }
    /// Whether a new name of this total only takes the place of names that are gone.
    [[nodiscard]] bool replaces(double total, double percent) const {
        return !own.exceeds(percent) &&
               !Change{std::max(own.a, largestGone), total}.exceeds(percent);
    }
};

/// The names that the gate tests on the host or on the GPUs, and what they say together about the
/// noise of each. Kernels are far steadier than the host, so neither speaks for the other.
class TestedNames {
public:
    TestedNames(const std::vector<GatedSum>& sums, bool onDevice) {
        for (const GatedSum& sum : sums) {
            if (sum.isOnDevice != onDevice) {
                m_allowance = 0.5;
                continue;
            }
            if (isTested(sum))
                m_sums.push_back(&sum);
            if (!sum.samples.isInBoth())
                m_turnover.add(sum);
        }
        poolSpreads();
        poolMoves();
        shareOutLargeLevel();
    }

    /// Returns the noise of a sum that was measured once, from how far the other names moved.
    [[nodiscard]] Estimate byOtherNames(const SamplePair& samples, bool isAmongThem) const {
        const double others = m_moves - (isAmongThem ? 1 : 0);
        const double own = isAmongThem ? std::min(squaredMove(samples), m_largestMove) : 0;
        const double squares = std::max(0.0, m_squaredMoves - own);
        // Noise goes both ways. If many names rose and hardly any fell, only the falls are noise.
        constexpr double kFewestToShowDirection = 10;
        constexpr double kHardlyAny = 0.02;
        const bool allRose =
            others >= kFewestToShowDirection && m_squaredFalls < kHardlyAny * squares;
        return {samples.logRatio(),
                (allRose ? 2 * m_squaredFalls : squares) / std::max(1.0, others),
                std::max(1.0, others)};
    }

    [[nodiscard]] bool isRegression(const GatedSum& sum, double percent) const {
        const SamplePair& samples = sum.samples;
        const bool isOver = changeOfSums(samples).exceeds(percent);
        if (!samples.isInBoth())
            return isOver && !isRareByChance(sum) &&
                   !m_turnover.replaces(changeOfSums(samples).b, percent);
        const double level = m_allowance * kNameLevel / static_cast<double>(m_sums.size());
        if (samples.hasSpread())
            return (isOver && samples.chance() < level) || grewLargely(sum, percent);
        const double chance = byOtherNames(samples, true).chance();
        const double growth = std::exp(samples.logRatio());
        if (!isOver || !isLarge(sum) || growth < kLargeGrowth)
            return isOver && chance < level;
        return (growth >= kDoubling && m_isRestSteady) || m_moves <= kFewestToJudgeBy ||
               chance < m_largeLevel;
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
        constexpr double kLeastVariance = 1e-12;
        double names = 0;
        double weighted = 0;
        double weightedLogs = 0;
        for (const GatedSum* sum : m_sums) {
            if (!sum->samples.hasSpread() || !isLarge(*sum))
                continue;
            const double variance = sum->samples.logVariance();
            const double freedom = sum->samples.typical().freedom;
            m_logVariance += variance;
            m_freedom += freedom;
            weighted += freedom * (variance + kLeastVariance);
            weightedLogs += freedom * std::log(variance + kLeastVariance);
            ++names;
        }
        if (names < 2)
            return;
        m_logVariance /= names;
        // Bartlett's statistic is chi-squared if the spreads are equal; this allows one deviation.
        const double unlikeness = (m_freedom * std::log(weighted / m_freedom) - weightedLogs) /
                                  (1 + names / (3 * m_freedom));
        m_areSpreadsAlike = unlikeness < names - 1 + std::sqrt(2 * (names - 1));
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
        double undoubled = 0;
        double squaresOfUndoubled = 0;
        for (const GatedSum* sum : m_sums) {
            if (!sum->samples.isInBoth())
                continue;
            const double move = std::min(squaredMove(sum->samples), m_largestMove);
            m_squaredMoves += move;
            m_squaredFalls += sum->samples.logRatio() < 0 ? move : 0;
            if (sum->samples.logRatio() < std::log(kDoubling)) {
                squaresOfUndoubled += move;
                ++undoubled;
            }
        }
        // Several names that doubled must not pass as each other's noise.
        constexpr double kSteadyMove = 0.15;
        m_isRestSteady = squaresOfUndoubled <= kSteadyMove * kSteadyMove * undoubled;
    }

    /// A few steps say little about a name's noise, so the large names pool theirs. A name keeps
    /// its own if that is greater, unless all look equally noisy and it is not much greater.
    [[nodiscard]] Estimate byPooledSpread(const SamplePair& samples) const {
        const Estimate typical = samples.typical();
        const double perSample =
            1 / static_cast<double>(samples.a.count) + 1 / static_cast<double>(samples.b.count);
        return {typical.difference,
                std::max(m_logVariance * perSample + samples.countVariance(),
                         typical.variance / (m_areSpreadsAlike ? 2 : 1)),
                m_freedom};
    }

    /// A name so steady that noise hardly ever makes it grow largely leaves the rest of its share
    /// of the false alarms to the noisier ones.
    void shareOutLargeLevel() {
        std::vector<double> risks;
        for (const GatedSum* sum : m_sums) {
            if (!isLarge(*sum) || !sum->samples.isInBoth())
                continue;
            Estimate noise = sum->samples.hasSpread() ? byPooledSpread(sum->samples)
                                                      : byOtherNames(sum->samples, true);
            noise.difference = std::log(kLargeGrowth);
            risks.push_back(noise.chance());
        }
        std::ranges::sort(risks);
        double left = m_allowance * kLargeNameLevel;
        for (std::size_t i = 0; i < risks.size(); ++i) {
            m_largeLevel = std::max(m_largeLevel, left / static_cast<double>(risks.size() - i));
            left -= risks[i];
        }
    }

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
        // Where the spreads differ, the pooled one is less certain than its freedom says.
        constexpr double kCaution = 2.5;
        const double pooled = byPooledSpread(samples).chance();
        return (callsDoubled && changeOfSums(samples).exceeds(percent)) ||
               (m_areSpreadsAlike ? pooled : std::min(kCaution * pooled, 2 * typical.chance())) <
                   m_largeLevel;
    }

    std::vector<const GatedSum*> m_sums;
    double m_allowance = 1; // its share of the false alarms
    Turnover m_turnover;
    double m_largeLevel = 0;
    bool m_areSpreadsAlike = true;
    bool m_isRestSteady = false;
    double m_logVariance = 0;
    double m_freedom = 0;
    double m_moves = 0;
    double m_squaredMoves = 0;
    double m_squaredFalls = 0;
    double m_largestMove = 0;
};

struct AllNames {
    explicit AllNames(const std::vector<GatedSum>& sums) : host(sums, false), device(sums, true) {}
    [[nodiscard]] const TestedNames& like(const GatedSum& sum) const {
        return sum.isOnDevice ? device : host;
    }

    TestedNames host;
    TestedNames device;
};

/// Returns the chance that noise moves the headline so far. Without a time for each step, its noise
/// is that of the names, each weighted by its share of the cost.
double chanceOfHeadline(const Comparison& comparison, const AllNames& names, double sign) {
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
        const double own =
            samples.hasSpread()
                ? samples.total().variance / (samples.a.sum * changeOfSums(samples).b)
                : names.like(sum).byOtherNames(samples, isTested(sum)).variance;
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
    const auto doubt = [&](std::string_view subject, Change change, bool hasSpread = true) {
        result.doubts.push_back(
            fmt::format("{}: {}, but {} to tell", elided(subject, 120), describeChange(change),
                        hasSpread ? "the runs are too noisy" : "it ran too few times"));
    };
    const AllNames names(comparison.gated);
    const Change headline = comparison.headline();
    const std::string metric = "the " + metricOf(comparison);
    if (headline.exceeds(percent) && (chanceOfHeadline(comparison, names, 1) < kHeadlineLevel ||
                                      outgrewSteadyBaseline(comparison)))
        fail(metric, headline);
    else if (headline.exceeds(percent))
        doubt(metric, headline);

    // The time outside the steps is measured once, so only a large growth counts. A job's is
    // mostly the start of the GPU's runtime, which varies more still.
    const Change outside = comparison.outside;
    if (outside.b > (comparison.unit == "job" ? kDoubling : kLargeGrowth) * outside.a &&
        Change{comparison.length.a, comparison.length.a + outside.difference()}.exceeds(percent))
        fail(comparison.unit == "job" ? std::string("start-up and shut-down")
                                      : fmt::format("the time outside the {}s", comparison.unit),
             outside);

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

    std::vector<const GatedSum*> tested;
    for (const GatedSum& sum : comparison.gated) {
        if (isTested(sum))
            tested.push_back(&sum);
    }
    stableSort(tested, std::less(), [](const GatedSum* sum) { return -sum->costChange; });
    std::vector<const GatedSum*> doubted;
    for (const GatedSum* sum : tested) {
        const Change change = changeOfSums(sum->samples);
        // A thread waits longer when its own work gets quicker, which is no regression.
        if (sum->onlyWaits && comparison.isClearlyFaster())
            continue;
        if (names.like(*sum).isRegression(*sum, percent))
            fail(sum->subject, change);
        else if (isLarge(*sum) && change.exceeds(percent) && change.b > kLargeGrowth * change.a)
            doubted.push_back(sum);
    }
    for (const GatedSum* sum : doubted) {
        // The callers of what has failed grow with it, which is neither news nor in doubt.
        const Change change = changeOfSums(sum->samples);
        const bool grewInCallees =
            sum->own.b > 0 && sum->own.difference() < change.difference() / 10;
        if (result.regressions.empty() || !grewInCallees)
            doubt(sum->subject, change, sum->samples.hasSpread());
    }
    return result;
}

bool isHeadlineWithinNoise(const Comparison& comparison) {
    constexpr double kLevel = 0.025;
    return chanceOfHeadline(comparison, AllNames(comparison.gated),
                            comparison.headline().difference() < 0 ? -1 : 1) > kLevel;
}

} // namespace stallview
