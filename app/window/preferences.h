#pragma once

#include "widgets/state/view_state.h"

#include <QSize>
#include <QStringList>

class QSettings;

namespace stallview {

class ViewState;

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

/// The places of a tab's splitters.
struct PaneLayout {
    QByteArray main;
    QByteArray lower;
    QByteArray timeline;
};

/// The choices of the dialog that exports a figure.
struct ExportChoices {
    QSize dialogSize; ///< invalid until the dialog has been closed once
    int paper = 0;    ///< the place in its list of sizes
    QSizeF customMillimetres;
};

/// What the window remembers between runs.
struct Preferences {
    static constexpr int kVersion = 1;
    static constexpr int kRecentFiles = 8;

    ThemeChoice theme = ThemeChoice::System;
    Palette palette = Palette::ColourBlindSafe;
    ColourMode colourMode = ColourMode::ByState;
    bool wheelZooms = false;
    QStringList recentFiles; ///< newest first
    QByteArray geometry;
    PaneLayout panes;
    ExportChoices figure;

    /// A value that is absent or makes no sense keeps its default.
    [[nodiscard]] static Preferences read(const QSettings& settings);
    void write(QSettings& settings) const;

    void addRecent(const QString& path);
    /// The choices that hold for every timeline.
    void applyTo(ViewState& state) const;
};

} // namespace stallview
