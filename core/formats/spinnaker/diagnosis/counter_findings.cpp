#include "core/formats/spinnaker/diagnosis/counter_findings.h"

#include "core/base/stable_sort.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/diagnosis/trouble_signs.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace stallview::spinnaker {
namespace {

constexpr std::size_t kWorstPlaces = 5;

/// A sign in one phase of one reset.
struct Sighting {
    const Provenance* file = nullptr;
    const Counter* counter = nullptr;
    std::vector<TroubleSpot> worst; ///< the first few
    std::size_t places = 0;
    double amount = 0;
};

std::string amountText(double amount) {
    return amount < 0x1p62 && amount == std::floor(amount)
               ? formatCount(static_cast<std::int64_t>(amount))
               : fmt::format("{:g}", amount);
}

std::string placeName(const TroubleSpot& spot) {
    const Place place = spot.place;
    return spot.scope == Scope::Core ? fmt::format("core {},{},{}", place.x, place.y, place.p)
                                     : fmt::format("chip {},{}", place.x, place.y);
}

std::string keyOf(const TroubleSign& sign) {
    std::string key = asciiLower(sign.counter);
    std::ranges::replace(key, ' ', '_');
    return key;
}

void keepWorst(std::vector<TroubleSpot>& spots) {
    stableSort(spots, [](const auto& a, const auto& b) { return a.amount > b.amount; });
    spots.resize(std::min(spots.size(), kWorstPlaces));
}

Sighting sightingOf(const TroubleSign& sign, const Provenance& file, const Counter& counter) {
    Sighting sighting{&file, &counter};
    for (const Tally& tally : counter.tallies()) {
        const double amount = tally.total.number().value_or(0);
        if (amount <= sign.limit)
            continue;
        sighting.worst.push_back({&file, sign.scope, &counter, tally.place(), amount});
        sighting.amount = sign.sums ? sighting.amount + amount : std::max(sighting.amount, amount);
    }
    sighting.places = sighting.worst.size();
    keepWorst(sighting.worst);
    return sighting;
}

class CounterCheck {
public:
    CounterCheck(const ScriptView& view, const std::vector<ProvenancePtr>& files, const Job& job)
        : m_view(view), m_files(files), m_job(job) {}

    CounterFindings run() && {
        for (const TroubleSign& sign : troubleSigns())
            check(sign);
        for (const Scope scope : {Scope::Router, Scope::Core})
            noteWhatIsMissing(scope);
        if (m_result.clearCounters > 0)
            inform("counters_clear",
                   formatCount(m_result.clearCounters, "gathered counter") + " showed no trouble",
                   "Each is within its limit wherever it was read.");
        return std::move(m_result);
    }

private:
    /// Returns none if the counter was not gathered. One with no places shows no trouble.
    [[nodiscard]] std::vector<Sighting> sightingsOf(const TroubleSign& sign) const {
        std::vector<Sighting> sightings;
        const std::string wanted = asciiLower(sign.counter);
        for (const ProvenancePtr& file : m_files) {
            for (const Counter& counter : file->counters(sign.scope).all()) {
                m_job.checkpoint();
                if (asciiLower(counter.name) == wanted)
                    sightings.push_back(sightingOf(sign, *file, counter));
            }
        }
        stableSort(sightings, std::greater(), &Sighting::amount);
        // A running total shows again in each later phase of its reset.
        std::set<const Provenance*> seen;
        std::erase_if(sightings, [&](const Sighting& sighting) {
            return !sighting.counter->adds && !seen.insert(sighting.file).second;
        });
        return sightings;
    }

