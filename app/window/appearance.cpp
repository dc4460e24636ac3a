#include "app/window/appearance.h"
#include "widgets/paint/canvas.h"

#include <QApplication>
#include <QFile>
#include <QFontInfo>
#include <QIcon>
#include <QPalette>
#include <QStackedWidget>
#include <QTabWidget>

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

QString styleSheetOf(const Theme& theme) {
    const auto between = [](const QColor& from, const QColor& to, double share) {
        return QColor(mixed(from.rgb(), to.rgb(), share));
    };
    QFile file(":/window.qss");
    QString sheet = file.open(QIODevice::ReadOnly) ? file.readAll() : QString();
    for (const auto& [name, colour] :
         {std::pair<const char*, QColor>{"@background", theme.background},
          {"@raised", theme.raised},
          {"@border", theme.border},
          {"@text", theme.text},
          {"@muted", theme.mutedText},
          {"@accent", theme.accent},
          {"@field", theme.dark ? between(theme.raised, theme.text, 0.06) : theme.background},
          {"@hover", between(theme.raised, theme.text, 0.08)},
          {"@chosen", between(theme.raised, theme.accent, 0.16)}})
        sheet.replace(name, colour.name());
    return sheet;
}

} // namespace

void setUpAppearance() {
    desktopIsDark();
    QApplication::setAttribute(Qt::AA_UseStyleSheetPropagationInWidgetStyles);
    QApplication::setStyle("Fusion");
    // DejaVu is what a desktop gets when it has chosen no font, and it is too wide for lanes.
    QFont font = QApplication::font();
    if (QFontInfo(font).family().startsWith("DejaVu")) {
        font.setFamilies({"Inter", font.family()});
        font.setHintingPreference(QFont::PreferVerticalHinting);
    }
    // Shaping would show the x in 128x128x64 as a multiplication sign, and -> as an arrow.
    font.setStyleStrategy(QFont::PreferNoShaping);
    QApplication::setFont(font);
    loadResources();
    QApplication::setWindowIcon(QIcon(":/stallview.svg"));
}

QWidget* parentOfPages(const QTabWidget& tabs) {
    return tabs.findChild<QStackedWidget*>({}, Qt::FindDirectChildrenOnly);
}

void applyTheme(ThemeChoice choice, Palette palette) {
    CurrentTheme::instance().set(Theme::make(
        choice == ThemeChoice::System ? desktopIsDark() : choice == ThemeChoice::Dark, palette));
    const QString sheet = styleSheetOf(CurrentTheme::get());
    if (sheet == qApp->styleSheet())
        return;
    // Replacing one sheet with another makes Qt 6.4 restyle widgets that have been destroyed, and
    // crash.
    qApp->setStyleSheet({});
    qApp->setStyleSheet(sheet);
}

} // namespace stallview
