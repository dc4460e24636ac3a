#include "widgets/charts/unit_ticker.h"

#include "core/base/units.h"
#include "core/report/section_table.h"
#include "widgets/common/qt_text.h"

#include <cmath>

namespace stallview {

UnitTicker::Unit UnitTicker::unitFor(const QCPRange& range) const {
    const auto largestThatFits = [&range](std::initializer_list<Unit> units) {
        Unit chosen = *units.begin();
        for (const Unit& unit : units)
            chosen = std::max(-range.lower, range.upper) >= 2 * unit.size ? unit : chosen;
        return chosen;
    };
    switch (m_axis.kind) {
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

QString UnitTicker::titleFor(const QCPRange& range) const {
    const QString title = displayName(m_axis.title);
    const QString unit = QString::fromUtf8(unitFor(range).name);
    return title.isEmpty() || unit.isEmpty() ? title + unit : title + " (" + unit + ')';
}

double UnitTicker::getTickStep(const QCPRange& range) {
    m_unit = unitFor(range);
    double magnitude = 1;
    const double mantissa = getMantissa(range.size() / m_unit.size / tickCount(), &magnitude);
    m_step = pickClosest(mantissa, {1, 2, 5, 10}) * magnitude;
    if (m_axis.kind != ColumnKind::Real && m_unit.size == 1)
        m_step = std::max(m_step, 1.0);
    return m_step * m_unit.size;
}

QString UnitTicker::getTickLabel(double tick, const QLocale&, QChar, int) {
    const double value = tick / m_unit.size;
    const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(m_step) - 1e-9)));
    if (value == 0)
        return m_axis.kind == ColumnKind::Share ? "0%" : "0";
    if (decimals > 9 || std::abs(value) >= 1e15)
        return QString::number(value, 'g', 4) + m_unit.suffix;
    if (decimals > 0 || m_axis.kind == ColumnKind::Id)
        return QString::number(value, 'f', decimals) + m_unit.suffix;
    return toQt(formatCount(static_cast<std::int64_t>(std::llround(value)))) + m_unit.suffix;
}

PowerTicker::PowerTicker(ColumnKind kind) : m_kind(kind) {
    setLogBase(kind == ColumnKind::Bytes ? 2 : 10);
    setTickCount(5);
}

QString PowerTicker::getTickLabel(double tick, const QLocale&, QChar, int) {
    return toQt(chartText(tick, m_kind));
}

QCPRange drawableRange(const QCPRange& values) {
    if (values.size() > std::abs(values.upper) * 1e-12 && QCPRange::validRange(values))
        return values;
    const QCPRange fromZero = values.expanded(0);
    return QCPRange::validRange(fromZero) ? fromZero : QCPRange(0, 1);
}

} // namespace stallview
