#pragma once

#include "widgets/paint/scene.h"

#include <QFontMetricsF>

class QPainter;

namespace stallview {

/// The key to a timeline's colours, wrapped into lines. Lengths are logical pixels.
class Legend {
public:
    enum class Key : std::uint8_t { Solid, Hatched, Line };
    struct Entry {
        QString text;
        QColor colour; ///< of a solid key or a line
        Key key = Key::Solid;
        Hue hatching = Hue::Vermilion;
    };

    Legend(const Theme& theme, std::vector<Entry> entries)
        : m_theme(theme), m_entries(std::move(entries)) {}
    /// `states` has a bit for each state to list.
    Legend(const AnalysedTrace& data, const Theme& theme, unsigned states, bool stalls,
           bool plotCounters);

    /// Lists the kinds of kernel that the trace has, after the state that they are shades of.
    void addKernelKinds(const Trace& trace);
    void add(Entry entry) { m_entries.push_back(std::move(entry)); }

    [[nodiscard]] QStringList texts() const;
    [[nodiscard]] double height(const QFontMetricsF& metrics, double width) const;
    /// In the painter's font.
    void paint(QPainter& painter, QPointF topLeft, double width) const;

private:
    [[nodiscard]] std::vector<QRectF> places(const QFontMetricsF& metrics, double width) const;
    void paintKey(QPainter& painter, const Entry& entry, QRectF rect) const;

    Theme m_theme;
    std::vector<Entry> m_entries;
};

} // namespace stallview
