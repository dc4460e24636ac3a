#include "core/diagnosis/gpu/gap_attribution.h"

#include "core/base/quantile.h"
#include "core/base/totals_by.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/cause_kinds.h"
#include "core/import/flows.h"

#include <tuple>

namespace stallview {
namespace {

using Kind = GapPart::Kind;

TimeRange movedBy(TimeRange range, Nanos offset) {
    return {std::clamp(saturatingAdd(range.begin, offset), -kTimeLimit, kEndless),
            std::clamp(saturatingAdd(range.end, offset), -kTimeLimit, kEndless)};
}

/// A launch that was a begin event had no end yet when it was joined to its work.
Nanos endOfCall(const Trace& trace, const Launch& launch) {
    if (launch.duration >= 0)
        return launch.start + launch.duration;
    const std::optional<Slice> call =
        sliceWithId(trace.lanes[launch.lane].rows, launch.start, launch.slice);
    return call ? call->end() : launch.start;
}

/// Where a flow comes from an operator, that only asked for the work, and another thread launched
/// it.
bool isOperator(const Trace& trace, const Launch& launch) {
    const std::optional<Slice> call =
        sliceWithId(trace.lanes[launch.lane].rows, launch.start, launch.slice);
    return call && trace.labels[call->label].role == SliceRole::Operator;
}

/// Returns the slice to name for what the one at `ref` is doing. A frame that only passes a call on
/// tells nothing, and neither does a step, which covers everything.
std::optional<SliceRef> tellingSlice(const Trace& trace, std::optional<SliceRef> ref) {
    ref = nearest(trace, ref,
                  [](const Label& label) { return label.role != SliceRole::FrameworkCode; });
    return ref && trace.labels[trace.slice(*ref).label].role == SliceRole::Step ? std::nullopt
                                                                                : ref;
}

} // namespace

std::string_view GapPart::kindName() const noexcept {
    switch (kind) {
    case Kind::Straggler:
        return kind::kStraggler;
    case Kind::Communication:
        return kind::kCommunication;
    case Kind::Transfer:
        return kind::kTransfer;
    case Kind::Host:
    case Kind::Untraced:
        return kind::kHost;
    case Kind::EventWait:
    case Kind::Latency:
        return kind::kQueued;
    case Kind::Held:
    case Kind::Lost:
    case Kind::NoLaunch:
        break;
    }
    return kind::kUnknown;
}

std::string_view nameOf(const Trace& trace, const GapPart& part) {
    switch (part.kind) {
    case Kind::Untraced:
        return "untraced or many small operations";
    case Kind::Latency:
        return "launch latency";
    case Kind::Held:
        return "held after its launch";
    case Kind::Lost:
        return "kernels missing from the trace";
    case Kind::NoLaunch:
        return "no launch in the trace";
    default:
        return part.name != 0 ? trace.strings[part.name] : part.kindName();
    }
}

LaunchTiming measureTiming(const Trace& trace, const DeviceLanes& device,
                           const Launches& launches) {
    constexpr std::size_t kSamples = 1024;
    constexpr Nanos kLeastLatency = 20 * kMicrosecond;
    constexpr Nanos kMostLatency = 200 * kMicrosecond;
    std::vector<Nanos> delays; // of work that found its stream empty
    std::vector<Nanos> leads;  // of work that starts before its launch
    std::size_t launched = 0;
    Launches::Cursor cursor(launches);
    for (const LaneId lane : device.streams) {
        std::size_t budget = std::max<std::size_t>(1, kSamples / device.streams.size());
        for (const Row& row : trace.lanes[lane].rows) {
            for (std::size_t i = 0; i < row.size() && budget > 0; ++i) {
                if (!isDeviceWork(row.state(i)))
                    continue;
                --budget;
                const Nanos start = row.start(i);
                const auto launch = cursor.find(cursor.correlationOf(row.id(i)), start);
                if (!launch)
                    continue;
                ++launched;
                if (launch->start - start > kClockTolerance)
                    leads.push_back(launch->start - start);
                else if (i == 0 || row.end(i - 1) <= launch->start)
                    delays.push_back(start - std::min(start, endOfCall(trace, *launch)));
            }
        }
    }
    // A few early kernels are bad records, and no sign of the clock.
    const bool isSkewed = !leads.empty() && leads.size() >= launched / 20;
    return {2 * std::clamp(medianOf(std::move(delays)), kLeastLatency / 2, kMostLatency / 2),
            isSkewed ? quantileOf(leads, 0.9) : 0};
}

void GapAttribution::split(TimeRange gap, std::vector<GapPart>& parts) const {
    splitInto(gap, {parts});
}

GapPart GapAttribution::largest(TimeRange gap, std::vector<GapPart>& parts) const {
    const Nanos half = gap.length() / 2;
    splitInto(gap, {parts, half});
    const auto most = std::find_if(parts.begin(), parts.end(), [half](const GapPart& part) {
        return part.range.length() > half;
    });
    if (most != parts.end())
        return *most;
    TotalsBy<std::tuple<Kind, StringId, std::size_t>, const GapPart*> totals;
    for (const GapPart& part : parts)
        totals.add({part.kind, part.name, part.rank}, part.range.length(), &part);
    // Of equal causes the earliest wins, since the ids of names depend on the order of reading.
    const auto ranked = totals.ranked();
    return *std::min_element(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
                return std::tie(b.total, a.example) < std::tie(a.total, b.example);
            })->example;
}

