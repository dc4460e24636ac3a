#pragma once

#include "core/model/state.h"

#include <QColor>
#include <QFont>
#include <QObject>

namespace stallview {

enum class Palette : std::uint8_t {
    ColourBlindSafe, ///< Okabe-Ito
    Grapher,         ///< the colours of edmStreamStallGrapher.py
};

/// The colours of everything that Stallview paints itself.
struct Theme {
    bool dark = false;
    Palette palette = Palette::ColourBlindSafe;
    QColor background;
    QColor raised; ///< headers and margins
    QColor grid;
    QColor border;
    QColor text;
    QColor mutedText;
    QColor accent;

    /// Figures always use a light theme.
    [[nodiscard]] static Theme make(bool dark, Palette palette = Palette::ColourBlindSafe);
    [[nodiscard]] QColor colour(Hue hue) const;
    /// Black or white, whichever reads better on `fill`.
    [[nodiscard]] static QColor textOn(const QColor& fill);
};

/// The theme of the window. Setting it also sets the application's palette.
class CurrentTheme : public QObject {
    Q_OBJECT
public:
    [[nodiscard]] static CurrentTheme& instance();
    [[nodiscard]] static const Theme& get() { return instance().m_theme; }
    void set(const Theme& theme);

signals:
    void changed();

private:
    Theme m_theme = Theme::make(false);
};

/// The font of figures and reports, `size` logical pixels high, unhinted so that it scales.
[[nodiscard]] QFont figureFont(int size);

} // namespace stallview
