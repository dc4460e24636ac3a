#pragma once

#include <QString>
#include <string_view>

namespace stallview {

[[nodiscard]] inline QString toQt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Text from a trace for a label or a cell: one line, with control characters made visible.
[[nodiscard]] QString displayName(std::string_view text);

/// Qt guesses whether a tooltip is HTML. This one shows `text` as it is, with its line breaks.
[[nodiscard]] QString plainToolTip(const QString& text);

} // namespace stallview
