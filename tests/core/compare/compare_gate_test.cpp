#include "core/compare/gate.h"

#include <QTest>
#include <cmath>
#include <fmt/format.h>
#include <random>

using namespace stallview;

namespace {

enum Shape { LogNormal, Exponential, Pareto, Spikes, OneNoisyName, SlowSteps };
struct Model {
    Shape shape;
    double spread;
    int stepsA;
    int stepsB;
    const char* unit = "step";
    int names = 12;
};

} // namespace

/// Checks the gate's two promises on simulated runs, in which every name is called once in each
/// step. The name "0" holds 5% of the time.
class CompareGateTest : public QObject {
    Q_OBJECT

    static constexpr double kLimit = 10;

    /// The standard distributions differ between libraries, and these give the same numbers in all.
    double uniform() { return (static_cast<double>(m_random() >> 11) + 0.5) / 0x1p53; }
    double logNormal(double spread) {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return std::exp(spread * radius * std::cos(2 * M_PI * uniform()));
    }
    double noise(const Model& model, int name) {
        switch (model.shape) {
        case Exponential:
            return -std::log(uniform());
        case Pareto:
            return std::pow(uniform(), -1 / model.spread);
        case Spikes:
            return uniform() < 0.02 ? 30 : logNormal(model.spread);
        case OneNoisyName:
            return logNormal(name == 1 ? model.spread : 0.02);
        case SlowSteps:
            return logNormal(0.05);
        default:
            return logNormal(model.spread);
        }
    }

    RunProfile simulate(const Model& model, int steps, double factor) {
        const bool isJob = model.unit == std::string_view("job");
        RunProfile run{.unit = model.unit, .units = isJob ? 1 : static_cast<std::uint64_t>(steps)};
        for (int step = 0; step < steps; ++step)
            m_stepNoise[step] = model.shape == SlowSteps ? logNormal(model.spread) : 1;
        std::vector<Nanos> stepTimes(steps);
        for (int name = 0; name < model.names; ++name) {
            NameRecord& record = run.names[{std::to_string(name)}];
            record.isGated = record.works = true;
            const double mean = name == 0 ? 5e6 * factor : 95e6 / (model.names - 1);
            for (int step = 0; step < steps; ++step) {
                const Nanos time = std::llround(mean * noise(model, name) * m_stepNoise[step]);
                record.steady.calls.add(time);
                record.steady.own = record.steady.total += time;
                record.inSteps.emplace_back(step, time);
                stepTimes[step] += time;
                run.steady += time;
            }
        }
        for (const Nanos time : run.unit == "step" ? stepTimes : std::vector<Nanos>())
            run.unitTimes.add(time);
        return run;
    }

    bool fails(RunProfile a, RunProfile b) {
        return !applyGate(compareProfiles(std::move(a), std::move(b)), kLimit).regressions.empty();
    }
    int failuresIn(int pairs, const Model& model, double factor) {
        int failures = 0;
        for (int pair = 0; pair < pairs; ++pair) {
            RunProfile a = simulate(model, model.stepsA, 1);
            failures += fails(std::move(a), simulate(model, model.stepsB, factor)) ? 1 : 0;
        }
        return failures;
    }
    static std::string describe(const Model& model, int failures, int pairs) {
        return fmt::format("shape {} with spread {}, {} and {} {}s: {} of {} failed", +model.shape,
                           model.spread, model.stepsA, model.stepsB, model.unit, failures, pairs);
    }

    /// A doubling stands out from the noise in each of these.
    static constexpr Model kTelling[] = {{LogNormal, 0.05, 2, 2},
                                         {LogNormal, 0.1, 3, 3},
                                         {LogNormal, 0.1, 3, 10},
                                         {LogNormal, 0.15, 5, 5},
                                         {LogNormal, 0.3, 20, 20},
                                         {LogNormal, 1, 200, 200, "event", 6},
                                         {Pareto, 1.5, 100, 100, "step", 6},
                                         {Spikes, 0.1, 100, 100, "event", 6},
                                         {SlowSteps, 0.2, 10, 10},
                                         {LogNormal, 0.3, 20, 20, "job"},
                                         {LogNormal, 0.05, 1, 1, "job"}};
    /// In these a name often doubles by chance, so no gate could keep both promises.
    static constexpr Model kNoisy[] = {{LogNormal, 1, 2, 2},
                                       {LogNormal, 1, 5, 5},
                                       {LogNormal, 1, 20, 3},
                                       {Exponential, 0, 3, 20},
                                       {Pareto, 1.5, 5, 5},
                                       {Spikes, 0.1, 10, 10},
                                       {OneNoisyName, 1, 3, 3},
                                       {SlowSteps, 0.5, 4, 4},
                                       {LogNormal, 1, 10, 10, "event"},
                                       {LogNormal, 1, 5, 5, "job"},
                                       {LogNormal, 0.1, 1, 1, "job", 20},
                                       {LogNormal, 0.2, 3, 3},
                                       {LogNormal, 0.2, 1, 1, "job"},
                                       {LogNormal, 0.4, 1, 1, "job"},
                                       {LogNormal, 0.4, 1, 1, "job", 5}};

