#include "core/diagnosis/phrases.h"

#include "core/base/text.h"
#include "core/import/producers/short_name.h"

#include <fmt/format.h>

namespace stallview {

std::string mention(std::string_view name) {
    constexpr std::size_t kLongest = 56;
    return "“" + elided(shortName(name), kLongest) + "”";
}

std::string percentOf(Nanos part, Nanos whole) {
    const double percent =
        whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
    if (part > 0 && percent < 1)
        return "under 1%";
    return part < whole && percent > 99 ? "over 99%" : fmt::format("{:.0f}%", percent);
}

std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i)
        text.append(i == 0 ? "" : i + 1 == items.size() ? " and " : ", ").append(items[i]);
    return text;
}

} // namespace stallview
