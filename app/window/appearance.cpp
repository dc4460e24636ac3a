#include "app/window/appearance.h"

#include "app/window/flat_style.h"

#include <QApplication>
#include <QFontInfo>
#include <QIcon>

static void loadResources() {
    Q_INIT_RESOURCE(resources);
}

namespace stallview {
namespace {

/// Qt 6.4 has no hint for the colour scheme, so this goes by the palette that the desktop gave.
bool desktopIsDark() {
    static const bool dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    return dark;
}

} // namespace

void setUpAppearance() {
    desktopIsDark();
    QApplication::setStyle(new FlatStyle);
    // DejaVu is what a desktop gets when it has chosen no font, and it is too wide for lanes.
    QFont font = QApplication::font();
    if (QFontInfo(font).family().startsWith("DejaVu")) {
        font.setFamilies({"Inter", font.family()});
        font.setHintingPreference(QFont::PreferVerticalHinting);
        QApplication::setFont(font);
    }
    loadResources();
    QApplication::setWindowIcon(QIcon(":/stallview.svg"));
}

void applyTheme(ThemeChoice choice, Palette palette) {
    CurrentTheme::instance().set(Theme::make(
        choice == ThemeChoice::System ? desktopIsDark() : choice == ThemeChoice::Dark, palette));
}

} // namespace stallview
