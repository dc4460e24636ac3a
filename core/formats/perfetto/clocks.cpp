#include "core/formats/perfetto/clocks.h"

#include "core/formats/perfetto/schema.h"

#include <algorithm>
#include <utility>

namespace stallview::perfetto {
namespace {

ClockSnapshot::Reading readingOf(std::string_view bytes) {
    using namespace clock_field;
    ClockSnapshot::Reading reading;
    for (Message message(bytes); message.next();) {
        if (message.field() == kId)
            reading.clock = message.number<std::uint32_t>();
        else if (message.field() == kValue)
            reading.time = message.number<std::int64_t>();
        else if (message.field() == kIsIncremental)
            reading.isIncremental = message.flag();
        else if (message.field() == kUnit)
            reading.unit = std::max<Nanos>(1, message.number<std::int64_t>());
        else
            message.skip();
    }
    reading.time = scaledTime(reading.time, reading.unit);
    return reading;
}

} // namespace

ClockSnapshot::ClockSnapshot(std::string_view bytes) {
    for (Message message(bytes); message.next();) {
        if (message.field() == snapshot_field::kPrimary) {
            primary = message.number<std::uint32_t>();
        } else if (message.field() != snapshot_field::kClock) {
            message.skip();
        } else if (const Reading reading = readingOf(message.bytes());
                   reading.clock != 0 && isValidTime(reading.time)) {
            readings.push_back(reading);
        }
    }
}

const ClockSnapshot::Reading* ClockSnapshot::find(std::uint32_t clock) const {
    const auto found = std::find_if(readings.begin(), readings.end(),
                                    [clock](const Reading& each) { return each.clock == clock; });
    return found != readings.end() ? &*found : nullptr;
}

void SequenceClocks::add(const ClockSnapshot& snapshot, std::uint32_t traceClock) {
    const ClockSnapshot::Reading* ordinary = snapshot.find(traceClock);
    for (const ClockSnapshot::Reading& reading : snapshot.readings) {
        if (ordinary == nullptr && !isSequenceClock(reading.clock))
            ordinary = &reading;
    }
    for (const ClockSnapshot::Reading& reading : snapshot.readings) {
        if (!isSequenceClock(reading.clock))
            continue;
        std::erase_if(m_clocks, [&](const Own& own) { return own.clock == reading.clock; });
        if (ordinary != nullptr)
            m_clocks.push_back({reading, ordinary->clock, ordinary->time - reading.time});
    }
}

bool SequenceClocks::convert(std::uint32_t& clock, Nanos& time) {
    for (Own& own : m_clocks) {
        if (own.clock != clock)
            continue;
        time = scaledTime(time, own.unit);
        if (own.isIncremental)
            time = own.time = isValidTime(own.time) ? saturatingAdd(own.time, time) : own.time;
        if (!isValidTime(time))
            return false;
        time = saturatingAdd(time, own.offset);
        clock = own.ordinary;
        return true;
    }
    return false;
}

void TraceClock::add(ClockSnapshot snapshot) {
    if (m_primary == 0 && snapshot.primary != 0 && !isSequenceClock(snapshot.primary)) {
        m_primary = snapshot.primary;
        if (!std::exchange(m_isFixed, true)) {
            m_id = m_primary;
            m_offsets.clear();
            m_timeBase.reset();
            m_hasJumped = false;
            for (const ClockSnapshot& early : std::exchange(m_early, {}))
                learnFrom(early);
        }
    }
    learnFrom(snapshot);
    if (!m_isFixed)
        m_early.push_back(std::move(snapshot));
}

void TraceClock::learnFrom(const ClockSnapshot& snapshot) {
    constexpr std::uint32_t kRealTimeClock = 1;
    constexpr Nanos kMostDrift = kSecond;
    const ClockSnapshot::Reading* own = snapshot.find(m_id);
    if (own == nullptr)
        return;
    for (const ClockSnapshot::Reading& reading : snapshot.readings) {
        if (reading.clock == kRealTimeClock) {
            const Nanos base = reading.time - own->time;
            const Nanos first = m_timeBase.value_or(base);
            m_timeBase = first;
            m_hasJumped |= base > first + kMostDrift || base < first - kMostDrift;
        }
        if (reading.clock != m_id && !isSequenceClock(reading.clock))
            m_offsets[reading.clock][reading.time] = own->time - reading.time;
    }
}

[[gnu::noinline]] bool TraceClock::convertFromOther(std::uint32_t clock, Nanos& time) {
    const auto known = m_offsets.find(clock);
    if (known == m_offsets.end())
        return false;
    m_isFixed = true;
    const auto after = known->second.upper_bound(time);
    time = saturatingAdd(time, (after == known->second.begin() ? after : std::prev(after))->second);
    return true;
}

} // namespace stallview::perfetto
