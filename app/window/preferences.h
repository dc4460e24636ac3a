#pragma once

#include "widgets/state/view_state.h"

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

    /// A value that is absent or makes no sense keeps its default.
    [[nodiscard]] static Preferences read(const QSettings& settings);
    void write(QSettings& settings) const;

    void addRecent(const QString& path);
    /// The choices that hold for every timeline.
    void applyTo(ViewState& state) const;
};

} // namespace stallview
