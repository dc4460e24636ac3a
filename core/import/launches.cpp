#include "core/import/launches.h"

#include "core/base/sorting.h"
#include "core/model/roles.h"

#include <tuple>
#include <utility>

namespace stallview {

void Launches::append(const Launches& other) {
    m_unsorted.insert(m_unsorted.end(), other.m_unsorted.begin(), other.m_unsorted.end());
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
    }
    const std::size_t sortedCalls = m_calls.size();
    const std::size_t sortedWork = m_work.size();
    const auto isWork = [&lanes](const Entry& entry) {
        return lanes[entry.lane].role == LaneRole::Device;
    };
    for (const Entry& entry : m_unsorted) {
        if (isWork(entry)) {
            m_work.push_back(entry);
            m_workCorrelations.push_back(entry.correlation);
        }
    }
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

std::uint64_t Launches::correlationOf(SliceId work) const {
    const auto found = std::partition_point(
        m_work.begin(), m_work.end(), [work](const Entry& each) { return each.slice < work; });
    return found != m_work.end() && found->slice == work ? found->correlation : 0;
}

std::optional<Launch> Launches::find(std::uint64_t correlation, Nanos workStart) const {
    const auto after = std::partition_point(m_calls.begin(), m_calls.end(), [&](const Entry& call) {
        return std::tie(call.correlation, call.start) <= std::tie(correlation, workStart);
    });
    if (after != m_calls.begin() && (after - 1)->correlation == correlation)
        return *(after - 1);
    if (after != m_calls.end() && after->correlation == correlation)
        return *after;
    return {};
}

std::vector<Launches::Lost> Launches::lostIn(TimeRange range, std::uint64_t before) const {
    // Ids count up with time. Where they do not, this keeps the search short.
    constexpr int kMostOutOfOrder = 64;
    auto call = std::partition_point(m_calls.begin(), m_calls.end(), [before](const Entry& each) {
        return before == 0 || each.correlation < before;
    });
    std::vector<Lost> lost;
    bool isCaptured = false;
    for (int outOfOrder = 0; call != m_calls.begin() && outOfOrder < kMostOutOfOrder;) {
        --call;
        if (call->start >= range.end) {
            outOfOrder += before == 0 ? 0 : 1;
            continue;
        }
        if (call->start < range.begin)
            break;
        if (call->role == SliceRole::CaptureEnd || call->role == SliceRole::CaptureBegin)
            isCaptured = call->role == SliceRole::CaptureEnd;
        else if (call->role == SliceRole::Launch && !isCaptured &&
                 !std::binary_search(m_workCorrelations.begin(), m_workCorrelations.end(),
                                     call->correlation))
            lost.push_back({call->start, call->correlation});
    }
    return lost;
}

std::vector<Flow> Launches::graphFlows() const {
    std::vector<std::uint64_t> shared;
    for (std::size_t i = 1; i < m_workCorrelations.size(); ++i) {
        if (m_workCorrelations[i] == m_workCorrelations[i - 1] &&
            (shared.empty() || shared.back() != m_workCorrelations[i]))
            shared.push_back(m_workCorrelations[i]);
    }
    std::vector<Flow> flows;
    for (const Entry& work : m_work) {
        if (!std::binary_search(shared.begin(), shared.end(), work.correlation))
            continue;
        if (const std::optional<Launch> launch = find(work.correlation, work.start))
            flows.push_back({launch->slice, work.slice});
    }
    return flows;
}

std::uint64_t Launches::countEarlyWork(Nanos tolerance) const {
    return static_cast<std::uint64_t>(
        std::count_if(m_work.begin(), m_work.end(), [&](const Entry& work) {
            const std::optional<Launch> launch = find(work.correlation, work.start);
            return launch && launch->start - work.start > tolerance;
        }));
}

} // namespace stallview
