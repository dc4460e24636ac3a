#include "core/diagnosis/threads/builds.h"

#include "core/base/sorting.h"
#include "core/import/job_facts.h"
#include "core/model/slice_arguments.h"

#include <unordered_map>

namespace stallview {
namespace {

/// Calls `visit(slice, ref)` for each of the lane's slices in `role` that overlaps `range`.
template <class Visit>
void forEachInRole(const Trace& trace, LaneId lane, SliceRole role, TimeRange range, const Job& job,
                   const Visit& visit) {
    Checkpoints checkpoints(job);
    const std::vector<Row>& rows = trace.lanes[lane].rows;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        rows[row].forEach(rows[row].touching(range), [&](const Slice& slice, std::size_t index) {
            checkpoints.step();
            if (trace.labels[slice.label].role == role && range.overlap(slice.range()) > 0)
                visit(slice, SliceRef{lane, row, static_cast<std::uint32_t>(index)});
        });
    }
}

std::vector<BuildStep> stepsInRole(const Trace& trace, SliceRole role, TimeRange range,
                                   const Job& job) {
    std::vector<BuildStep> steps;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        forEachInRole(trace, lane, role, range, job, [&](const Slice& slice, SliceRef) {
            steps.push_back({slice, lane, slice.range().clipped(range)});
        });
    }
    sortRecords(steps, job,
                [](const BuildStep& a, const BuildStep& b) { return a.range.end < b.range.end; });
    return steps;
}

/// "std::vector<int>::push_back" becomes "std::vector<>::push_back".
std::string withoutTemplateArguments(const std::string& name) {
    std::string bare;
    int depth = 0;
    for (const char c : name) {
        depth -= c == '>' && depth > 0 ? 1 : 0;
        if (depth == 0)
            bare += c;
        depth += c == '<' && !bare.ends_with("operator<") && !bare.ends_with("operator<<") ? 1 : 0;
    }
    return bare;
}

} // namespace

BuildSchedule::BuildSchedule(const Trace& trace, TimeRange range, const Job& job)
    : m_steps(stepsInRole(trace, SliceRole::BuildStep, range, job)),
      m_recorded(stepsInRole(trace, SliceRole::CriticalStep, range, job)) {
    m_changes.reserve(2 * m_steps.size());
    for (const BuildStep& step : m_steps) {
        m_changes.push_back({step.range.begin, 1});
        m_changes.push_back({step.range.end, -1});
    }
    sortRecords(m_changes, job, [](const Change& a, const Change& b) {
        return std::pair(a.time, a.running) < std::pair(b.time, b.running);
    });
    for (std::size_t i = 0; i < m_changes.size(); ++i) {
        Change& change = m_changes[i];
        if (i > 0) {
            const Change& last = m_changes[i - 1];
            change.running += last.running;
            change.workBefore = last.workBefore + static_cast<double>(last.running) *
                                                      static_cast<double>(change.time - last.time);
        }
        m_slots = std::max(m_slots, change.running);
    }
}

double BuildSchedule::workUntil(Nanos time) const {
    const auto next =
        std::partition_point(m_changes.begin(), m_changes.end(),
                             [time](const Change& change) { return change.time <= time; });
    if (next == m_changes.begin())
        return 0;
    return next[-1].workBefore +
           static_cast<double>(next[-1].running) * static_cast<double>(time - next[-1].time);
}

double BuildSchedule::runningIn(TimeRange range) const {
    return range.length() > 0 ? (workUntil(range.end) - workUntil(range.begin)) /
                                    static_cast<double>(range.length())
                              : 0;
}

std::vector<BuildStep> BuildSchedule::inferredPath() const {
    std::vector<BuildStep> path;
    for (auto next = m_steps.end(); next != m_steps.begin();) {
        path.push_back(*--next);
        next = std::partition_point(m_steps.begin(), next, [&path](const BuildStep& step) {
            return step.range.end <= path.back().range.begin;
        });
    }
    std::reverse(path.begin(), path.end());
    return path;
}

TotalsBy<std::string, SliceRef> compileCosts(const Trace& trace, SliceRole role, TimeRange range,
                                             const Job& job) {
    TotalsBy<std::string, SliceRef> costs;
    SliceArguments arguments(trace);
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        std::vector<std::pair<Slice, SliceRef>> slices;
        forEachInRole(trace, lane, role, range, job,
                      [&](const Slice& slice, SliceRef ref) { slices.emplace_back(slice, ref); });
        sortRecords(slices, job,
                    [](const auto& a, const auto& b) { return a.first.start < b.first.start; });
        std::unordered_map<std::string, Nanos> countedUntil;
        Checkpoints checkpoints(job);
        for (const auto& [slice, ref] : slices) {
            checkpoints.step();
            std::string subject = buildSubjectIn(arguments.json(lane, slice));
            if (role == SliceRole::Template)
                subject = withoutTemplateArguments(subject);
            else if (role == SliceRole::BuildCommand)
                subject =
                    std::string(trace.name(slice.label)).append("(").append(subject).append(")");
            Nanos& until = countedUntil.try_emplace(subject, range.begin).first->second;
            if (const Nanos time = slice.range().overlap({until, range.end});
                time > 0 && !subject.empty())
                costs.add(subject, time, ref);
            until = std::max(until, slice.end());
        }
    }
    return costs;
}

} // namespace stallview
