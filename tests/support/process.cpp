#include "tests/support/process.h"

#include "tests/support/paths.h"

#include <QProcess>

namespace stallview::test {

Outcome run(const std::string& program, const std::vector<std::string>& arguments,
            const RunOptions& options) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(name);
    QStringList words;
    for (const std::string& argument : arguments)
        words.append(QString::fromStdString(argument));

    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(options.folder));
    process.start(QString::fromStdString(program), words);
    process.write(QByteArray::fromStdString(options.input));
    process.closeWriteChannel();
    const bool exited =
        process.waitForFinished(500'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

Outcome runStallview(const std::vector<std::string>& arguments, const RunOptions& options) {
    return run(buildPath("stallview"), arguments, options);
}

} // namespace stallview::test
