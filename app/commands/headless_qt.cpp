#include "app/commands/headless_qt.h"

#include <QApplication>
#include <array>
#include <clocale>

namespace stallview {

void startHeadlessQt() {
    if (QCoreApplication::instance() != nullptr)
        return;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // The desktop's settings must not change a figure, nor its theme plugin look for a display.
    for (const char* name : {"QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI",
                             "QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE"})
        qunsetenv(name);
    QApplication::setDesktopSettingsAware(false);
    static int argumentCount = 1;
    static std::string program = "stallview";
    static std::array<char*, 2> argumentValues{program.data(), nullptr};
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
        if (type == QtCriticalMsg || type == QtFatalMsg)
            std::fprintf(stderr, "stallview: %s\n", qPrintable(message));
    });
    // Never deleted: it must outlive every font and widget, and the process is about to end.
    [[maybe_unused]] static const auto* application =
        new QApplication(argumentCount, argumentValues.data());
    std::setlocale(LC_NUMERIC, "C");
}

} // namespace stallview
