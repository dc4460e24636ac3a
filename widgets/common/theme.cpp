#include "widgets/common/theme.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>
#include <array>
#include <cmath>

namespace stallview {
namespace {

double luminance(const QColor& colour) {
    static const std::array<double, 256> linear = [] {
        std::array<double, 256> table{};
        for (std::size_t i = 0; i < table.size(); ++i) {
            const double value = static_cast<double>(i) / 255;
            table[i] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
        }
        return table;
    }();
    return 0.2126 * linear[colour.red()] + 0.7152 * linear[colour.green()] +
           0.0722 * linear[colour.blue()];
}

QPalette widgetPalette(const Theme& theme) {
    QPalette palette(theme.dark ? QColor(0x33373E) : QColor(0xF4F5F7), theme.raised);
    palette.setColor(QPalette::Base, theme.background);
    palette.setColor(QPalette::AlternateBase, theme.dark ? QColor(0x212429) : QColor(0xF8F9FB));
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role,
                         theme.dark ? QColor(0x70767F) : QColor(0x9AA0A8));
    }
    palette.setColor(QPalette::PlaceholderText, theme.mutedText);
    palette.setColor(QPalette::Mid, theme.border);
    palette.setColor(QPalette::Highlight, theme.dark ? QColor(0x2B5C9E) : theme.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::ToolTipBase, theme.dark ? QColor(0x33373E) : QColor(Qt::white));
    return palette;
}

} // namespace

Theme Theme::make(bool dark, Palette palette) {
    if (dark)
        return {true,     palette,  0x1B1D21, 0x26292E, 0x2C3036,
                0x41464E, 0xE6E8EB, 0xA2A9B3, 0x6CB0FF};
    return {false, palette, 0xFFFFFF, 0xF3F4F6, 0xE9EBEF, 0xD0D4DA, 0x1C2026, 0x5C6470, 0x1F66C9};
}

QColor Theme::colour(Hue hue) const {
    const bool script = palette == Palette::Grapher;
    switch (hue) {
    case Hue::Green:
        return script ? 0x008000 : 0x009E73;
    case Hue::SkyBlue:
        return script ? 0x32CD32 : 0x56B4E9;
    case Hue::Blue:
        return script ? 0x0000FF : 0x0072B2;
    case Hue::Orange:
        return script ? 0xFFA500 : 0xE69F00;
    case Hue::Pink:
        return script ? 0x9400D3 : 0xCC79A7;
    case Hue::Yellow:
        return dark ? 0xF0E442 : 0xDDCC33;
    case Hue::Crimson:
        return script ? 0xFF0000 : dark ? 0xB0315F : 0x882255;
    case Hue::Grey:
        return dark ? 0x474C55 : 0xD5D9DF;
    case Hue::Slate:
        return dark ? 0x6B7689 : 0x9AA5B8;
    case Hue::Teal:
        return 0x5FC4B8;
    case Hue::Violet:
        return dark ? 0x8573D6 : 0x5B49B0;
    case Hue::Brown:
        return 0x9C6B43;
    case Hue::Olive:
        return 0x999933;
    case Hue::Vermilion:
        break;
    }
    return dark ? 0xF0732A : 0xD55E00;
}

QColor Theme::textOn(const QColor& fill) {
    // Where black and white have the same contrast, which is just over 4.5:1.
    return luminance(fill) > 0.179 ? Qt::black : Qt::white;
}

CurrentTheme& CurrentTheme::instance() {
    static CurrentTheme current;
    return current;
}

void CurrentTheme::set(const Theme& theme) {
    m_theme = theme;
    QApplication::setPalette(widgetPalette(theme));
    QToolTip::setPalette(widgetPalette(theme));
    emit changed();
}

QFont figureFont(int size) {
    QFont font;
    font.setFamilies({"Liberation Sans", "Arial", "Helvetica", "DejaVu Sans"});
    font.setStyleHint(QFont::SansSerif, QFont::NoSubpixelAntialias);
    font.setPixelSize(size);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

} // namespace stallview
