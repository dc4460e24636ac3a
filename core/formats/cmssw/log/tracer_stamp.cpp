#include "core/formats/cmssw/log/tracer_stamp.h"

#include "core/base/units.h"
#include "core/formats/cmssw/log/lines.h"

#include <utility>

namespace stallview::cmssw {
namespace {

struct Zone {
    std::string_view name;
    int minutesEast = 0;
    bool certain = true;
};

constexpr Zone kZones[] = {
    {"CET", 60},   {"CEST", 120}, {"UTC", 0},           {"GMT", 0},    {"BST", 60},
    {"WET", 0},    {"WEST", 60},  {"EET", 120},         {"EEST", 180}, {"MET", 60},
    {"MEST", 120}, {"MSK", 180},  {"JST", 540},         {"KST", 540},  {"EST", -300},
    {"EDT", -240}, {"CDT", -300}, {"CST", -360, false}, {"MST", -420}, {"MDT", -360},
    {"PST", -480}, {"PDT", -420}, {"IST", 60, false},
};

Zone zoneNamed(std::string_view name) {
    for (const Zone& zone : kZones) {
        if (zone.name == name)
            return zone;
    }
    // Zones without an abbreviation are written as "+03" or "-0330".
    if ((name.starts_with('+') || name.starts_with('-')) &&
        (name.size() == 3 || name.size() == 5)) {
        if (const auto number = wholeNumber<int>(name.substr(1))) {
            const int minutes =
                name.size() == 3 ? *number * 60 : *number / 100 * 60 + *number % 100;
            return {name, name[0] == '-' ? -minutes : minutes};
        }
    }
    return {name, 0, false};
}

std::optional<Stamp> stampAtStart(std::string_view text) {
    constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
    std::uint16_t day = 0;
    std::uint16_t year = 0;
    std::uint8_t hour = 0;
    std::uint8_t minute = 0;
    std::uint8_t second = 0;
    if (!takeNumber(text, day) || !takePrefix(text, "-"))
        return {};
    const std::string_view monthName = takeUntil(text, '-');
    const std::size_t month = kMonths.find(monthName);
    if (monthName.size() != 3 || month == std::string_view::npos || month % 3 != 0 ||
        !takeNumber(text, year) || !takePrefix(text, " ") || !takeNumber(text, hour) ||
        !takePrefix(text, ":") || !takeNumber(text, minute) || !takePrefix(text, ":") ||
        !takeNumber(text, second) || hour > 23 || minute > 59 || second > 60)
        return {};
    const std::optional<Nanos> date = unixTimeOfDate(year, static_cast<int>(month / 3 + 1), day);
    if (!date)
        return {};

    Nanos time = *date + ((hour * 60 + minute) * 60 + second) * kSecond;
    if (takePrefix(text, ".") || takePrefix(text, ",")) {
        for (Nanos weight = kSecond / 10; !text.empty() && isDigit(text[0]); weight /= 10) {
            time += (text[0] - '0') * weight;
            text.remove_prefix(1);
        }
    }
    return isValidTime(time) ? std::optional(Stamp{time, takeWord(text)}) : std::nullopt;
}

} // namespace

void ZoneTracker::changeZone(Nanos local) {
    constexpr Nanos kMinute = 60 * kSecond;
    constexpr Nanos kHour = 60 * kMinute;
    const Zone next = zoneNamed(*m_next);
    const auto isDaylight = [](std::string_view name) { return name.ends_with("DT"); };
    m_isKnown &= next.certain;
    if (!m_zone || m_isKnown)
        m_offset = next.minutesEast * kMinute;
    else if (isDaylight(*m_zone) != isDaylight(*m_next))
        m_offset += isDaylight(*m_next) ? kHour : -kHour;
    else if (*m_zone != *m_next)
        m_offset += local - m_lastLocal < -kMinute          ? -kHour
                    : local - m_lastLocal > kHour - kMinute ? kHour
                                                            : 0;
    // A damaged log could otherwise step the clock on without end.
    m_offset = std::clamp(m_offset, -100 * kHour, 100 * kHour);
    m_zone = std::exchange(m_next, {});
}

std::optional<Stamp> findStamp(std::string_view text) {
    // A batch system may put its own prefix on each line.
    for (std::size_t dash = text.find('-', 2); dash != std::string_view::npos;
         dash = text.find('-', dash + 1)) {
        if (const std::optional<Stamp> stamp = stampAtStart(text.substr(dash - 2)))
            return stamp;
    }
    return {};
}

} // namespace stallview::cmssw
