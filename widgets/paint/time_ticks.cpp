#include "widgets/paint/time_ticks.h"

#include "core/base/units.h"

#include <cmath>
#include <fmt/format.h>

namespace stallview {
namespace {

Nanos floorTo(Nanos value, Nanos step) {
    return value - (value % step + step) % step;
}

int exponentOf(Nanos value) {
    int exponent = 0;
    for (; value >= 10; value /= 10)
        ++exponent;
    return exponent;
}

std::string offsetText(Nanos offset) {
    if (offset < 60 * kSecond)
        return formatExactDuration(offset);
    const Nanos seconds = offset / kSecond;
    return fmt::format("{}:{:02}:{:02}{}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                       formatScaled(offset % kSecond, 9).substr(1));
}

/// With exactly `decimals` digits after the point, so that the labels of one axis match.
std::string tickLabel(Nanos value, int unitExponent, int decimals) {
    std::string text = formatScaled(value, unitExponent);
    if (decimals == 0)
        return text;
    if (text.find('.') == std::string::npos)
        text += '.';
    text.resize(text.find('.') + 1 + decimals, '0');
    return text;
}

} // namespace

double roundedUp(double value) {
    const double decade = std::pow(10, std::floor(std::log10(value)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= value * (1 - 1e-9))
            return factor * decade;
    }
    return 10 * decade;
}

std::string TimeTicks::title() const {
    return "Time (" + unit + ")" + (offset.empty() ? "" : " after " + offset);
}

TimeTicks timeTicks(TimeRange range, double count, const TickOptions& options) {
    TimeTicks result;
    const double length = std::max(1.0, static_cast<double>(range.length()));
    result.step =
        std::llround(std::clamp(roundedUp(length / std::max(1.0, count) / 1.3), 1.0, 1e17));

    Nanos zero = options.wallClock ? 0 : options.origin;
    const Nanos begin = range.begin - zero;
    if (options.wallClock || begin / result.step > 10'000) {
        Nanos whole = 10;
        while (whole < range.length() && whole < 100'000 * kSecond)
            whole *= 10;
        const Nanos offset = floorTo(begin, whole);
        result.offset = options.wallClock ? formatWallClock(offset) : offsetText(offset);
        zero += offset;
    }

    const Nanos largest = std::max(std::abs(range.begin - zero), std::abs(range.end - zero));
    const int unitExponent =
        std::min(9, exponentOf(options.unit > 0 ? options.unit : largest) / 3 * 3);
    constexpr const char* kUnitNames[] = {"ns", "µs", "ms", "s"};
    result.unit = kUnitNames[unitExponent / 3];
    const int decimals = std::max(0, unitExponent - exponentOf(result.step));
    for (Nanos value = floorTo(range.begin - zero + result.step - 1, result.step);
         value <= range.end - zero; value += result.step)
        result.ticks.push_back({zero + value, tickLabel(value, unitExponent, decimals)});
    return result;
}

} // namespace stallview