    std::mt19937_64 m_random;
    std::array<double, 200> m_stepNoise{};

private slots:
    void init() { m_random.seed(1); }

    void pairsFromOneDistributionPass() {
        constexpr int kPairs = 1000;
        std::string faults;
        for (const auto& models :
             {std::span<const Model>(kTelling), std::span<const Model>(kNoisy)}) {
            for (const Model& model : models) {
                const int failures = failuresIn(kPairs, model, 1);
                qInfo("%s", describe(model, failures, kPairs).c_str());
                if (failures > kPairs / 20)
                    faults += describe(model, failures, kPairs) + '\n';
            }
        }
        QVERIFY2(faults.empty(), faults.c_str());
    }

    void aDoubledNameFails() {
        constexpr int kPairs = 100;
        std::string faults;
        for (const Model& model : kTelling) {
            if (const int failures = failuresIn(kPairs, model, 2); failures < kPairs)
                faults += describe(model, failures, kPairs) + '\n';
        }
        QVERIFY2(faults.empty(), faults.c_str());
    }

    void aDoublingThatNoiseOftenHidesStillFailsMostly() {
        // With the noise known, the best test of twelve names would catch 94% and 99%.
        constexpr int kPairs = 500;
        for (const Model& model :
             {Model{LogNormal, 0.2, 3, 3}, Model{LogNormal, 0.1, 1, 1, "job"}}) {
            const int failures = failuresIn(kPairs, model, 2);
            qInfo("%s", describe(model, failures, kPairs).c_str());
            QVERIFY(failures > kPairs * 8 / 10);
        }
    }

    void namesThatGrewTogetherAreNoNoise() {
        for (const auto& [names, grown, factor] : {std::tuple(6, 2, 2), {6, 6, 2}, {12, 12, 2}}) {
            const Model model{LogNormal, 0.02, 1, 1, "job", names};
            RunProfile b = simulate(model, 1, 1);
            for (int name = 0; name < grown; ++name) {
                PhaseTime& time = b.names.at({std::to_string(name)}).steady;
                b.steady += time.total * (factor - 1);
                time.own = time.total *= factor;
                time.calls = {};
                time.calls.add(time.total);
            }
            QVERIFY(fails(simulate(model, 1, 1), std::move(b)));
        }
    }

    void aDoubledNameFailsUnderAnyNoiseThatBothRunsShare() {
        for (const Model& model : kNoisy) {
            for (std::uint64_t seed = 0; seed < 10; ++seed) {
                m_random.seed(seed);
                RunProfile a = simulate(model, model.stepsA, 1);
                const bool isLarge = a.names.at({"0"}).steady.total >= a.steady / 20;
                m_random.seed(seed);
                QVERIFY(fails(std::move(a), simulate(model, model.stepsA, 2)) || !isLarge);
            }
        }
    }

    void oneVerySlowStepFailsAgainstASteadyBaseline() {
        const Model model{LogNormal, 0.1, 20, 20};
        RunProfile b = simulate(model, 19, 1);
        b.unitTimes.add(2 * kSecond);
        b.steady += 2 * kSecond;
        ++b.units;
        QVERIFY(fails(simulate(model, 20, 1), std::move(b)));
    }

    void aLargeGrowthThatPassesIsMentioned() {
        const Model model{LogNormal, 1, 3, 3};
        RunProfile a = simulate(model, 3, 1);
        RunProfile b = simulate(model, 3, 1);
        for (auto& [run, times] : {std::pair(&a, std::array<Nanos, 3>{1, 30, 8}),
                                   std::pair(&b, std::array<Nanos, 3>{70, 2, 9})}) {
            for (std::size_t step = 0; step < times.size(); ++step)
                run->names.at({"0"}).inSteps[step].second = times[step] * kMillisecond;
        }
        const GateResult result = applyGate(compareProfiles(a, b), kLimit);
        QVERIFY(result.regressions.empty());
        QVERIFY(std::ranges::any_of(result.doubts, [](const std::string& sentence) {
            return sentence.starts_with("0: 39 ms to 81 ms");
        }));
    }
};

QTEST_GUILESS_MAIN(CompareGateTest)
#include "compare_gate_test.moc"
