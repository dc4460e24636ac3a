#include "widgets/charts/plot_axis.h"

#include "core/base/units.h"
#include "widgets/common/qt_text.h"

#include <algorithm>

namespace stallview {
namespace {

struct AxisUnit {
    double size = 1;
    const char* name = "";   ///< in the title
    const char* suffix = ""; ///< on each tick
};

AxisUnit axisUnitFor(ColumnKind kind, double largest) {
    const auto largestThatFits = [largest](std::initializer_list<AxisUnit> units) {
        AxisUnit chosen = *units.begin();
        for (const AxisUnit& unit : units)
            chosen = largest >= 2 * unit.size ? unit : chosen;
        return chosen;
    };
    switch (kind) {
    case ColumnKind::Duration:
    case ColumnKind::Time:
        return largestThatFits({{1, "ns"}, {1e3, "µs"}, {1e6, "ms"}, {1e9, "s"}, {3600e9, "h"}});
    case ColumnKind::Bytes:
        return largestThatFits(
            {{1, "B"}, {0x1p10, "KiB"}, {0x1p20, "MiB"}, {0x1p30, "GiB"}, {0x1p40, "TiB"}});
    case ColumnKind::Share:
        return {0.01, "", "%"};
    case ColumnKind::Id:
        return {};
    default:
        return largestThatFits({{1}, {1e6, "", " M"}, {1e9, "", " G"}, {1e12, "", " T"}});
    }
}

double roundStep(double rough) {
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double digit = rough / power;
    return power * (digit < 1.5 ? 1 : digit < 3.3 ? 2 : digit < 7.2 ? 5 : 10);
}

QString tickText(double value, double step, ColumnKind kind) {
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step) - 1e-9)));
    if (decimals > 9 || std::abs(value) >= 1e15)
        return QString::number(value, 'g', 4);
    if (decimals > 0 || kind == ColumnKind::Id)
        return QString::number(value, 'f', decimals);
    return toQt(formatCount(static_cast<std::int64_t>(std::llround(value))));
}

} // namespace

PlotRange PlotRange::drawable() const noexcept {
    if (empty() || !std::isfinite(length()))
        return {0, 1};
    if (length() > std::abs(upper) * 1e-12)
        return *this;
    return upper == 0 ? PlotRange{0, 1} : PlotRange{std::min(0.0, lower), std::max(0.0, upper)};
}

PlotAxis numberAxis(const Axis& axis, PlotRange range, double tickCount) {
    PlotAxis result{.title = displayName(axis.title), .range = range.drawable()};
    range = result.range;
    const AxisUnit unit = axisUnitFor(axis.kind, std::max(-range.lower, range.upper));
    if (const QString name = QString::fromUtf8(unit.name); !name.isEmpty())
        result.title = result.title.isEmpty() ? name : result.title + " (" + name + ')';

    double step = roundStep(range.length() / unit.size / std::clamp(tickCount, 2.0, 40.0));
    if (axis.kind != ColumnKind::Real && axis.kind != ColumnKind::Share && unit.size == 1)
        step = std::max(step, 1.0);
    const double first = std::ceil(range.lower / unit.size / step - 1e-9);
    const double last = std::floor(range.upper / unit.size / step + 1e-9);
    for (int i = 0; i <= last - first && i < 100; ++i) {
        const double value = (first + i) * step + 0.0; // the sum turns -0 into 0
        const bool bare = value == 0 && axis.kind != ColumnKind::Share;
        result.ticks.emplace_back(std::clamp(value * unit.size, range.lower, range.upper),
                                  bare ? "0" : tickText(value, step, axis.kind) + unit.suffix);
    }
    return result;
}

} // namespace stallview
