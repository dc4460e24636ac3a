#pragma once

#include "core/load/loader.h"
#include "widgets/common/background_task.h"

namespace stallview {

/// What a tab shows: files, or a format's demo.
struct TraceOrigin {
    LoadRequest request;
    std::string demo; ///< a format's id, in place of paths

    /// Whether it can be read a second time, which a pipe cannot.
    [[nodiscard]] bool hasFiles() const;
    [[nodiscard]] QString title() const;
};

/// Loads or follows a trace on workers, and reports on the GUI thread.
class TraceLoader : public QObject {
    Q_OBJECT
public:
    explicit TraceLoader(QObject* parent = nullptr);

    /// With `snapshots`, parts of the trace arrive while it loads.
    void start(const TraceOrigin& origin, bool follow, bool snapshots);
    void cancel() { m_task.cancel(); }
    [[nodiscard]] bool isRunning() const noexcept { return m_task.isRunning(); }

    /// Whether the last load failed only because a checksum is wrong.
    [[nodiscard]] bool metWrongChecksum() const noexcept { return m_metWrongChecksum; }

signals:
    void progressed(const stallview::LoadProgress& progress);
    /// Until it is whole, the trace is marked as partial.
    void traceArrived(const stallview::TracePtr& trace);
    void noticed(const QString& notice);
    void failed(const QString& message);

private:
    BackgroundTask m_task;
    bool m_metWrongChecksum = false;
};

} // namespace stallview
