#pragma once

#include "core/model/panel.h"

#include <qcustomplot.h>

namespace stallview {

/// Puts ticks on steps of 1, 2 and 5 in one unit, which joins the axis's title: "Total (ms)".
class UnitTicker : public QCPAxisTicker {
public:
    explicit UnitTicker(Axis axis) : m_axis(std::move(axis)) {}

    [[nodiscard]] QString titleFor(const QCPRange& range) const;

protected:
    double getTickStep(const QCPRange& range) override;
    QString getTickLabel(double tick, const QLocale&, QChar, int) override;

private:
    struct Unit {
        double size = 1;
        const char* name = "";   ///< in the title
        const char* suffix = ""; ///< on each tick
    };
    [[nodiscard]] Unit unitFor(const QCPRange& range) const;

    Axis m_axis;
    Unit m_unit;
    double m_step = 1; // in units
};

/// Puts ticks on powers, each with its own unit, for a logarithmic axis.
class PowerTicker : public QCPAxisTickerLog {
public:
    explicit PowerTicker(ColumnKind kind);

protected:
    QString getTickLabel(double tick, const QLocale&, QChar, int) override;

private:
    ColumnKind m_kind;
};

/// Returns a range that is never empty and never a single point, so that it can be divided by.
[[nodiscard]] QCPRange drawableRange(const QCPRange& values);

} // namespace stallview
