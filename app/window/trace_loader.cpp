#include "app/window/trace_loader.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/load/demo.h"
#include "widgets/common/qt_text.h"

#include <QDir>
#include <chrono>

namespace stallview {

bool TraceOrigin::hasFiles() const {
    return demo.empty() && std::ranges::all_of(request.paths, [](const std::string& path) {
               const QFileInfo file(toQt(path));
               return path != "-" && (file.isFile() || file.isDir());
           });
}

QString TraceOrigin::title() const {
    if (!demo.empty())
        return QObject::tr("Demo: %1").arg(displayName(demoTitle(demo)));
    const std::string& path = request.paths.front();
    const QString name =
        path == "-"
            ? QObject::tr("Standard input")
            : displayName(elided(
                  QDir(QFileInfo(toQt(path)).absoluteFilePath()).dirName().toStdString(), 48));
    return request.paths.size() == 1
               ? name
               : QObject::tr("%1 and %2 more").arg(name, QString::number(request.paths.size() - 1));
}

TraceLoader::TraceLoader(QObject* parent) : QObject(parent) {
    connect(&m_task, &BackgroundTask::failed, this, &TraceLoader::failed);
}

void TraceLoader::start(const TraceOrigin& origin, bool follow, bool snapshots) {
    m_metWrongChecksum = false;
    // `this` is only touched in what is posted, and that is dropped once the task has gone.
    m_task.startPosting(
        [this, origin, follow, snapshots](const Job& job, const BackgroundTask::Post& post) {
            if (!origin.demo.empty())
                return loadDemo(origin.demo, job);
            LoadRequest request = origin.request;
            std::chrono::steady_clock::time_point nextReport;
            request.onProgress = [&](const LoadProgress& progress) {
                if (const auto now = std::chrono::steady_clock::now(); now >= nextReport) {
                    nextReport = now + std::chrono::milliseconds(50);
                    post([this, progress] { emit progressed(progress); });
                }
            };
            if (snapshots || follow) {
                request.onSnapshot = [&](const TracePtr& trace) {
                    if (snapshots || !trace->partial)
                        post([this, trace] { emit traceArrived(trace); });
                };
            }
            try {
                if (!follow)
                    return loadTrace(request, job);
                return followTrace(request, job, [&](const std::string& notice) {
                    post([this, notice] { emit noticed(displayName(notice)); });
                });
            } catch (const ChecksumError&) {
                post([this] { m_metWrongChecksum = true; });
                throw;
            }
        },
        [this](const TracePtr& trace) { emit traceArrived(trace); });
}

} // namespace stallview
