#pragma once

#include "widgets/paint/scene.h"

#include <QFontMetricsF>

class QPainter;

namespace stallview {

/// The key to a timeline's colours, wrapped into lines. Lengths are logical pixels.
class Legend {
public:
    /// `states` has a bit for each state to list.
    Legend(const AnalysedTrace& data, const Theme& theme, unsigned states, bool stalls,
           bool plotCounters);

    [[nodiscard]] QStringList texts() const;
    [[nodiscard]] double height(const QFontMetricsF& metrics, double width) const;
    /// In the painter's font.
    void paint(QPainter& painter, QPointF topLeft, double width) const;

private:
    enum class Key : std::uint8_t { Solid, Hatched, Line };
    struct Entry {
        QString text;
        QColor colour;
        Key key = Key::Solid;
    };

    [[nodiscard]] std::vector<QRectF> places(const QFontMetricsF& metrics, double width) const;
    void paintKey(QPainter& painter, const Entry& entry, QRectF rect) const;

    Theme m_theme;
    std::vector<Entry> m_entries;
};

} // namespace stallview
