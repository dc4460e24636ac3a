#pragma once

#include <QString>
#include <array>

// How the values of an enum are spelled in settings and saved views. `names` is in the enum's
// order.
namespace stallview {

template <class Choice, std::size_t Count>
[[nodiscard]] const char* nameOfChoice(const std::array<const char*, Count>& names, Choice choice) {
    return names[static_cast<std::size_t>(choice)];
}

/// A name that is not in the list leaves `choice` as it is.
template <class Choice, std::size_t Count>
void readChoice(const std::array<const char*, Count>& names, const QString& name, Choice& choice) {
    for (std::size_t number = 0; number < Count; ++number) {
        if (name == names[number])
            choice = static_cast<Choice>(number);
    }
}

inline constexpr std::array kPaletteNames = {"default", "grapher"};
inline constexpr std::array kColourModeNames = {"state", "name"};

} // namespace stallview
