#include "widgets/common/qt_text.h"

#include "core/base/text.h"

namespace stallview {

QString displayName(std::string_view text) {
    // Laying out a name of megabytes would freeze the window.
    constexpr std::size_t kLongest = 2000;
    return toQt(printable(elided(text, kLongest)));
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

} // namespace stallview
