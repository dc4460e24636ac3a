#include "core/import/launches.h"

#include "core/base/near_search.h"
#include "core/base/sorting.h"
#include "core/import/states.h"
#include "core/model/roles.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace stallview {

Launch outermostCall(const Trace& trace, const Launch& call) {
    std::optional<Launch> outer;
    for (const Row& row : trace.lanes[call.lane].rows) {
        const std::size_t after = row.firstStartingFrom(call.start + 1);
        if (after == 0 || row.end(after - 1) < call.start + call.duration)
            continue;
        const Slice slice = row.at(after - 1);
        if (row.state(after - 1) != state::Runtime)
            outer.reset();
        else if (!outer)
            outer = {slice.start, slice.duration, call.lane, slice.id};
        if (slice.id == call.slice)
            return outer.value_or(call);
    }
    return call;
}

std::vector<TimeRange> capturesBetween(std::vector<TimeRange> begins, std::vector<TimeRange> ends) {
    std::ranges::sort(begins, {}, &TimeRange::begin);
    std::ranges::sort(ends, {}, &TimeRange::begin);
    ends.push_back({kEndless, kEndless});
    std::vector<TimeRange> open;
    std::vector<TimeRange> captures;
    auto next = begins.begin();
    for (const TimeRange end : ends) {
        for (; next != begins.end() && next->begin <= end.begin; ++next)
            open.push_back(*next);
        if (!open.empty()) {
            captures.push_back((end.end == kEndless ? open.front() : open.back()).united(end));
            open.pop_back();
        }
    }
    return captures;
}

std::vector<CorrelatedSlice> Launches::slices() const {
    std::vector<CorrelatedSlice> all;
    all.reserve(m_calls.size() + m_work.size() + m_unsorted.size());
    for (const std::vector<Entry>* entries : {&m_calls, &m_work, &m_unsorted}) {
        for (const Entry& entry : *entries)
            all.push_back({entry.correlation, entry.slice});
    }
    return all;
}

std::vector<std::uint64_t> Launches::newCorrelations() const {
    std::vector<std::uint64_t> correlations;
    correlations.reserve(m_unsorted.size());
    for (const Entry& entry : m_unsorted)
        correlations.push_back(entry.correlation);
    return correlations;
}

void Launches::sort(const std::vector<Lane>& lanes, bool rolesChanged, const Job& job) {
    if (rolesChanged) {
        for (std::vector<Entry>* sorted : {&m_calls, &m_work})
            m_unsorted.insert(m_unsorted.end(), sorted->begin(), sorted->end());
        m_calls.clear();
        m_work.clear();
        m_workCorrelations.clear();
        m_captureBegins.clear();
        m_captureEnds.clear();
    }
    const std::size_t sortedCalls = m_calls.size();
    const std::size_t sortedWork = m_work.size();
    const auto isWork = [&lanes](const Entry& entry) {
        return lanes[entry.lane].role == LaneRole::Device;
    };
    if (m_work.empty()) {
        const auto count = static_cast<std::size_t>(std::ranges::count_if(m_unsorted, isWork));
        m_work.reserve(count);
        m_workCorrelations.reserve(count);
    }
    for (const Entry& entry : m_unsorted) {
        if (isWork(entry)) {
            m_work.push_back(entry);
            m_workCorrelations.push_back(entry.correlation);
        } else if (entry.role == SliceRole::CaptureBegin || entry.role == SliceRole::CaptureEnd) {
            (entry.role == SliceRole::CaptureBegin ? m_captureBegins : m_captureEnds)
                .push_back({entry.start, entry.start});
        }
    }
    findCaptures();
    std::erase_if(m_unsorted, isWork);
    if (m_calls.empty())
        m_calls = std::move(m_unsorted);
    else
        m_calls.insert(m_calls.end(), m_unsorted.begin(), m_unsorted.end());
    m_unsorted = {};

    const auto byCorrelation = [](const Entry& a, const Entry& b) {
        return std::tie(a.correlation, a.start, a.slice) <
               std::tie(b.correlation, b.start, b.slice);
    };
    sortRecords(m_calls, job, byCorrelation, sortedCalls);
    sortRecords(
        m_work, job, [](const Entry& a, const Entry& b) { return a.slice < b.slice; }, sortedWork);
    sortRecords(m_workCorrelations, job, std::less<>(), sortedWork);
}

