#include "core/formats/spinnaker/counters.h"

#include "core/base/secrets.h"
#include "core/base/text.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <span>

namespace stallview::spinnaker {
namespace {

bool isPacketCount(std::string_view name) {
    const std::string lower = asciiLower(name);
    return lower.find("_packets") != std::string::npos &&
           (lower.starts_with("local_") || lower.starts_with("external_") ||
            lower.starts_with("dropped_") || lower.starts_with("default_routed_"));
}

/// Since 7.4 the tools glue the phase to the front of a router counter's name.
void splitOffPhase(Counter& counter) {
    for (const std::string_view phase : {"Load", "Run", "Extract"}) {
        if (!counter.name.starts_with(phase) || counter.name.size() == phase.size())
            continue;
        const std::string rest = counter.name.substr(phase.size());
        if ((rest.front() >= 'A' && rest.front() <= 'Z') || isPacketCount(rest)) {
            counter.phase = phase;
            counter.name = rest;
            return;
        }
    }
}

Reading sumOf(const Reading& a, const Reading& b) {
    std::int64_t sum = 0;
    if (a.type == Reading::Type::Integer && b.type == Reading::Type::Integer &&
        !__builtin_add_overflow(a.bits, b.bits, &sum))
        return {a.place, Reading::Type::Integer, sum};
    const std::optional<double> first = a.number();
    const std::optional<double> second = b.number();
    if (!first || !second)
        return first ? a : b;
    return {a.place, Reading::Type::Real, std::bit_cast<std::int64_t>(*first + *second)};
}

std::vector<Tally> tallyReadings(std::vector<Reading> readings, bool adds) {
    const auto byPlace = [](const Reading& a, const Reading& b) { return a.place < b.place; };
    if (!std::is_sorted(readings.begin(), readings.end(), byPlace))
        std::stable_sort(readings.begin(), readings.end(), byPlace);
    std::vector<Tally> tallies;
    for (const Reading& reading : readings) {
        if (tallies.empty() || tallies.back().place() != reading.place) {
            tallies.push_back({reading, reading, 1});
            continue;
        }
        Tally& tally = tallies.back();
        tally.latest = reading;
        tally.total = adds ? sumOf(tally.total, reading) : reading;
        ++tally.readings;
    }
    return tallies;
}

} // namespace

std::string scopeName(Scope scope) {
    return scope == Scope::Router ? "router" : scope == Scope::Monitor ? "monitor" : "core";
}

std::optional<Place> Place::at(std::optional<std::int64_t> column, std::optional<std::int64_t> row,
                               std::optional<std::int64_t> core) noexcept {
    if (!column || !row || !core || std::min({*column, *row, *core}) < 0 ||
        std::max(*column, *row) >= kSideLimit || *core >= kCoreLimit)
        return {};
    return Place{static_cast<std::uint16_t>(*column), static_cast<std::uint16_t>(*row),
                 static_cast<std::uint16_t>(*core)};
}

std::optional<double> Reading::number() const noexcept {
    if (type == Type::Integer)
        return static_cast<double>(bits);
    if (type == Type::Real)
        return std::bit_cast<double>(bits);
    return {};
}

std::vector<Tally> Counter::tallies() const {
    return tallyReadings(readings, adds);
}

std::vector<Tally> Counter::talliesOn(Place chip) const {
    std::vector<Reading> own;
    std::copy_if(readings.begin(), readings.end(), std::back_inserter(own),
                 [&](const Reading& reading) { return reading.place.chip() == chip; });
    return tallyReadings(std::move(own), adds);
}

Counter& CounterSet::counterNamed(std::string_view storedName) {
    // Every core lists its counters in the same order, so the next one is seldom a surprise.
    const std::size_t expected = m_previous + 1 < m_counters.size() ? m_previous + 1 : 0;
    if (expected < m_counters.size() && m_counters[expected].storedName == storedName)
        return m_counters[m_previous = expected];

    const std::string name = storedName.empty() ? "(unnamed)" : validUtf8(storedName);
    m_previous = m_names.intern(name) - 1;
    if (m_previous == m_counters.size()) {
        Counter counter{.storedName = name, .name = name};
        if (m_scope == Scope::Router) {
            splitOffPhase(counter);
            counter.adds = isPacketCount(counter.name);
        }
        m_counters.push_back(std::move(counter));
    }
    return m_counters[m_previous];
}

void CounterSet::add(std::string_view storedName, Place place, std::int64_t value) {
    counterNamed(storedName).readings.push_back({place, Reading::Type::Integer, value});
}

void CounterSet::add(std::string_view storedName, Place place, const Value& value) {
    Reading reading{place};
    if (const auto* whole = std::get_if<std::int64_t>(&value))
        reading = {place, Reading::Type::Integer, *whole};
    else if (const auto* real = std::get_if<double>(&value))
        reading = {place, Reading::Type::Real, std::bit_cast<std::int64_t>(*real)};
    else if (const auto* text = std::get_if<std::string>(&value))
        reading = {place, Reading::Type::Text, m_texts.intern(*text)};
    counterNamed(storedName).readings.push_back(reading);
}

void CounterSet::append(const CounterSet& later) {
    for (const Counter& counter : later.m_counters) {
        std::vector<Reading>& readings = counterNamed(counter.storedName).readings;
        const auto added =
            readings.insert(readings.end(), counter.readings.begin(), counter.readings.end());
        for (Reading& reading : std::span(added, readings.end()))
            if (reading.type == Reading::Type::Text)
                reading.bits = m_texts.intern(later.m_texts[static_cast<StringId>(reading.bits)]);
    }
}

const Counter* CounterSet::find(std::string_view name, std::string_view phase) const {
    const std::optional<StringId> id = m_names.find(std::string(phase).append(name));
    if (!id || *id == 0 || m_counters[*id - 1].phase != phase)
        return nullptr;
    return &m_counters[*id - 1];
}

bool CounterSet::mayHoldSecrets() const {
    const auto hasSecretName = [](const Counter& counter) {
        return withoutSecrets(counter.storedName) != counter.storedName;
    };
    // A string table always holds the empty text.
    return m_texts.size() > 1 || std::any_of(m_counters.begin(), m_counters.end(), hasSecretName);
}

Value CounterSet::valueOf(const Reading& reading) const {
    switch (reading.type) {
    case Reading::Type::Integer:
        return reading.bits;
    case Reading::Type::Real:
        return std::bit_cast<double>(reading.bits);
    case Reading::Type::Text:
        return std::string(m_texts[static_cast<StringId>(reading.bits)]);
    default:
        return {};
    }
}

} // namespace stallview::spinnaker
