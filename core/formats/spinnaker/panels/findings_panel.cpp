#include "core/base/text.h"
#include "core/base/units.h"
#include "core/formats/spinnaker/panels/quantity.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace stallview::spinnaker {
namespace {

using Severity = Finding::Severity;

/// A counter that means trouble once it is above `limit`.
struct Sign {
    Scope scope;
    std::string_view counter; ///< case varies between versions of the tools
    Severity severity;
    std::string_view title;
    std::string_view meaning;
    bool sums = true; ///< false for maxima and bit fields
    double limit = 0;
};

constexpr std::string_view kSlowDown =
    "Raise the time scale factor, or put fewer neurons on a core.";
constexpr std::string_view kLiveFault = "Check the live input or output that uses these cores.";
constexpr std::string_view kClipped = "Values were clipped to the fixed-point range.";

/// Worst first within each severity.
constexpr Sign kSigns[] = {
    {Scope::Core, "Times_the_timer_tic_over_ran", Severity::Problem,
     "Time steps overran their tick",
     "The results are probably wrong. Raise the time scale factor."},
    {Scope::Router, "Missed_For_Reinjection", Severity::Problem, "Dropped packets were lost",
     "They were dropped faster than the monitor could catch them."},
    {Scope::Router, "Reinjection_Overflows", Severity::Problem, "Packets were lost in reinjection",
     "The queue of packets to send again was full."},
    {Scope::Core, "Times_the_input_buffer_lost_packets", Severity::Problem,
     "Input buffers lost spikes", kSlowDown},
    {Scope::Core, "Number_of_late_spikes", Severity::Problem, "Spikes arrived late", kSlowDown},
    {Scope::Core, "Skipped synapses", Severity::Problem, "Synapses were skipped", kSlowDown},
    {Scope::Core, "Times_a_time_step_was_skipped", Severity::Problem, "Time steps were skipped",
     kSlowDown},
    {Scope::Core, "Times_the_transfer_did_not_complete_in_time", Severity::Problem,
     "Transfers missed their time step", kSlowDown},
    {Scope::Router, "Error status", Severity::Problem, "Routers reported an error status",
     "This can be a hardware fault.", false},
    {Scope::Router, "Dropped_Multicast_Packets", Severity::Warning, "Routers dropped spikes",
     "The network was congested; reinjection may have rescued them."},
    {Scope::Router, "Dropped_Multicast_Packets_via_local_transmission", Severity::Warning,
     "Cores sent spikes that had no route", "Their keys match no entry of the chip's table."},
    {Scope::Router, "Dumped_from_a_Link", Severity::Warning, "Links refused packets",
     "Each retry counts again."},
    {Scope::Router, "Dumped_from_a_processor", Severity::Warning, "Cores refused packets",
     "Each retry counts again."},
    {Scope::Router, "Dropped_FR_Packets", Severity::Warning, "Routers dropped fixed-route packets",
     "These carry data that is being extracted."},
    {Scope::Core, "Max_number_of_times_timer_tic_over_ran", Severity::Warning,
     "Cores fell whole ticks behind", kSlowDown, false},
    {Scope::Core, "Times_the_transmission_of_spikes_overran", Severity::Warning,
     "Sending spikes was blocked", kSlowDown},
    {Scope::Core, "Times_the_callback_queue_was_overloaded", Severity::Warning,
     "Callback queues filled", kSlowDown},
    {Scope::Core, "Times_the_dma_queue_was_overloaded", Severity::Warning, "DMA queues filled",
     kSlowDown},
    {Scope::Core, "Times_the_user_queue_was_overloaded", Severity::Warning, "User queues filled",
     kSlowDown},
    {Scope::Core, "Times_the_background_queue_overloaded", Severity::Warning,
     "Background queues filled", kSlowDown},
    {Scope::Core, "Max_backgrounds_queued", Severity::Warning, "Background work piled up",
     kSlowDown, false, 1},
    {Scope::Core, "Times_synaptic_weights_have_saturated", Severity::Warning,
     "Synaptic weights saturated", kClipped},
    {Scope::Core, "Times_plastic_synaptic_weights_have_saturated", Severity::Warning,
     "Plastic weights saturated", kClipped},
    {Scope::Core, "Late_packets", Severity::Warning, "Live packets arrived late", kLiveFault},
    {Scope::Core, "Incorrect_keys", Severity::Warning, "Live packets had wrong keys", kLiveFault},
    {Scope::Core, "Incorrect_packets", Severity::Warning, "Live packets were malformed",
     kLiveFault},
    {Scope::Core, "lost_packets_with_payload", Severity::Warning,
     "Live packets with a payload were lost", kLiveFault},
    {Scope::Core, "lost_packets_without_payload", Severity::Warning,
     "Live packets without a payload were lost", kLiveFault},
    {Scope::Router, "default_routed_external_multicast_packets", Severity::Information,
     "Spikes took the default route",
     "That is a fault only if the routing tables were not meant to use it."},
};

constexpr std::size_t kWorstPlaces = 5;

/// A sign in one phase of one reset.
struct Sighting {
    const Provenance* file = nullptr;
    const Counter* counter = nullptr;
    std::vector<Tally> worst; ///< the first few
    std::size_t places = 0;
    double amount = 0;
};

double amountOf(const Tally& tally) {
    return tally.total.number().value_or(0);
}

std::string amountText(double amount) {
    const Value value = numberValue(amount);
    const auto* whole = std::get_if<std::int64_t>(&value);
    return whole ? formatCount(*whole) : fmt::format("{:g}", amount);
}

class FindingList {
public:
    explicit FindingList(PanelBuilder& panel, const ScriptView& view)
        : m_panel(panel), m_view(view), m_files(chooseResets(panel, view)) {}

