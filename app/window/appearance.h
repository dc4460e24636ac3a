#pragma once

#include "app/window/preferences.h"

class QTabWidget;

namespace stallview {

/// Sets the application's style, font and icon. Call it once, before making any widget.
void setUpAppearance();

void applyTheme(ThemeChoice choice, Palette palette);

/// The parent with which to make a page for `tabs`. With any other, adding the page styles all of
/// its widgets a second time, which pauses the window.
[[nodiscard]] QWidget* parentOfPages(const QTabWidget& tabs);

} // namespace stallview
