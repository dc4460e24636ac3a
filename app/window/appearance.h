#pragma once

#include "app/window/preferences.h"

namespace stallview {

/// Sets the application's style, font and icon. Call it once, before making any widget.
void setUpAppearance();

void applyTheme(ThemeChoice choice, Palette palette);

} // namespace stallview