void GapAttribution::splitInto(TimeRange gap, const Parts& parts) const {
    parts.list.clear();
    const auto addTransfer = [&](const DeviceSlice& copy, TimeRange range) {
        parts.add({range, Kind::Transfer, Evidence::Coincident, copy.id,
                   m_trace.labels[copy.label].name, 0, copy.lane});
    };
    m_work.communication.split(
        gap, m_communicationPlace,
        [&](const DeviceSlice& kernel, TimeRange range) { addCommunication(kernel, range, parts); },
        [&](TimeRange rest) {
            m_work.transfer.split(rest, m_transferPlace, addTransfer,
                                  [&](TimeRange idle) { addIdle(idle, parts); });
        });
}

void GapAttribution::addCommunication(const DeviceSlice& kernel, TimeRange range,
                                      const Parts& parts) const {
    if (const auto own =
            m_collectives != nullptr ? m_collectives->of(kernel.id) : Collectives::Membership();
        own.call != nullptr) {
        const CollectiveCall& last = own.collective->last();
        const Nanos joined =
            std::clamp(kernel.range.begin + own.call->waited, range.begin, range.end);
        parts.add({{range.begin, joined},
                   Kind::Straggler,
                   own.collective->isProven ? Evidence::Proven : Evidence::Coincident,
                   last.slice,
                   0,
                   last.rank,
                   last.lane});
        range.begin = joined;
    }
    parts.add({range, Kind::Communication, Evidence::Coincident, kernel.id,
               m_trace.labels[kernel.label].name, 0, kernel.lane});
}

std::optional<Launch> GapAttribution::launchOf(const DeviceSlice& work) const {
    const std::uint64_t correlation = m_launches.correlationOf(work.id);
    const std::optional<Launch> launch = m_launches.find(correlation, work.range.begin);
    if (correlation != 0 && (!launch || launch->start > work.range.begin))
        m_source.restsOnAbsent(correlation);
    if (launch)
        m_source.restsOn(launch->start);
    return launch ? launch : m_source.byFlow(work);
}

void GapAttribution::addIdle(TimeRange idle, const Parts& parts) const {
    const DeviceSlice* next = m_work.nextFrom(idle.end, m_workPlace);
    const std::optional<Launch> launch = next != nullptr ? launchOf(*next) : std::nullopt;
    if (next != nullptr && !launch && next->range.begin - idle.begin <= m_timing.latency)
        return parts.add({idle, Kind::Latency, Evidence::Coincident});

    const TimeRange call =
        !launch
            ? TimeRange{idle.end, idle.end}
            : movedBy({launch->start, endOfCall(m_trace, *launch)}, -m_timing.skew).clipped(idle);
    Nanos lostFrom = call.begin;
    if (call.begin > idle.begin && (launch || next == nullptr)) {
        const std::uint64_t before = next != nullptr ? m_launches.correlationOf(next->id) : 0;
        if (before != 0 || next == nullptr) {
            for (const Launches::Lost& lost :
                 m_launches.lostIn(movedBy({idle.begin, call.begin}, m_timing.skew), before)) {
                lostFrom = std::clamp(lost.start - m_timing.skew, idle.begin, lostFrom);
                m_source.restsOnAbsent(lost.correlation);
            }
        }
    }
    const std::optional<LaneId> launcher = launch ? std::optional(launch->lane) : std::nullopt;
    if (lostFrom == call.begin) {
        addHost({idle.begin, call.end}, launcher, parts);
    } else {
        addHost({idle.begin, lostFrom}, launcher, parts);
        parts.add({{lostFrom, call.begin}, Kind::Lost});
        addHost(call, launcher, parts);
    }
    if (launch && idle.end - call.end > m_timing.latency && isOperator(m_trace, *launch))
        addHost({call.end, idle.end}, {}, parts);
    else if (next != nullptr)
        addAfterLaunch({call.end, idle.end}, *next, parts);
}

