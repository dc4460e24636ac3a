#include "core/formats/darshan/findings/storage_targets.h"

#include "core/base/stable_sort.h"

#include <algorithm>
#include <cmath>

namespace stallview::darshan {
namespace {

/// Calls `visit(target, bytes)` for the targets that hold a stretch of a file.
template <class Visit>
void forEachStripe(const FileUse& file, double offset, double length, Visit&& visit) {
    for (const StripeComponent& component : file.layout) {
        const double begin = std::max(offset, component.begin);
        const double end =
            component.end < 0 ? offset + length : std::min(offset + length, component.end);
        const double size = component.stripeSize;
        const auto count = static_cast<double>(component.targets.size());
        if (end - begin >= size * count) {
            for (const std::int64_t target : component.targets)
                visit(target, (end - begin) / count);
            continue;
        }
        for (std::size_t step = 0; begin < end && step <= component.targets.size(); ++step) {
            const double stripe = std::floor(begin / size) + static_cast<double>(step);
            const double bytes =
                std::min(end, (stripe + 1) * size) - std::max(begin, stripe * size);
            if (bytes <= 0)
                break;
            visit(component.targets[static_cast<std::size_t>(std::fmod(stripe, count))], bytes);
        }
    }
}

void addTracedSamples(const RunIo& run, const FileUse& file, Direction direction, const Job& job,
                      std::vector<TargetSample>& samples) {
    std::map<std::int64_t, TargetSample> byTarget;
    for (const RankTrace& trace : file.system.traces) {
        trace.forEach(direction, run.range, job, [&](const Segment& one, std::size_t) {
            const auto length = static_cast<double>(one.length);
            if (one.offset < 0 || length <= 0)
                return;
            forEachStripe(file, static_cast<double>(one.offset), length,
                          [&](std::int64_t target, double bytes) {
                              TargetSample& sample = byTarget[target];
                              sample.seconds +=
                                  secondsOf(one.range().overlap(run.range)) * bytes / length;
                              sample.bytes += bytes;
                              ++sample.calls;
                          });
        });
    }
    for (const auto& [target, sums] : byTarget)
        samples.push_back({&file,
                           direction,
                           sums.seconds,
                           sums.bytes,
                           sums.calls,
                           {{{file.mount, target}, 1}},
                           true});
}

void addCountedSample(const FileUse& file, Direction direction,
                      std::vector<TargetSample>& samples) {
    const Traffic& traffic = file.system.traffic[indexOf(direction)];
    if (traffic.bytes <= 0)
        return;
    const double extent = traffic.extent > 0 ? traffic.extent : traffic.bytes;
    std::map<std::int64_t, double> byTarget;
    double held = 0;
    forEachStripe(file, 0, extent, [&](std::int64_t target, double bytes) {
        byTarget[target] += bytes;
        held += bytes;
    });
    TargetSample sample{&file, direction, file.system.seconds[indexOf(direction)], traffic.bytes,
                        traffic.calls};
    for (const auto& [target, bytes] : byTarget)
        sample.shares.push_back({{file.mount, target}, bytes / held});
    if (held > 0)
        samples.push_back(std::move(sample));
}

} // namespace

std::vector<TargetSample> targetSamples(const RunIo& run, const Job& job) {
    std::vector<TargetSample> samples;
    for (const FileUse& file : run.files) {
        job.checkpoint();
        if (file.layout.empty())
            continue;
        for (const Direction direction : kDirections) {
            if (file.stripeCount() > 1 && file.system.isFullyTraced())
                addTracedSamples(run, file, direction, job, samples);
            else
                addCountedSample(file, direction, samples);
        }
    }
    return samples;
}

std::vector<TargetLoad> loadsByTarget(const RunIo& run, const Job& job) {
    struct Sums {
        TargetLoad load;
        const FileUse* lastFile = nullptr;
        double longest = -1;
    };
    std::map<Target, Sums> byTarget;
    for (const TargetSample& sample : targetSamples(run, job)) {
        for (const auto& [target, share] : sample.shares) {
            Sums& sums = byTarget[target];
            sums.load.target = target;
            sums.load.files += sums.lastFile != sample.file;
            sums.lastFile = sample.file;
            sums.load.seconds[indexOf(sample.direction)] += sample.seconds * share;
            sums.load.bytes[indexOf(sample.direction)] += sample.bytes * share;
            if (sample.seconds * share > sums.longest) {
                sums.longest = sample.seconds * share;
                sums.load.slowestFile = sample.file;
            }
        }
    }
    std::vector<TargetLoad> loads;
    loads.reserve(byTarget.size());
    for (const auto& [target, sums] : byTarget)
        loads.push_back(sums.load);
    stableSort(loads, std::greater(), &TargetLoad::totalSeconds);
    return loads;
}

} // namespace stallview::darshan
