#include "app/window/nsys_export.h"

#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/formats/nsight/nsight_format.h"
#include "core/survey/run_files.h"
#include "widgets/common/qt_text.h"

#include <QDateTime>
#include <QDir>
#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/format.h>

namespace stallview {
namespace {

bool isReportFile(const QString& path) {
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           isNsightReport(file.read(64).toStdString());
}

void runNsys(const QStringList& arguments, const Job& job) {
    constexpr int kPollMilliseconds = 50;
    constexpr qsizetype kLongestMessage = 400;
    QProcess nsys;
    nsys.setStandardInputFile(QProcess::nullDevice());
    nsys.setProcessChannelMode(QProcess::MergedChannels);
    nsys.start(findNsys(), arguments);
    if (!nsys.waitForStarted())
        throw Error("nsys did not start: " + nsys.errorString().toStdString());
    QByteArray lastWords;
    while (nsys.state() != QProcess::NotRunning) {
        if (job.stop.stop_requested())
            nsys.kill();
        nsys.waitForFinished(kPollMilliseconds);
        lastWords = (lastWords + nsys.readAll()).right(kLongestMessage);
    }
    job.checkpoint();
    if (nsys.exitStatus() != QProcess::NormalExit || nsys.exitCode() != 0) {
        // It redraws a progress bar after each carriage return.
        const QByteArray text = lastWords.trimmed();
        const QByteArray reason = text.mid(text.lastIndexOf('\r') + 1).simplified();
        throw Error("nsys export failed: " +
                    (reason.isEmpty() ? std::string("it gave no reason")
                                      : withoutSecrets(validUtf8(reason.toStdString()))));
    }
}

void exportReport(const QFileInfo& report, const QString& target, const Job& job) {
    const QTemporaryDir folder(report.absoluteDir().filePath(".stallview-XXXXXX"));
    if (!folder.isValid())
        throw Error("its folder cannot be written to; copy the report elsewhere");
    QFile written(folder.filePath("export.sqlite"));
    runNsys(
        {"export", "--type", "sqlite", "--output", written.fileName(), report.absoluteFilePath()},
        job);
    if (!written.exists())
        throw Error("nsys export wrote no file");
    {
        Database database = openUntrustedFile(written.fileName().toStdString(), job);
        requireWholeNsightExport(DatabaseOutline::of(database));
    }
    // Both files hold the job's environment, so the same people may read them.
    written.setPermissions(written.permissions() &
                           (report.permissions() | QFile::WriteOwner | QFile::WriteUser));
    // Unlike the system's call, this refuses a name that is taken.
    if (!written.rename(target))
        throw Error(fmt::format("cannot write {}: {}", target.toStdString(),
                                written.errorString().toStdString()));
}

} // namespace

QString findNsys() {
    return QStandardPaths::findExecutable("nsys");
}

QStringList reportsAt(const std::string& path, const Job& job) {
    if (!QFileInfo(toQt(path)).isDir())
        return isReportFile(toQt(path)) ? QStringList(toQt(path)) : QStringList();
    QStringList reports;
    for (const ListedFile& file : listFiles({path}, job)) {
        if (hasReportSuffix(file.path) && isReportFile(toQt(file.path)))
            reports.append(toQt(file.path));
    }
    return reports.isEmpty() || findRuns({path}, job).empty() ? reports : QStringList();
}

QString exportPathOf(const QString& report) {
    const QFileInfo source(report);
    const QString stem = source.absoluteDir().filePath(source.completeBaseName());
    QFileInfo target(stem + ".sqlite");
    for (int number = 2;
         target == source || (target.exists() && target.lastModified() < source.lastModified());
         ++number)
        target.setFile(stem + '-' + QString::number(number) + ".sqlite");
    return target.filePath();
}

std::vector<std::string> exportReports(const QStringList& reports, const Job& job) {
    std::vector<std::string> paths;
    for (const QString& report : reports) {
        const QString target = exportPathOf(report);
        try {
            if (!QFileInfo::exists(target))
                exportReport(QFileInfo(report), target, job);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}", report.toStdString(), error.what()));
        }
        paths.push_back(target.toStdString());
    }
    return paths;
}

} // namespace stallview
