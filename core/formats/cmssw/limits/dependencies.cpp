#include "core/formats/cmssw/limits/dependencies.h"

#include <numeric>

namespace stallview::cmssw {
namespace {

constexpr std::size_t kLearningEvents = 96;
constexpr std::size_t kMostInputs = 16;
/// How many of the calls that finished before a module was ready are considered as its input.
constexpr std::size_t kFinishersConsidered = 48;

std::uint64_t nodeKeyOf(const Call& call) noexcept {
    return std::uint64_t{call.module} << 8 | static_cast<std::uint8_t>(call.kind);
}

/// The calls of an event in order of end, to find those that were over when another was ready.
class FinishOrder {
public:
    explicit FinishOrder(const EventCalls& calls) : m_calls(&calls), m_places(calls.size()) {
        std::iota(m_places.begin(), m_places.end(), 0);
        std::sort(m_places.begin(), m_places.end(),
                  [&](std::uint32_t a, std::uint32_t b) { return keyOf(a) < keyOf(b); });
    }

    /// The places of the calls that ended by the time that `place` was ready, latest last.
    [[nodiscard]] std::span<const std::uint32_t> before(std::uint32_t place) const {
        const std::pair limit((*m_calls)[place]->ready, place);
        return {m_places.begin(),
                std::partition_point(m_places.begin(), m_places.end(),
                                     [&](std::uint32_t each) { return keyOf(each) < limit; })};
    }

private:
    [[nodiscard]] std::pair<Nanos, std::uint32_t> keyOf(std::uint32_t place) const {
        return {(*m_calls)[place]->range.end, place};
    }

    const EventCalls* m_calls;
    std::vector<std::uint32_t> m_places;
};

/// When a node was ready and when it ended, in each learning event that has it.
struct Sighting {
    std::size_t event = 0;
    Nanos ready = 0;
    Nanos end = 0;
};
using Sightings = std::vector<Sighting>;

bool alwaysPrecedes(const Sightings& earlier, const Sightings& later) {
    auto other = earlier.begin();
    for (const Sighting& sighting : later) {
        while (other != earlier.end() && other->event < sighting.event)
            ++other;
        if (other != earlier.end() && other->event == sighting.event && other->end > sighting.ready)
            return false;
    }
    return true;
}

std::vector<EventCalls> learningEvents(const std::vector<Excerpt>& excerpts) {
    std::vector<EventCalls> chosen;
    for (const Excerpt& excerpt : excerpts) {
        std::vector<EventCalls> events = callsByEvent(excerpt);
        const std::size_t count = std::min(events.size(), kLearningEvents / excerpts.size());
        for (std::size_t i = 0; i < count; ++i)
            chosen.push_back(std::move(events[i * events.size() / count]));
    }
    return chosen;
}

std::unordered_map<std::uint64_t, Sightings> sightingsIn(const std::vector<EventCalls>& events) {
    std::unordered_map<std::uint64_t, Sightings> all;
    for (std::size_t event = 0; event < events.size(); ++event) {
        for (const Call* call : events[event]) {
            Sightings& sightings = all[nodeKeyOf(*call)];
            if (sightings.empty() || sightings.back().event != event)
                sightings.push_back({event, call->ready, call->range.end});
            sightings.back().end = std::max(sightings.back().end, call->range.end);
        }
    }
    return all;
}

} // namespace

std::vector<EventCalls> callsByEvent(const Excerpt& excerpt) {
    std::vector<EventCalls> events(excerpt.lastEvent - excerpt.firstEvent);
    for (const Call& call : excerpt.calls) {
        if (call.event >= excerpt.firstEvent && call.event < excerpt.lastEvent)
            events[call.event - excerpt.firstEvent].push_back(&call);
    }
    return events;
}

std::vector<std::uint32_t> lastFinishers(const EventCalls& calls) {
    const FinishOrder order(calls);
    std::vector<std::uint32_t> places(calls.size(), kNoCall);
    for (std::uint32_t place = 0; place < calls.size(); ++place) {
        const auto finished = order.before(place);
        if (!finished.empty() && finished.back() < place)
            places[place] = finished.back();
    }
    return places;
}

Dependencies::Dependencies(const std::vector<Excerpt>& excerpts, const Job& job) {
    const std::vector<EventCalls> events = learningEvents(excerpts);
    const auto sightings = sightingsIn(events);
    for (const EventCalls& calls : events) {
        job.checkpoint();
        const FinishOrder order(calls);
        for (std::uint32_t place = 0; place < calls.size(); ++place) {
            const Call& call = *calls[place];
            Node& node = m_nodes[nodeKeyOf(call)];
            const Sightings& own = sightings.at(nodeKeyOf(call));
            const auto isKnown = [&](std::uint64_t key) {
                return std::find(node.inputs.begin(), node.inputs.end(), key) != node.inputs.end();
            };
            const auto finished = order.before(place);
            const auto considered = finished.last(std::min(finished.size(), kFinishersConsidered));
            const auto input =
                std::find_if(considered.rbegin(), considered.rend(), [&](auto other) {
                    // Reads follow one another because they queue for the source, not for data.
                    const std::uint64_t key = nodeKeyOf(*calls[other]);
                    return (call.kind != CallKind::Read || calls[other]->kind != CallKind::Read) &&
                           (isKnown(key) || alwaysPrecedes(sightings.at(key), own));
                });
            if (input == considered.rend())
                node.isFirst |= considered.size() == finished.size();
            else if (node.inputs.size() < kMostInputs && !isKnown(nodeKeyOf(*calls[*input])))
                node.inputs.push_back(nodeKeyOf(*calls[*input]));
        }
    }
}

std::vector<Dependencies::Edge> Dependencies::edgesOf(const EventCalls& calls) const {
    const std::vector<std::uint32_t> finishers = lastFinishers(calls);
    std::unordered_map<std::uint64_t, std::uint32_t> latest; // the place of each node so far
    std::vector<Edge> edges;
    for (std::uint32_t place = 0; place < calls.size(); ++place) {
        const Call& call = *calls[place];
        const std::size_t edgesBefore = edges.size();
        const bool isRepeat =
            !latest.insert_or_assign(nodeKeyOf(call), place).second && call.kind != CallKind::Read;
        const auto node = isRepeat ? m_nodes.end() : m_nodes.find(nodeKeyOf(call));
        if (node != m_nodes.end()) {
            for (const std::uint64_t key : node->second.inputs) {
                const auto input = latest.find(key);
                if (input != latest.end() && input->second < place &&
                    calls[input->second]->range.end <= call.ready)
                    edges.push_back({input->second, place});
            }
        }
        // With nothing learnt, the safe guess is that it waited for whatever finished last.
        if (edges.size() == edgesBefore && (node == m_nodes.end() || !node->second.isFirst) &&
            finishers[place] != kNoCall)
            edges.push_back({finishers[place], place});
    }
    return edges;
}

} // namespace stallview::cmssw
