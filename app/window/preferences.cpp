#include "app/window/preferences.h"
#include "widgets/common/choice_names.h"
#include "widgets/state/view_state.h"

#include <QFileInfo>
#include <QSettings>

namespace stallview {
namespace {

constexpr std::array kThemeNames = {"system", "light", "dark"};

} // namespace

Preferences Preferences::read(const QSettings& settings) {
    Preferences stored;
    readChoice(kThemeNames, settings.value("view/theme").toString(), stored.theme);
    readChoice(kPaletteNames, settings.value("view/palette").toString(), stored.palette);
    readChoice(kColourModeNames, settings.value("view/colourBy").toString(), stored.colourMode);
    stored.wheelZooms = settings.value("view/wheelZooms").toBool();
    stored.recentFiles = settings.value("files/recent").toStringList().mid(0, kRecentFiles);
    stored.geometry = settings.value("layout/window").toByteArray();
    stored.panes = {settings.value("layout/main").toByteArray(),
                    settings.value("layout/lower").toByteArray(),
                    settings.value("layout/timeline").toByteArray()};
    stored.figure = {settings.value("figure/dialog").toSize(),
                     settings.value("figure/paper").toInt(),
                     settings.value("figure/millimetres").toSizeF()};
    return stored;
}

void Preferences::write(QSettings& settings) const {
    settings.setValue("version", kVersion);
    settings.setValue("view/theme", nameOfChoice(kThemeNames, theme));
    settings.setValue("view/palette", nameOfChoice(kPaletteNames, palette));
    settings.setValue("view/colourBy", nameOfChoice(kColourModeNames, colourMode));
    settings.setValue("view/wheelZooms", wheelZooms);
    settings.setValue("files/recent", recentFiles);
    settings.setValue("layout/window", geometry);
    settings.setValue("layout/main", panes.main);
    settings.setValue("layout/lower", panes.lower);
    settings.setValue("layout/timeline", panes.timeline);
    if (figure.dialogSize.isValid()) {
        settings.setValue("figure/dialog", figure.dialogSize);
        settings.setValue("figure/paper", figure.paper);
        settings.setValue("figure/millimetres", figure.customMillimetres);
    }
}

void Preferences::addRecent(const QString& path) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    recentFiles.removeAll(absolute);
    recentFiles.prepend(absolute);
    recentFiles = recentFiles.mid(0, kRecentFiles);
}

void Preferences::applyTo(ViewState& state) const {
    DisplayOptions display = state.display();
    display.colourMode = colourMode;
    display.wheelZooms = wheelZooms;
    state.setDisplay(display);
}

} // namespace stallview