    void fill() {
        if (const ProvenancePtr& global = m_view.script().global)
            addScriptFindings(*global);
        for (const Sign& sign : kSigns)
            check(sign);
        addCoverage();
        std::stable_sort(
            m_findings.entries.begin(), m_findings.entries.end(),
            [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
        m_panel.add("findings", "", std::move(m_findings));
        m_view.linkRowsToChips(m_chips);
        m_view.linkRowsToChips(m_cores);
        if (!m_chips.rows.empty())
            m_panel.add("worst_chips", "Worst chips for each counter", std::move(m_chips));
        if (!m_cores.rows.empty())
            m_panel.add("worst_cores", "Worst cores for each counter", std::move(m_cores));
    }

private:
    void addScriptFindings(const Provenance& file) {
        const auto failed = [](const Timer& t) { return t.outcome == Timer::Outcome::Failed; };
        if (const auto first = std::find_if(file.timers.begin(), file.timers.end(), failed);
            first != file.timers.end())
            m_findings.entries.push_back(
                {"failed_algorithms", Severity::Problem,
                 formatCount(std::count_if(first, file.timers.end(), failed), "algorithm") +
                     " failed",
                 fmt::format("{} ended after {}: {}.", first->algorithm,
                             formatDuration(first->duration), first->reason.value_or("")),
                 m_view.linkTo("timers", {{"outcome", "failed"}, {"algorithm", ""}})});

        const auto isError = [](const LogLine& line) { return line.level >= 40; };
        if (const auto first = std::find_if(file.log.begin(), file.log.end(), isError);
            first != file.log.end())
            m_findings.entries.push_back(
                {"logged_errors", Severity::Problem,
                 "The log has " +
                     formatCount(std::count_if(first, file.log.end(), isError), "error"),
                 elided(first->message, 300), m_view.linkTo("log", {{"level", "40"}})});

        if (!file.stages.empty() && file.stages.back().isOpen())
            m_findings.entries.push_back(
                {"unfinished", Severity::Warning, "The script did not reach its end",
                 fmt::format("Its last stage, {}, never closed: the script was killed, did not "
                             "call end(), or is still running.",
                             file.stages.back().category),
                 m_view.linksToTimes({file.stages.back().range})(0)});

        if (file.generation <= Generation::Tables && !file.timers.empty())
            m_findings.entries.push_back(
                {"seconds_lost", Severity::Information, "Timers above 1 s are wrong",
                 "This version of the tools stored only the fraction of a second."});
    }

    /// Empty if the counter was not gathered; a sighting with no places if it shows no trouble.
    std::vector<Sighting> sightingsOf(const Sign& sign) const {
        std::vector<Sighting> sightings;
        const std::string wanted = asciiLower(sign.counter);
        for (const ProvenancePtr& file : m_files)
            for (const Counter& counter : file->counters(sign.scope).all()) {
                if (asciiLower(counter.name) != wanted)
                    continue;
                m_panel.job().checkpoint();
                std::vector<Tally> tallies = counter.tallies();
                std::erase_if(tallies, [&](const Tally& t) { return amountOf(t) <= sign.limit; });
                std::stable_sort(
                    tallies.begin(), tallies.end(),
                    [](const Tally& a, const Tally& b) { return amountOf(a) > amountOf(b); });
                Sighting sighting{file.get(), &counter, {}, tallies.size()};
                for (const Tally& tally : tallies)
                    sighting.amount = sign.sums ? sighting.amount + amountOf(tally)
                                                : std::max(sighting.amount, amountOf(tally));
                tallies.resize(std::min(tallies.size(), kWorstPlaces));
                sighting.worst = std::move(tallies);
                sightings.push_back(std::move(sighting));
            }
        std::stable_sort(sightings.begin(), sightings.end(),
                         [](const Sighting& a, const Sighting& b) { return a.amount > b.amount; });
        // A running total shows again in each later phase of its reset.
        std::set<const Provenance*> seen;
        std::erase_if(sightings, [&](const Sighting& sighting) {
            return !sighting.counter->adds && !seen.insert(sighting.file).second;
        });
        return sightings;
    }

    void check(const Sign& sign) {
        std::vector<Sighting> sightings = sightingsOf(sign);
        if (sightings.empty()) {
            m_notGathered[sign.scope].push_back(sign.counter);
            return;
        }
        std::erase_if(sightings, [](const Sighting& sighting) { return sighting.places == 0; });
        if (sightings.empty()) {
            ++m_clear;
            return;
        }
        const Sighting& worst = sightings.front();
        m_findings.entries.push_back(
            {keyOf(sign), sign.severity, std::string(sign.title), describe(sign, sightings),
             m_view.linkTo("map", {{"counter", worst.counter->name},
                                   {"phase", phaseChoice(*worst.counter)},
                                   {"reset", std::to_string(worst.file->reset())}})});
        if (sign.severity != Severity::Information)
            addWorstPlaces(sign, sightings);
    }

    static std::string keyOf(const Sign& sign) {
        std::string key = asciiLower(sign.counter);
        std::replace(key.begin(), key.end(), ' ', '_');
        return key;
    }

    std::string describe(const Sign& sign, const std::vector<Sighting>& sightings) const {
        constexpr std::size_t kMostOccasions = 3;
        const bool onCores = sign.scope == Scope::Core;
        std::vector<std::string> occasions;
        for (const Sighting& sighting : sightings) {
            if (occasions.size() == kMostOccasions) {
                occasions.push_back(fmt::format("and {} more", sightings.size() - kMostOccasions));
                break;
            }
            const std::string when = occasionOf(m_view.script(), *sighting.file, *sighting.counter);
            occasions.push_back(fmt::format("{}{} on {}{}", sign.sums ? "" : "up to ",
                                            amountText(sighting.amount),
                                            formatCount(sighting.places, onCores ? "core" : "chip"),
                                            when.empty() ? "" : " (" + when + ")"));
        }
        const Tally& first = sightings.front().worst.front();
        const Place place = first.place();
        const std::string worst = onCores ? fmt::format("core {},{},{}", place.x, place.y, place.p)
                                          : fmt::format("chip {},{}", place.x, place.y);
        const std::string others =
            occasions.size() > 1
                ? fmt::format(" Also {}.", fmt::join(occasions.begin() + 1, occasions.end(), "; "))
                : "";
        return fmt::format("{}: {}, led by {} with {}.{} {}", sightings.front().counter->name,
                           occasions.front(), worst, amountText(amountOf(first)), others,
                           sign.meaning);
    }

    void addWorstPlaces(const Sign& sign, const std::vector<Sighting>& sightings) {
        std::vector<std::pair<const Sighting*, Tally>> places;
        for (const Sighting& sighting : sightings)
            for (const Tally& tally : sighting.worst)
                places.emplace_back(&sighting, tally);
        std::stable_sort(places.begin(), places.end(), [](const auto& a, const auto& b) {
            return amountOf(a.second) > amountOf(b.second);
        });
        places.resize(std::min(places.size(), kWorstPlaces));
        for (const auto& [sighting, tally] : places) {
            const Place place = tally.place();
            std::vector<Value> row{sighting->file->reset(), std::int64_t{place.x},
                                   std::int64_t{place.y}};
            if (sign.scope == Scope::Core)
                row.insert(row.end(), {std::int64_t{place.p}, sighting->file->coreName(place)});
            else
                row.push_back(phaseValue(*sighting->counter));
            row.insert(row.end(), {sighting->counter->name, numberValue(amountOf(tally))});
            (sign.scope == Scope::Core ? m_cores : m_chips).rows.push_back(std::move(row));
        }
    }

    /// Says what the findings cannot vouch for.
    void addCoverage() {
        for (const Scope scope : {Scope::Router, Scope::Core}) {
            const std::string name = scopeName(scope);
            std::vector<std::int64_t> blindResets;
            for (const ProvenancePtr& file : m_files)
                if (file->counters(scope).all().empty())
                    blindResets.push_back(file->reset());
            const std::string key = name + "_counters_not_gathered";
            if (blindResets.size() == m_files.size()) {
                inform(key, fmt::format("The {} counters were not gathered", name),
                       fmt::format("Nothing is known of {}. {}",
                                   scope == Scope::Router ? "dropped or lost packets"
                                                          : "late spikes or timer overruns",
                                   m_view.whyNoCounters(scope)));
                continue;
            }
            std::vector<std::string> gaps;
            if (!blindResets.empty())
                gaps.push_back(fmt::format("any in reset {}", fmt::join(blindResets, ", ")));
            gaps.insert(gaps.end(), m_notGathered[scope].begin(), m_notGathered[scope].end());
            if (!gaps.empty())
                inform(key, fmt::format("Some {} counters were not gathered", name),
                       fmt::format("Nothing is known of: {}.", fmt::join(gaps, "; ")));
        }
        if (m_clear > 0)
            inform("counters_clear",
                   formatCount(m_clear, "gathered counter") + " showed no trouble",
                   "Each is within its limit wherever it was read.");
    }

    void inform(std::string key, std::string title, std::string detail) {
        m_findings.entries.push_back(
            {std::move(key), Severity::Information, std::move(title), std::move(detail)});
    }

    PanelBuilder& m_panel;
    const ScriptView& m_view;
    std::vector<ProvenancePtr> m_files;
    Findings m_findings;
    std::map<Scope, std::vector<std::string_view>> m_notGathered;
    std::uint64_t m_clear = 0;
    Table m_chips{{kResetColumn,
                   kXColumn,
                   kYColumn,
                   {"phase", "Phase"},
                   {"name", "Counter"},
                   {"value", "Value", ColumnKind::Integer}}};
    Table m_cores{{kResetColumn,
                   kXColumn,
                   kYColumn,
                   kCoreColumn,
                   {"core_name", "Core"},
                   {"name", "Counter"},
                   {"value", "Value", ColumnKind::Integer}}};
};

} // namespace

void fillFindings(PanelBuilder& panel, const ScriptView& view) {
    FindingList(panel, view).fill();
}

} // namespace stallview::spinnaker