void Launches::findCaptures() {
    std::vector<TimeRange> captures = capturesBetween(m_captureBegins, m_captureEnds);
    m_openCaptureFrom = kEndless;
    if (!captures.empty() && captures.back().end == kEndless) {
        m_openCaptureFrom = captures.back().begin;
        captures.pop_back();
    }
    const auto earliest = [](const std::vector<TimeRange>& calls) {
        return calls.empty() ? kEndless : std::ranges::min(calls, {}, &TimeRange::begin).begin;
    };
    // The trace may have begun in the middle of one.
    if (const Nanos end = earliest(m_captureEnds); end < earliest(m_captureBegins))
        captures.push_back({-kTimeLimit, end});
    m_captures = IntervalSet(std::move(captures));
}

/// A capture with no end has failed if work that was launched later ran.
bool Launches::isCaptured(const Entry& call) const {
    return m_captures.contains(call.start) ||
           (call.start >= m_openCaptureFrom && call.correlation > lastCorrelationWithWork());
}

std::uint64_t Launches::Cursor::correlationOf(SliceId work) {
    const std::vector<Entry>& all = m_all->m_work;
    searchNear(m_work, all.size(), [&](std::size_t i) { return all[i].slice < work; });
    return m_work < all.size() && all[m_work].slice == work ? all[m_work].correlation : 0;
}

std::optional<Launch> Launches::Cursor::find(std::uint64_t correlation, Nanos workStart) {
    if (correlation == 0)
        return {};
    const std::vector<Entry>& calls = m_all->m_calls;
    const std::size_t after = searchNear(m_call, calls.size(), [&](std::size_t i) {
        return calls[i].correlation != correlation ? calls[i].correlation < correlation
                                                   : calls[i].start <= workStart;
    });
    if (after > 0 && calls[after - 1].correlation == correlation)
        return calls[after - 1].launch();
    if (after < calls.size() && calls[after].correlation == correlation)
        return calls[after].launch();
    return {};
}

bool Launches::Cursor::hasWork(std::uint64_t correlation) {
    const std::vector<std::uint64_t>& all = m_all->m_workCorrelations;
    searchNear(m_workCorrelation, all.size(), [&](std::size_t i) { return all[i] < correlation; });
    return m_workCorrelation < all.size() && all[m_workCorrelation] == correlation;
}

std::vector<Launches::Lost> Launches::Cursor::lostIn(TimeRange range, std::uint64_t before) {
    // Ids count up with time. Where they do not, this keeps the search short.
    constexpr int kMostOutOfOrder = 64;
    const std::vector<Entry>& calls = m_all->m_calls;
    const Entry* call = calls.data() + searchNear(m_call, calls.size(), [&](std::size_t i) {
                            return before == 0 || calls[i].correlation < before;
                        });
    std::vector<Lost> lost;
    for (int outOfOrder = 0; call != calls.data() && outOfOrder < kMostOutOfOrder;) {
        --call;
        if (call->start >= range.end) {
            outOfOrder += before == 0 ? 0 : 1;
            continue;
        }
        if (call->start < range.begin)
            break;
        if (call->role == SliceRole::Launch && !hasWork(call->correlation) &&
            !m_all->isCaptured(*call))
            lost.push_back({call->start, call->correlation});
    }
    return lost;
}

std::vector<Flow> Launches::flows(bool onlyGraphs) const {
    std::vector<std::uint64_t> shared;
    for (std::size_t i = 1; i < m_workCorrelations.size(); ++i) {
        if (m_workCorrelations[i] == m_workCorrelations[i - 1] &&
            (shared.empty() || shared.back() != m_workCorrelations[i]))
            shared.push_back(m_workCorrelations[i]);
    }
    std::vector<Flow> flows;
    Cursor cursor(*this);
    for (const Entry& work : m_work) {
        if (onlyGraphs && !std::binary_search(shared.begin(), shared.end(), work.correlation))
            continue;
        if (const std::optional<Launch> launch = cursor.find(work.correlation, work.start))
            flows.push_back({launch->slice, work.slice});
    }
    flows.shrink_to_fit();
    return flows;
}

std::uint64_t Launches::countEarlyWork(Nanos tolerance) const {
    Cursor cursor(*this);
    return static_cast<std::uint64_t>(
        std::count_if(m_work.begin(), m_work.end(), [&](const Entry& work) {
            const std::optional<Launch> launch = cursor.find(work.correlation, work.start);
            return launch && launch->start - work.start > tolerance;
        }));
}

} // namespace stallview
