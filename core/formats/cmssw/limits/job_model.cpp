#include "core/formats/cmssw/limits/job_model.h"

#include "core/base/stable_sort.h"

namespace stallview::cmssw {
namespace {

void shareReadsAmongModules(WorkTotals& work, const std::vector<Excerpt>& excerpts) {
    double total = 0;
    for (const Excerpt& excerpt : excerpts) {
        for (const Call& call : excerpt.calls) {
            const auto time = static_cast<double>(call.range.overlap(excerpt.measured));
            if (call.kind != CallKind::Read || time == 0)
                continue;
            total += time;
            if (call.module != 0)
                work.readsFor[call.module] += time;
        }
    }
    for (auto& entry : work.readsFor)
        entry.second *= work.delayedReads / total;
}

void scaleTo(std::map<Limit, UnusedTime>& unused, double total) {
    double sum = 0;
    for (const auto& entry : unused)
        sum += entry.second.total;
    if (sum <= 0) {
        unused[{Limit::Kind::Framework}].total = total;
        return;
    }
    for (auto& entry : unused)
        entry.second.total *= total / sum;
}

/// Makes what the excerpts show add up to the unused time of the whole loop.
void extendToLoop(JobModel& model, UnusedThreads seen, double measured) {
    const double scale = measured > 0 ? static_cast<double>(model.loop.length()) / measured : 0;
    double left = std::max(0.0, model.capacity() - model.work.onThreads);
    model.work.unloggedSource = std::min(left, seen.unloggedSource * scale);
    model.work.onThreads += model.work.unloggedSource;
    left -= model.work.unloggedSource;
    model.unused = std::move(seen.byLimit);
    if (!model.sampled)
        return scaleTo(model.unused, left);

    for (auto& entry : model.unused)
        entry.second.total *= scale;
    for (const auto& [limit, unused] :
         unusedAtBoundaries(model.outline, model.structure, model.loop))
        model.unused[limit] = unused;
    scaleTo(model.unused, left);
}

} // namespace

WorkTotals workIn(const Trace& run, TimeRange range, const Job& job) {
    std::vector<double> byLabel(run.labels.size());
    for (const Lane& lane : run.lanes) {
        for (const Row& row : lane.rows) {
            job.checkpoint();
            row.forEach(row.touching(range), [&](const Slice& slice, std::size_t) {
                byLabel[slice.label] += static_cast<double>(slice.range().overlap(range));
            });
        }
    }
    WorkTotals work;
    for (LabelId id = 0; id < byLabel.size(); ++id) {
        const Label& label = run.labels[id];
        if (byLabel[id] > 0 && label.state == ExternalWork)
            work.external[label.name] += byLabel[id];
        if (byLabel[id] == 0 || !holdsThread(run, id))
            continue;
        work.onThreads += byLabel[id];
        if (label.state == Reading)
            (run.category(id) == kReadCategory ? work.delayedReads : work.source) += byLabel[id];
        else
            (label.state == RunningEvent ? work.events : work.transitions)[label.name] +=
                byLabel[id];
    }
    return work;
}

double timeOf(const TimeByModule& times, StringId module) {
    const auto found = times.find(module);
    return found == times.end() ? 0 : found->second;
}

std::vector<std::pair<StringId, double>> largestOf(const TimeByModule& times, std::size_t count) {
    std::vector<std::pair<StringId, double>> ranked(times.begin(), times.end());
    stableSort(ranked, [](const auto& a, const auto& b) { return a.second > b.second; });
    ranked.resize(std::min(ranked.size(), count));
    return ranked;
}

double JobModel::unusedBy(Limit limit) const {
    const auto found = unused.find(limit);
    return found == unused.end() ? 0 : found->second.total;
}

double JobModel::busyTime(const SerialResource& resource) const {
    double time = 0;
    for (const StringId module : resource.modules)
        time += timeOf(work.events, module);
    return time / static_cast<double>(resource.capacity);
}

JobModel modelOf(const Trace& run, TimeRange range, const Job& job) {
    JobModel model{outlineOf(run, job)};
    const JobOutline& outline = model.outline;
    range.end = std::max(range.begin, range.end);
    model.span = range.clipped(outline.span);
    model.loop = outline.loop.clipped(model.span);
    model.events = static_cast<std::size_t>(
        std::count_if(outline.events.begin(), outline.events.end(), [&](const LoopEvent& event) {
            return event.finished && model.loop.touches({event.range.end, event.range.end});
        }));
    model.work = workIn(run, model.loop, job);

    std::vector<Excerpt> excerpts = excerptsOf(run, outline, outline.loop, job);
    model.structure = structureOf(run, outline, excerpts, job);
    if (model.loop != outline.loop)
        excerpts = excerptsOf(run, outline, model.loop.clipped(outline.loop), job);
    model.sampled = excerpts.front().measured != model.loop.clipped(outline.loop);
    shareReadsAmongModules(model.work, excerpts);

    UnusedThreads unused;
    double measured = 0;
    model.workloads.reserve(excerpts.size());
    for (const Excerpt& excerpt : excerpts) {
        const IntervalSet full = excerpt.timesAtLeast(model.structure.threads);
        unused.add(outline, model.structure, excerpt, full, job);
        model.workloads.push_back(workloadOf(outline, model.structure, excerpt, full, job));
        measured += static_cast<double>(excerpt.measured.length());
    }
    extendToLoop(model, std::move(unused), measured);
    return model;
}

} // namespace stallview::cmssw
