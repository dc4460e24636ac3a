#include "core/compare/name_rows.h"

#include "core/base/quantile.h"
#include "core/base/sorting.h"
#include "core/base/stable_sort.h"
#include "core/compare/name_matching.h"
#include "core/diagnosis/cause_kinds.h"

#include <array>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace stallview {
namespace {

double timeOf(Nanos time) {
    return static_cast<double>(time);
}

std::string titleOfKey(const NameKey& key) {
    const bool isOnDevice = key.place == kOnDevice;
    const std::string title = key.detail.empty() ? key.name
                              : isOnDevice       ? key.name + ' ' + key.detail
                                                 : key.detail;
    return key.place.empty() ? title : fmt::format("{} ({})", title, key.place);
}

Samples samplesBySteps(std::vector<std::pair<std::uint64_t, Nanos>> parts) {
    std::ranges::sort(parts);
    Samples samples;
    Nanos sum = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        sum = saturatingAdd(sum, parts[i].second);
        if (i + 1 == parts.size() || parts[i + 1].first != parts[i].first)
            samples.add(std::exchange(sum, 0));
    }
    return samples;
}

Verdict verdictBySpread(const SamplePair& samples, double difference) {
    // The least of three one-sided chances at this level errs about once in twenty pairs.
    constexpr double kLevel = 0.015;
    if (std::abs(difference) < 1)
        return Verdict::Same;
    if (samples.hasSpread() && samples.chance(difference > 0 ? 1 : -1) > kLevel)
        return Verdict::WithinSpread;
    return difference > 0 ? Verdict::Slower : Verdict::Faster;
}

/// Turns matched names into rows and gated sums.
class RowMaker {
public:
    RowMaker(const std::array<RunProfile, 2>& runs, const MatchedNames& matched)
        : m_runs(runs), m_scale(ratioOf(runs[0].units, runs[1].units)),
          m_onceScale(ratioOf(runs[0].runs, runs[1].runs)),
          m_resources(static_cast<double>(
              std::max({runs[0].budget.resources, runs[1].budget.resources, std::uint64_t{1}}))) {
        for (const auto& [key, row] : matched) {
            for (std::size_t run = 0; run < runs.size(); ++run) {
                const NameRecord& record = row.records[run];
                OwnTime& time = (key.place == kOnDevice ? m_device : m_host)[run];
                time.steady += timeOf(record.steady.own);
                time.once += timeOf(record.once.own);
            }
        }
    }

    /// Takes the durations out of the records.
    [[nodiscard]] ComparedName rowOf(const NameKey& key, MatchedName& matched) const {
        const RecordPair& records = matched.records;
        const auto& [blameA, blameB] = matched.blame;
        ComparedName row{
            .name = titleOfKey(key),
            .where = placeOf(key, records),
            .a = totalsOf(matched.records[0], blameA),
            .b = totalsOf(matched.records[1], blameB),
            .count = changeIn(records, &PhaseTime::count),
            .total = changeIn(records, &PhaseTime::total),
            .own = changeIn(records, &PhaseTime::own),
            .stalled = {timeOf(blameA.stalled),
                        timeOf(blameB.stalledSteadily) * m_scale +
                            timeOf(blameB.stalled - blameB.stalledSteadily) * m_onceScale}};
        // A host keeps its GPU waiting only once that has begun.
        const Change own =
            hasDevices() && key.place != kOnDevice
                ? Change{timeOf(records[0].steady.own), timeOf(records[1].steady.own) * m_scale}
                : row.own;
        const Change work{own.a * weightOf(key, 0), own.b * weightOf(key, 1)};
        const auto costOf = [&](double atWork, const Blame& blame, double scale) {
            const double lost = timeOf(blame.lost) * scale;
            // The lost time of a GPU or of a file is the own time of these rows over again.
            return std::max(hasDevices() || isFileRow(records) ? std::max(atWork, lost)
                                                               : atWork + lost,
                            timeOf(blame.found) * scale);
        };
        row.cost = {costOf(work.a, blameA, 1), costOf(work.b, blameB, m_scale)};
        row.verdict = verdictOn(row, records, row.cost.difference() - work.difference());
        return row;
    }

