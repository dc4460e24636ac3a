#include "core/formats/darshan/findings/run_io.h"

#include "core/base/interval_set.h"
#include "core/formats/darshan/findings/file_collector.h"

#include <cassert>

namespace stallview::darshan {

RunIo::RunIo(std::vector<LogRef> ofRun, TimeRange wanted, const Job& job)
    : logs(std::move(ofRun)), range(wanted), files(collectFiles(logs, wanted, job)) {
    assert(!logs.empty() && wanted.begin <= wanted.end);
    std::vector<TimeRange> lives;
    for (const LogRef& log : logs) {
        const TimeRange window = log.log->health.window;
        const TimeRange whole{log.start + window.begin, log.start + window.end};
        const TimeRange life = whole.clipped(range);
        isWhole = isWhole && life == whole;
        span = lives.empty() ? life : span.united(life);
        lives.push_back(life);
        ranks += log.log->job.ranks;
        rankSeconds += secondsOf(life.length()) * static_cast<double>(log.log->job.ranks);
    }
    if (const Nanos running = IntervalSet(std::move(lives)).total(); running > 0)
        m_concurrency = rankSeconds / secondsOf(running);
    for (const FileUse& file : files) {
        io.add(file.highest(), kAllTimers);
        summedIoSeconds += sumOf(file.highest().seconds);
    }
}

double RunIo::wallSeconds(const RankSeconds& time) const {
    double most = 0;
    double sum = 0;
    for (const auto& [rank, own] : time.own) {
        most = std::max(most, own);
        sum += own;
    }
    // Processes that run one after another add up, which the slowest alone would not show.
    return time.shared + std::max(most, sum / m_concurrency);
}

} // namespace stallview::darshan