void GapAttribution::addAfterLaunch(TimeRange range, const DeviceSlice& next,
                                    const Parts& parts) const {
    if (range.length() > m_timing.latency) {
        const std::optional<SliceRef> wait =
            nearestInRole(m_trace, deepestOn(next.lane, range), SliceRole::DeviceWait);
        if (wait) {
            const Slice slice = m_trace.slice(*wait);
            const Nanos end = std::min(slice.end(), range.end);
            parts.add({{range.begin, end},
                       Kind::EventWait,
                       Evidence::Proven,
                       slice.id,
                       m_trace.labels[slice.label].name,
                       0,
                       next.lane});
            range.begin = end;
        }
    }
    const Nanos due = range.begin + std::min(range.length(), m_timing.latency);
    parts.add({{range.begin, due}, Kind::Latency, Evidence::Proven});
    parts.add({{due, range.end}, Kind::Held, Evidence::None, next.id, 0, 0, next.lane});
}

void GapAttribution::addHost(TimeRange range, std::optional<LaneId> launcher,
                             const Parts& parts) const {
    // A slice that covers most of the time gets that, and what is left on each side is split alike.
    constexpr int kLevels = 3;
    if (range.length() <= 0)
        return;
    m_source.restsOn(saturatingAdd(range.end, m_timing.skew));
    // The profiler records its own time on a lane apart, although it holds up the host's threads.
    for (const LaneId lane : m_device.overhead) {
        const std::vector<Row>& rows = m_trace.lanes[lane].rows;
        if (rows.empty())
            continue;
        rows[0].forEach(
            rows[0].touching(movedBy(range, m_timing.skew)), [&](const Slice& slice, std::size_t) {
                const TimeRange own = movedBy(slice.range(), -m_timing.skew).clipped(range);
                if (own.length() == 0 || !isHostWork(m_trace.labels[slice.label].state))
                    return;
                addHostStack({range.begin, own.begin}, launcher, kLevels, parts);
                parts.add({own, Kind::Host, Evidence::Coincident, slice.id,
                           m_trace.labels[slice.label].name, 0, lane});
                range.begin = own.end;
            });
    }
    addHostStack(range, launcher, kLevels, parts);
}

std::optional<SliceRef> GapAttribution::deepestOn(LaneId lane, TimeRange range) const {
    return m_covers.try_emplace(lane, m_trace, lane).first->second.deepest(range);
}

std::optional<SliceRef> GapAttribution::busiestIn(TimeRange hostRange,
                                                  std::optional<LaneId> launcher) const {
    if (launcher && m_trace.lanes[*launcher].role == LaneRole::Host) {
        if (const std::optional<SliceRef> own = deepestOn(*launcher, hostRange))
            return tellingSlice(m_trace, own);
    }
    // A thread such as autograd's is idle until another hands it work, so that other one is asked.
    // One that is in the runtime is most to the point, and then the one that has changed course
    // last.
    const auto relevance = [this](SliceRef ref) {
        return std::pair(m_trace.row(ref).state(ref.index) == state::Runtime,
                         m_trace.row(ref).start(ref.index));
    };
    std::optional<SliceRef> latest;
    for (const LaneId lane : m_device.hosts) {
        const std::optional<SliceRef> ref =
            lane != launcher ? tellingSlice(m_trace, deepestOn(lane, hostRange)) : std::nullopt;
        if (ref && (!latest || relevance(*ref) > relevance(*latest)))
            latest = ref;
    }
    return latest;
}

void GapAttribution::addHostStack(TimeRange range, std::optional<LaneId> launcher, int levels,
                                  const Parts& parts) const {
    if (range.length() <= 0)
        return;
    const bool isSure = launcher && m_timing.skew == 0;
    const std::optional<SliceRef> ref =
        levels > 0 ? busiestIn(movedBy(range, m_timing.skew), launcher) : std::nullopt;
    if (!ref && m_device.hosts.empty() && !launcher)
        return parts.add({range, Kind::NoLaunch});
    if (!ref) {
        return parts.add({range, Kind::Untraced, isSure ? Evidence::Proven : Evidence::Coincident,
                          0, 0, 0, launcher ? *launcher : m_device.hosts.front()});
    }
    const Slice slice = m_trace.slice(*ref);
    const TimeRange own = movedBy(slice.range(), -m_timing.skew).clipped(range);
    const bool decides = own.length() > parts.enough;
    if (!decides)
        addHostStack({range.begin, own.begin}, launcher, levels - 1, parts);
    parts.add({own, Kind::Host,
               isSure && ref->lane == launcher ? Evidence::Proven : Evidence::Coincident, slice.id,
               m_trace.labels[slice.label].name, 0, ref->lane});
    if (!decides)
        addHostStack({own.end, range.end}, launcher, levels - 1, parts);
}

} // namespace stallview
