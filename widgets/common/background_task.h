#pragma once

#include "core/base/job.h"

#include <QObject>
#include <memory>
#include <optional>
#include <stop_token>

namespace stallview {

/// Runs work off the GUI thread and hands the result back on it. Starting again, cancelling or
/// destroying the task stops the work in hand and drops its result; none of them waits. The work
/// must therefore own all that it uses.
class BackgroundTask : public QObject {
    Q_OBJECT
public:
    /// Runs a function on the GUI thread, unless the work has been dropped by then.
    using Post = std::function<void(std::function<void()>)>;

    using QObject::QObject;
    ~BackgroundTask() override;

    /// `work(const Job&)` returns the argument of `done`. If it throws, failed() is emitted.
    template <class Work, class Done>
    void start(Work work, Done done) {
        startPosting(
            [work = std::move(work)](const Job& job, const Post&) mutable { return work(job); },
            std::move(done));
    }

    /// As start(), for `work(const Job&, const Post&)`, which reports along the way.
    template <class Work, class Done>
    void startPosting(Work work, Done done) {
        using Result = std::invoke_result_t<Work&, const Job&, const Post&>;
        auto result = std::make_shared<std::optional<Result>>();
        launch([work = std::move(work), result](
                   const Job& job, const Post& post) mutable { result->emplace(work(job, post)); },
               [done = std::move(done), result]() mutable { done(std::move(**result)); });
    }

    void cancel();
    [[nodiscard]] bool isRunning() const noexcept { return m_run.has_value(); }

    /// The threads and memory limit of every task's Job.
    static void setLimits(unsigned threads, std::uint64_t memoryLimit);
    /// Waits for all workers. Call it before the application object goes.
    static void waitForAll();
    [[nodiscard]] static bool allIdle();
    /// Lets go of something large on a worker, as freeing it would pause the window.
    static void discard(std::shared_ptr<const void> garbage);

signals:
    void failed(const QString& message);
    void runningChanged(bool running);

private:
    void launch(std::function<void(const Job&, const Post&)> work, std::function<void()> done);

    /// Stopped on the GUI thread when the work is dropped. What the work posts checks that there,
    /// so
    /// nothing reaches a task that has gone.
    std::optional<std::stop_source> m_run;
};

} // namespace stallview