    /// Adds the name's steady time and, apart from it, its time in start-up and shut-down.
    void addGated(std::vector<GatedSum>& gated, const NameKey& key, const RecordPair& records,
                  Change cost, Change own) const {
        if (!records[0].isGated && !records[1].isGated)
            return;
        const bool isOnDevice = key.place == kOnDevice;
        const std::array<OwnTime, 2>& times = isOnDevice ? m_device : m_host;
        const auto shareOf = [&](std::size_t run, const Samples& samples, bool inSteadyPart) {
            // A Darshan log has nothing but I/O, so a file is measured against the ranks' time.
            const double whole = !records[run].layer.empty()
                                     ? timeOf(m_runs[run].steady) * m_resources
                                     : times[run].steady + (inSteadyPart ? 0 : times[run].once);
            return samples.sum / std::max({whole, samples.sum, 1.0});
        };
        const std::string title = titleOfKey(key);
        const SamplePair steady = steadySamples(records);
        const SamplePair once = onceSamples(records);
        const bool onlyWaits = !records[0].works && !records[1].works;
        if (steady.a.count + steady.b.count > 0)
            gated.push_back({title, steady, shareOf(0, steady.a, true), shareOf(1, steady.b, true),
                             std::min(cost.a, cost.b), cost.difference(), onlyWaits, isOnDevice,
                             own});
        if (once.a.count + once.b.count > 0)
            gated.push_back({title + " in start-up and shut-down", once, shareOf(0, once.a, false),
                             shareOf(1, once.b, false), 0, cost.difference(), false, isOnDevice});
    }

private:
    struct OwnTime {
        double steady = 0;
        double once = 0;
    };

    static double ratioOf(std::uint64_t a, std::uint64_t b) {
        return static_cast<double>(a) / static_cast<double>(b);
    }
    static bool isSteady(const RecordPair& records) {
        return records[0].steady.total > 0 || records[1].steady.total > 0;
    }
    static std::string placeOf(const NameKey& key, const RecordPair& records) {
        if (records[0].spellings.empty() && records[1].spellings.empty())
            return {};
        const std::string& layer = records[records[1].layer.empty() ? 0 : 1].layer;
        return !key.place.empty() ? key.place : layer.empty() ? "host" : layer;
    }
    static NameTotals totalsOf(NameRecord& record, const Blame& blame) {
        return {record.count,  record.total, medianOf(std::move(record.durations)),
                blame.stalled, record.bytes, record.spellings};
    }

    [[nodiscard]] bool hasDevices() const { return m_device[0].steady + m_device[1].steady > 0; }

    /// Returns the wall time that a nanosecond of own time costs. The host of a GPU costs only as
    /// much as it keeps the GPU waiting.
    [[nodiscard]] double weightOf(const NameKey& key, std::size_t run) const {
        if (!hasDevices() || key.place == kOnDevice)
            return 1 / m_resources;
        const double waited = m_runs[run].budget.shareOf(kind::kHost) * timeOf(m_runs[run].steady);
        return std::min(1 / m_resources, waited / std::max(1.0, m_host[run].steady));
    }

    /// One run may have a warm-up where the other has none, so the warm-up counts only for names
    /// that the steady steps lack.
    template <class Number>
    [[nodiscard]] Change changeIn(const RecordPair& records, Number PhaseTime::*member) const {
        const auto sumOf = [&](const NameRecord& record, double scale, double onceScale) {
            const double warmUp =
                isSteady(records) ? 0 : static_cast<double>(record.warmUp.*member);
            return static_cast<double>(record.steady.*member) * scale +
                   (static_cast<double>(record.once.*member) + warmUp) * onceScale;
        };
        return {sumOf(records[0], 1, 1), sumOf(records[1], m_scale, m_onceScale)};
    }

    /// The calls within a step rise and fall together, so whole steps are the better samples.
    [[nodiscard]] SamplePair steadySamples(const RecordPair& records) const {
        const bool bySteps = m_runs[0].unitTimes.count > 1 && m_runs[1].unitTimes.count > 1;
        const auto samplesOf = [bySteps](const NameRecord& record) {
            return bySteps || !record.layer.empty() ? samplesBySteps(record.inSteps)
                                                    : record.steady.calls;
        };
        return {samplesOf(records[0]), samplesOf(records[1]), m_runs[0].units, m_runs[1].units};
    }

