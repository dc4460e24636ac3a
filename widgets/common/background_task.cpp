#include "widgets/common/background_task.h"

#include "core/base/error.h"
#include "core/base/memory.h"

#include <QCoreApplication>
#include <QThreadPool>
#include <unistd.h>

namespace stallview {
namespace {

Job taskLimits; // GUI thread only

QThreadPool& workerPool() {
    // Following a file holds a thread for as long as its tab is open, so there are plenty.
    static QThreadPool* const pool = [] {
        auto* made = new QThreadPool;
        made->setMaxThreadCount(256);
        return made;
    }();
    return *pool;
}

/// Work fills every core, and would otherwise take half of the GUI thread's. On Linux a thread has
/// its own priority, which the threads that it starts inherit.
void giveWayToTheWindow() {
#ifdef __linux__
    constexpr int kNiceness = 5;
    [[maybe_unused]] thread_local const int once = nice(kNiceness);
#endif
}

} // namespace

BackgroundTask::~BackgroundTask() {
    if (m_run)
        m_run->request_stop();
}

void BackgroundTask::cancel() {
    if (!m_run)
        return;
    m_run->request_stop();
    m_run.reset();
    emit runningChanged(false);
}

void BackgroundTask::launch(std::function<void(const Job&, const Post&)> work,
                            std::function<void()> done) {
    const bool wasRunning = isRunning();
    if (wasRunning)
        m_run->request_stop();
    m_run.emplace();
    Job job = taskLimits;
    job.stop = m_run->get_token();

    const Post post = [stop = job.stop](std::function<void()> action) {
        if (stop.stop_requested())
            return;
        QMetaObject::invokeMethod(
            QCoreApplication::instance(),
            [stop, action = std::move(action)] {
                if (!stop.stop_requested())
                    action();
            },
            Qt::QueuedConnection);
    };
    workerPool().start([this, job, post, work = std::move(work), done = std::move(done)]() mutable {
        const auto fail = [&](const QString& message) {
            done = [this, message] { emit failed(message); };
        };
        giveWayToTheWindow();
        try {
            job.checkpoint();
            work(job, post);
        } catch (const Cancelled&) {
            return;
        } catch (const AllocationRefused& refusal) {
            fail(QString::fromUtf8(refusal.what()));
        } catch (const std::bad_alloc&) {
            fail(tr("There is not enough memory for this."));
        } catch (const std::exception& error) {
            fail(QString::fromUtf8(error.what()));
        }
        post([this, done = std::move(done)] {
            m_run.reset();
            emit runningChanged(false);
            done();
        });
    });
    if (!wasRunning)
        emit runningChanged(true);
}

void BackgroundTask::setLimits(unsigned threads, std::uint64_t memoryLimit) {
    neverRefuseThisThread();
    taskLimits.threads = threads;
    taskLimits.memoryLimit = memoryLimit;
}

void BackgroundTask::waitForAll() {
    workerPool().waitForDone();
}

bool BackgroundTask::allIdle() {
    return workerPool().activeThreadCount() == 0;
}

void BackgroundTask::discard(std::shared_ptr<const void> garbage) {
    if (garbage)
        workerPool().start([garbage = std::move(garbage)]() mutable { garbage.reset(); });
}

} // namespace stallview