    void check(const TroubleSign& sign) {
        std::vector<Sighting> sightings = sightingsOf(sign);
        if (sightings.empty()) {
            m_notGathered[sign.scope].push_back(sign.counter);
            return;
        }
        std::erase_if(sightings, [](const Sighting& sighting) { return sighting.places == 0; });
        if (sightings.empty()) {
            ++m_result.clearCounters;
            return;
        }
        const Sighting& worst = sightings.front();
        m_result.trouble.push_back(
            {.key = keyOf(sign),
             .severity = sign.severity,
             .title = std::string(sign.title),
             .detail = describe(sign, sightings),
             .link = m_view.linkTo("map", {{"counter", worst.counter->name},
                                           {"phase", phaseChoice(*worst.counter)},
                                           {"reset", std::to_string(worst.file->reset())}}),
             .name = placeName(worst.worst.front()),
             .advice = std::string(sign.advice),
             .evidence = Evidence::Proven,
             .resultsInDoubt = sign.severity == Finding::Severity::Problem});
        if (sign.severity == Finding::Severity::Information)
            return;
        std::vector<TroubleSpot> spots;
        for (const Sighting& sighting : sightings)
            spots.insert(spots.end(), sighting.worst.begin(), sighting.worst.end());
        keepWorst(spots);
        m_result.spots.insert(m_result.spots.end(), spots.begin(), spots.end());
    }

    /// Returns a phrase such as "415 on 16 cores (reset 0)".
    [[nodiscard]] std::string describe(const TroubleSign& sign, const Sighting& sighting) const {
        const std::string when = occasionOf(m_view.script(), *sighting.file, *sighting.counter);
        return fmt::format(
            "{}{} on {}{}", sign.sums ? "" : "up to ", amountText(sighting.amount),
            formatCount(sighting.places, sign.scope == Scope::Core ? "core" : "chip"),
            when.empty() ? "" : " (" + when + ")");
    }

    [[nodiscard]] std::string describe(const TroubleSign& sign,
                                       const std::vector<Sighting>& sightings) const {
        constexpr std::size_t kMostOccasions = 3;
        const TroubleSpot& first = sightings.front().worst.front();
        std::string text = fmt::format("{}: {}, led by {} with {}.", first.counter->name,
                                       describe(sign, sightings.front()), placeName(first),
                                       amountText(first.amount));
        std::vector<std::string> others;
        others.reserve(kMostOccasions);
        for (std::size_t i = 1; i < std::min(sightings.size(), kMostOccasions); ++i)
            others.push_back(describe(sign, sightings[i]));
        if (sightings.size() > kMostOccasions)
            others.push_back(fmt::format("and {} more", sightings.size() - kMostOccasions));
        if (!others.empty())
            text += fmt::format(" Also {}.", fmt::join(others, "; "));
        return sign.meaning.empty() ? text : fmt::format("{} {}", text, sign.meaning);
    }

    void noteWhatIsMissing(Scope scope) {
        const std::string name = scopeName(scope);
        const std::string key = name + "_counters_not_gathered";
        std::vector<std::int64_t> blindResets;
        for (const ProvenancePtr& file : m_files)
            if (file->counters(scope).all().empty())
                blindResets.push_back(file->reset());
        if (blindResets.size() == m_files.size()) {
            inform(key, fmt::format("The {} counters were not gathered", name),
                   fmt::format("Nothing is known of {}. {}",
                               scope == Scope::Router ? "dropped or lost packets"
                                                      : "late spikes or timer overruns",
                               m_view.whyNoCounters(scope)));
            return;
        }
        std::vector<std::string> gaps;
        if (!blindResets.empty())
            gaps.push_back(fmt::format("any in reset {}", fmt::join(blindResets, ", ")));
        gaps.insert(gaps.end(), m_notGathered[scope].begin(), m_notGathered[scope].end());
        if (!gaps.empty())
            inform(key, fmt::format("Some {} counters were not gathered", name),
                   fmt::format("Nothing is known of: {}.", fmt::join(gaps, "; ")));
    }

    void inform(std::string key, std::string title, std::string detail) {
        m_result.coverage.push_back({.key = std::move(key),
                                     .title = std::move(title),
                                     .detail = std::move(detail),
                                     .evidence = Evidence::Proven});
    }

    const ScriptView& m_view;
    const std::vector<ProvenancePtr>& m_files;
    const Job& m_job;
    CounterFindings m_result;
    std::map<Scope, std::vector<std::string_view>> m_notGathered;
};

} // namespace

CounterFindings checkCounters(const ScriptView& view, const std::vector<ProvenancePtr>& files,
                              const Job& job) {
    return CounterCheck(view, files, job).run();
}

} // namespace stallview::spinnaker