    [[nodiscard]] SamplePair onceSamples(const RecordPair& records) const {
        SamplePair pair{records[0].once.calls, records[1].once.calls, m_runs[0].runs,
                        m_runs[1].runs};
        if (!isSteady(records)) {
            pair.a.add(records[0].warmUp.calls);
            pair.b.add(records[1].warmUp.calls);
        }
        return pair;
    }

    [[nodiscard]] Verdict verdictOn(const ComparedName& row, const RecordPair& records,
                                    double causedChange) const {
        // Waiting has no samples, so it counts as changed from this share of the wall time.
        constexpr double kNotableWaiting = 0.05;
        const auto exists = [](const NameTotals& totals, double cost) {
            return !totals.spellings.empty() || totals.stalled > 0 || cost > 0;
        };
        if (exists(row.a, row.cost.a) != exists(row.b, row.cost.b))
            return exists(row.b, row.cost.b) ? Verdict::New : Verdict::Vanished;
        const double wall = std::min(timeOf(m_runs[0].steady), timeOf(m_runs[1].steady) * m_scale);
        if (std::min(std::abs(causedChange), std::abs(row.cost.difference())) >
            kNotableWaiting * wall)
            return row.cost.difference() > 0 ? Verdict::Slower : Verdict::Faster;
        if (row.where.empty())
            return row.stalled.a + row.stalled.b == 0 && std::abs(causedChange) >= 1
                       ? Verdict::WithinSpread
                       : verdictBySpread({}, row.stalled.difference());
        const SamplePair steady = steadySamples(records);
        const double difference = row.total.difference();
        const double steadyDifference = steady.b.sum * m_scale - steady.a.sum;
        return verdictBySpread(std::abs(steadyDifference) >= std::abs(difference - steadyDifference)
                                   ? steady
                                   : onceSamples(records),
                               difference);
    }

    const std::array<RunProfile, 2>& m_runs;
    double m_scale;
    double m_onceScale;
    double m_resources;
    std::array<OwnTime, 2> m_host;
    std::array<OwnTime, 2> m_device;
};

} // namespace

void addNameRows(Comparison& comparison, RunProfile a, RunProfile b, const Job& job) {
    Checkpoints checkpoints(job);
    std::array<RunProfile, 2> runs{std::move(a), std::move(b)};
    MatchedNames matched = matchNames(runs, job);
    const RowMaker maker(runs, matched);
    comparison.rows.reserve(matched.size());
    // The gate also tests each operator over all of its shapes, and each pattern over its files.
    for (auto first = matched.begin(); first != matched.end();) {
        const NameKey whole{first->first.name, first->first.place};
        const auto last = std::find_if(first, matched.end(), [&whole](const auto& entry) {
            return entry.first.name != whole.name || entry.first.place != whole.place;
        });
        const bool hasParts = std::next(first) != last;
        RecordPair sums;
        for (; first != last; ++first) {
            checkpoints.step();
            auto& [key, name] = *first;
            const ComparedName& row = comparison.rows.emplace_back(maker.rowOf(key, name));
            comparison.stalled.a += row.stalled.a;
            comparison.stalled.b += row.stalled.b;
            // The shapes that only one run has are no like with like.
            if (!hasParts || !key.detail.empty())
                maker.addGated(comparison.gated, key, name.records, row.cost, row.own);
            for (std::size_t run = 0; hasParts && run < sums.size(); ++run)
                sums[run].add(name.records[run]);
        }
        if (hasParts)
            maker.addGated(comparison.gated, whole, sums, {}, {});
    }
    const double sign = comparison.isClearlyFaster() ? 1 : -1;
    stableSort(comparison.rows, std::less(), [sign](const ComparedName& row) {
        return std::tuple(sign * row.cost.difference(), sign * row.stalled.difference(),
                          sign * row.total.difference(), -row.a.total);
    });
}

} // namespace stallview
