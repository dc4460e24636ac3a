#include "app/window/window_command.h"

#include "app/commands/common_options.h"
#include "app/commands/output_guard.h"
#include "app/commands/terminal.h"
#include "app/window/appearance.h"
#include "app/window/banner.h"
#include "app/window/main_window.h"
#include "app/window/workspace.h"
#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/output_file.h"
#include "core/load/demo.h"
#include "widgets/common/qt_text.h"

#include <QAction>
#include <QApplication>
#include <QBuffer>
#include <QEventLoop>
#include <QScopeGuard>
#include <QSettings>
#include <QStringList>
#include <QTimer>
#include <clocale>
#include <filesystem>

namespace stallview {
namespace {

struct WindowOptions : CommonOptions {
    bool follow = false;
    std::optional<std::string> size;
    std::vector<std::string> actions;
    std::optional<std::string> screenshot;
};

constexpr const char* kWithoutDisplay =
    "These commands need no display: info, stalls, why, events, sql, export, convert, report, "
    "compare. Try: stallview stalls FILE";

/// Qt aborts if it cannot reach the display. Until the application exists, this says why instead.
void explainStartFailure(QtMsgType type, const QMessageLogContext& /*context*/,
                         const QString& message) {
    static QString firstProblem;
    if (firstProblem.isEmpty() && type != QtDebugMsg && type != QtInfoMsg)
        firstProblem = message.section('\n', 0, 0).trimmed();
    if (type != QtFatalMsg)
        return;
    printMessage("cannot open the window: " + firstProblem.toStdString());
    printMessage(kWithoutDisplay);
    std::_Exit(ExitFailed);
}

void requireDisplay(const WindowOptions& options) {
    if (!qEnvironmentVariableIsEmpty("DISPLAY") ||
        !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
        !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        return;
    // A bare word that is no file is most likely a mistyped command.
    const std::string first =
        options.request.paths.empty() || options.demo ? "-" : options.request.paths.front();
    if (std::error_code ignored;
        first.find_first_of("./-") == std::string::npos && !std::filesystem::exists(first, ignored))
        throw UsageError("there is no command or file \"" + first + "\"");
    throw Error(std::string("there is no display to open the window on. ") + kWithoutDisplay);
}

/// Lets the window finish all that it has started.
void settle(const MainWindow& window) {
    for (int quietTurns = 0; quietTurns < 10;) {
        QEventLoop loop;
        QTimer::singleShot(15, &loop, &QEventLoop::quit);
        loop.exec();
        const bool following = window.workspace().currentTrace() != nullptr &&
                               window.workspace().currentTrace()->isFollowing();
        quietTurns = window.workspace().isBusy() || (!following && !BackgroundTask::allIdle())
                         ? 0
                         : quietTurns + 1;
    }
}

std::string actionNamesOf(const MainWindow& window) {
    QStringList names;
    for (const QAction* action : window.findChildren<QAction*>()) {
        // Qt names some actions of its own.
        if (const QString name = action->objectName();
            !name.isEmpty() && !name.contains('_') && !name.contains('-'))
            names.push_back(name);
    }
    names.sort();
    names.removeDuplicates();
    return names.join(", ").toStdString();
}

void runActions(const MainWindow& window, const WindowOptions& options) {
    for (const std::string& name : options.actions) {
        settle(window);
        auto* action = window.findChild<QAction*>(toQt(name));
        if (name.empty() || action == nullptr)
            throw UsageError("--action: there is no action \"" + name +
                             "\". There are: " + actionNamesOf(window) + ".");
        action->trigger();
    }
}

void takeScreenshot(MainWindow& window, const std::string& path) {
    settle(window);
    const Banner& banner = window.workspace().banner();
    if (banner.tone() == Banner::Tone::Error && !banner.text().isEmpty())
        throw Error(banner.text().toStdString());
    QBuffer png;
    QWidget* dialog = QApplication::activeModalWidget();
    (dialog != nullptr ? dialog : &window)->grab().save(&png, "png");
    writeWholeFile(path, png.data().toStdString());
}

int runWindow(const WindowOptions& options) {
    const std::optional<std::string>& screenshot = options.screenshot;
    const QSize size = withSize({.size = {1440, 900}, .dpi = 96}, options.size, {}).size.toSize();
    if (screenshot) {
        guardOutput(options, *screenshot);
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    requireDisplay(options);
    int argumentCount = 1;
    std::string program = "stallview";
    std::array<char*, 2> argumentValues{program.data(), nullptr};
    qInstallMessageHandler(explainStartFailure);
    const QApplication application(argumentCount, argumentValues.data());
    if (!screenshot)
        qInstallMessageHandler(nullptr);
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("stallview");
    QApplication::setApplicationName("stallview");
    QApplication::setDesktopFileName("stallview");
    setUpAppearance();
    BackgroundTask::setLimits(options.job.threads, options.job.memoryLimit);

    // Workers may use fonts and post to the application, so they end after the window and before
    // it.
    const auto workers = qScopeGuard(BackgroundTask::waitForAll);
    MainWindow window(screenshot ? Preferences{} : Preferences::read(QSettings()));
    QObject::connect(&window, &MainWindow::closing, &window, [&window] {
        QSettings settings;
        window.preferences().write(settings);
    });
    if (screenshot || options.size)
        window.resize(size);
    window.show();
    if (options.demo)
        window.workspace()
            .openDemo(options.request.paths.empty() ? std::string(kDefaultDemo)
                                                    : options.request.paths.front())
            ->state()
            .setThreshold(options.threshold);
    else
        window.workspace().open(options.request, {options.follow, options.threshold});
    runActions(window, options);
    if (!screenshot)
        return window.isVisible() ? QApplication::exec() : ExitDone;
    takeScreenshot(window, *screenshot);
    return ExitDone;
}

} // namespace

void addWindowCommand(Command& program) {
    WindowOptions& options = program.runs(runWindow);
    program.list({"FILE", "", "Traces, folders, saved views, or - for standard\ninput"},
                 options.request.paths);
    program.flag("--follow", "Keep reading the files as they grow", options.follow);
    program.option({"--size", "WxH", "The window's size in pixels"}, options.size);
    program.list({"--action", "NAME",
                  "Once loaded, do a menu action such as worstStall\nor darkTheme; an unknown NAME "
                  "lists them all"},
                 options.actions);
    program.option({"--screenshot", "OUT", "Write a PNG of the window and exit, with no display"},
                   options.screenshot);
    addForceOption(program, options);
    addThresholdOption(program, options);
    addLoadOptions(program, options);
}

} // namespace stallview
