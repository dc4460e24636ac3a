#include "core/formats/cmssw/limits/what_if.h"

#include "core/base/stable_sort.h"
#include "core/diagnosis/diagnosis.h"

#include <cassert>
#include <cmath>

namespace stallview::cmssw {
namespace {

constexpr double kLargestTrustedError = 0.05;
/// A limit is tried if it leaves this share of the threads' time unused, or if its resource is
/// this busy, since a busy resource may be the next limit without being one now.
constexpr double kLeastUnusedShare = 0.005;
constexpr double kLeastUtilisation = 0.15;
constexpr std::size_t kMostTriedOfAKind = 6;
constexpr double kLeastReportedFactor = 1.02;
/// A set is reported if it gains this much beyond its best member.
constexpr double kSetMargin = 1.2;
/// A limit leaves a set if the set keeps this share of its gain without it.
constexpr double kKeptGain = 0.96;

/// The thread time that goes away with the limit, beside what it leaves unused.
double workRemovedWith(const JobModel& model, Limit limit) {
    switch (limit.kind) {
    case Limit::Kind::Source:
        return model.work.source + model.work.unloggedSource;
    case Limit::Kind::DelayedReads:
        return model.work.delayedReads;
    case Limit::Kind::Transition:
        return timeOf(model.work.transitions, limit.subject);
    default:
        return 0;
    }
}

/// A quicker transition also shortens the first lumi's begin and the last one's end.
Nanos savedOutsideLoop(const JobModel& model, const Scenario& scenario) {
    std::vector<TimeRange> removed;
    std::vector<TimeRange> kept{model.outline.loop};
    for (const TransitionCall& call : model.outline.globalCalls) {
        if (call.range.overlap(model.outline.loop) < call.range.length())
            (scenario.lacks(Limit::Kind::Transition, call.module) ? removed : kept)
                .push_back(call.range);
    }
    return IntervalSet(std::move(removed)).without(IntervalSet(std::move(kept))).within(model.span);
}

std::vector<Limit> limitsToTry(const JobModel& model) {
    using enum Limit::Kind;
    const double leastUnused = kLeastUnusedShare * model.capacity();
    const double leastBusy = kLeastUtilisation * static_cast<double>(model.loop.length());
    std::map<Limit::Kind, TimeByModule> weights;
    const auto consider = [&](Limit limit, double busy) {
        if (model.unusedBy(limit) > leastUnused || busy > leastBusy)
            weights[limit.kind][limit.subject] = model.unusedBy(limit) + busy;
    };
    for (const auto& entry : model.unused) {
        const Limit::Kind kind = entry.first.kind;
        if (kind == Transition || kind == Draining || kind == LumiChange || kind == Delay)
            consider(entry.first, 0);
    }
    const std::vector<SerialResource>& resources = model.structure.resources.all();
    for (std::uint32_t place = 0; place < resources.size(); ++place)
        consider({Serial, place}, model.busyTime(resources[place]));
    for (const auto& [module, time] : model.work.external)
        consider({External, module}, time);
    for (const Limit limit : {Limit{Source}, Limit{DelayedReads}})
        consider(limit, workRemovedWith(model, limit));

    std::vector<Limit> limits;
    for (const auto& [kind, bySubject] : weights) {
        for (const auto& entry : largestOf(bySubject, kMostTriedOfAKind))
            limits.push_back({kind, entry.first});
    }
    // A job with external work is meant to have a few more streams than threads.
    const std::int64_t threads = model.structure.threads;
    const std::int64_t streams = model.outline.streams;
    if (model.work.external.empty() ? threads < streams : 3 * threads <= 2 * streams)
        limits.push_back({Threads});
    else if (streams < threads)
        limits.push_back({Streams});
    return limits;
}

} // namespace

WhatIf::WhatIf(const JobModel& model, const Job& job) : m_model(&model), m_job(&job) {
    double shortest = 0;
    double longest = 0;
    std::size_t events = 0;
    for (const Workload& workload : model.workloads) {
        shortest += static_cast<double>(workload.shortestRecorded);
        longest += static_cast<double>(workload.longestRecorded);
        events += workload.events.size();
    }
    // A part of the loop with few events is mostly made of its neighbours' work.
    const std::int64_t leastEvents =
        model.loop == model.outline.loop ? 1 : 3 * model.outline.streams;
    if (static_cast<std::int64_t>(events) < leastEvents || shortest <= 0)
        return;
    m_length =
        lengthIn({model.structure.threads, std::max<std::int64_t>(model.outline.streams, 1)});
    m_error = m_length / std::clamp(m_length, shortest, longest) - 1;
}

bool WhatIf::isTrusted() const noexcept {
    return m_error && std::abs(*m_error) <= kLargestTrustedError;
}

double WhatIf::lengthIn(const Scenario& scenario) const {
    double length = 0;
    for (const Workload& workload : m_model->workloads)
        length += static_cast<double>(
            replay(m_model->outline, m_model->structure.resources, workload, scenario, *m_job));
    return length;
}

double WhatIf::rateFactor(const Scenario& scenario) const {
    assert(isTrusted());
    return m_length / std::max(1.0, lengthIn(scenario));
}

/// The loop cannot get shorter than its work or its other resources need, nor gain more than the
/// time that is put down to the limits.
Nanos WhatIf::mostSaved(const Scenario& scenario) const {
    const JobModel& model = *m_model;
    double work = model.work.onThreads;
    double source = model.sourceBusyTime();
    double blamed = 0;
    for (const Limit limit : scenario.removed) {
        const double removed = workRemovedWith(model, limit);
        work -= removed;
        source -= limit.kind == Limit::Kind::Transition ? 0 : removed;
        blamed += removed + model.unusedBy(limit.kind == Limit::Kind::Sharing
                                               ? Limit{Limit::Kind::Serial, limit.subject}
                                               : limit);
    }
    const auto threads = static_cast<double>(scenario.threads);
    double shortest = std::max({work / threads, source, (model.capacity() - blamed) / threads});
    const std::vector<SerialResource>& resources = model.structure.resources.all();
    for (std::uint32_t place = 0; place < resources.size(); ++place) {
        if (scenario.lacks(Limit::Kind::Sharing, place))
            shortest = std::max(shortest, timeOf(model.work.events, resources[place].modules[0]));
        else if (!scenario.lacks(Limit::Kind::Serial, place))
            shortest = std::max(shortest, model.busyTime(resources[place]));
    }
    const auto length = static_cast<double>(model.loop.length());
    return static_cast<Nanos>(std::clamp(length - shortest, 0.0, length));
}

Gain WhatIf::gainWithout(std::vector<Limit> limits) const {
    const std::int64_t threads = m_model->structure.threads;
    const std::int64_t streams = std::max<std::int64_t>(m_model->outline.streams, 1);
    Scenario scenario{threads, streams, std::move(limits)};
    if (std::any_of(scenario.removed.begin(), scenario.removed.end(), isSizing))
        scenario.threads = scenario.streams = std::max(threads, streams);
    // Excerpts hold too few boundaries to stand for all of them.
    const bool bound =
        !isTrusted() || (m_model->sampled && std::any_of(scenario.removed.begin(),
                                                         scenario.removed.end(), actsAtBoundaries));
    const Nanos saved = bound ? mostSaved(scenario)
                              : static_cast<Nanos>(static_cast<double>(m_model->loop.length()) *
                                                   std::max(0.0, 1 - 1 / rateFactor(scenario)));
    return {scenario.removed, saved + savedOutsideLoop(*m_model, scenario), bound};
}

double WhatIf::factorOf(const Gain& gain) const {
    return speedupFrom(m_model->span.length(), gain.saved);
}

std::vector<Gain> WhatIf::gainsAlone(const std::vector<Limit>& limits) const {
    std::vector<Gain> gains(limits.size());
    parallelFor(*m_job, limits.size(), [&](std::size_t i) {
        gains[i] = gainWithout({limits[i]});
        if (limits[i].kind != Limit::Kind::Serial ||
            m_model->structure.resources.all()[limits[i].subject].modules.size() == 1)
            return;
        // Giving each module a resource of its own is less work, and often enough.
        Gain split = gainWithout({{Limit::Kind::Sharing, limits[i].subject}});
        if (split.saved >= gains[i].saved / 2)
            gains[i] = std::move(split);
    });
    stableSort(gains, [](const Gain& a, const Gain& b) { return a.saved > b.saved; });
    return gains;
}

Gain WhatIf::smallestSetLike(Gain all) const {
    const double least = kKeptGain * factorOf(all);
    for (std::size_t i = all.limits.size(); i-- > 0 && all.limits.size() > 1;) {
        std::vector<Limit> fewer = all.limits;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        if (Gain gain = gainWithout(std::move(fewer)); factorOf(gain) >= least)
            all = std::move(gain);
    }
    return all;
}

std::vector<Gain> WhatIf::gainsWorthKnowing() const {
    std::vector<Gain> gains = gainsAlone(limitsToTry(*m_model));
    // Overlapping lumis would only hide a module that holds up each of them, so that module comes
    // first. Draining can still join it in a set.
    const auto firstOf = [&](Limit::Kind kind) {
        return std::find_if(gains.begin(), gains.end(),
                            [&](const Gain& gain) { return gain.limits[0].kind == kind; });
    };
    std::vector<Limit> all;
    const auto draining = firstOf(Limit::Kind::Draining);
    const auto holder = firstOf(Limit::Kind::Transition);
    const bool isHeldUp =
        draining != gains.end() && holder != gains.end() && holder->saved >= draining->saved / 2;
    if (isHeldUp)
        gains.erase(draining);
    all.reserve(gains.size() + 1);
    for (const Gain& gain : gains)
        all.push_back(gain.limits[0]);
    if (isHeldUp)
        all.push_back({Limit::Kind::Draining});

    Gain set;
    // Over a few events, bounds only add up, which says nothing about limits that hide others.
    if (all.size() > 1 && m_error) {
        const double best = factorOf(gains.front());
        std::vector<Limit> withoutSizing = all;
        std::erase_if(withoutSizing, isSizing);
        set = gainWithout(withoutSizing);
        // More threads or streams help almost any job once its other limits are gone. So they join
        // a set only if they are the first limit, or if the others gain little without them.
        if (withoutSizing.size() < all.size() &&
            (isSizing(all.front()) || factorOf(set) < kSetMargin))
            set = gainWithout(all);
        set = factorOf(set) >= kSetMargin * best ? smallestSetLike(std::move(set)) : Gain();
    }
    std::erase_if(gains, [&](const Gain& gain) {
        return factorOf(gain) < kLeastReportedFactor &&
               std::find(set.limits.begin(), set.limits.end(), gain.limits[0]) == set.limits.end();
    });
    if (set.limits.size() > 1)
        gains.push_back(std::move(set));
    return gains;
}

} // namespace stallview::cmssw
