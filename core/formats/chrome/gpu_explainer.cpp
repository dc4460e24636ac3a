#include "core/base/units.h"
#include "core/formats/chrome/collectives.h"
#include "core/formats/chrome/explainers.h"
#include "core/formats/chrome/gpu_waits.h"
#include "core/formats/chrome/states.h"

#include <algorithm>
#include <fmt/format.h>

namespace stallview::chrome {
namespace {

constexpr std::size_t kMostBlamed = 24;

/// Slices in order of start that may overlap, searchable by range.
class WorkList {
public:
    explicit WorkList(const std::vector<DeviceSlice>& slices) : m_slices(&slices) {
        for (const DeviceSlice& slice : slices)
            m_reach.push_back(
                std::max(m_reach.empty() ? INT64_MIN : m_reach.back(), slice.range.end));
    }

    /// Visits the slices in `range`, each with the part of it that no earlier one covers.
    template <class Visit>
    void cover(TimeRange range, const Visit& visit) const {
        while (range.length() > 0) {
            const auto first = std::upper_bound(m_reach.begin(), m_reach.end(), range.begin);
            if (first == m_reach.end())
                return;
            const DeviceSlice& slice =
                (*m_slices)[static_cast<std::size_t>(first - m_reach.begin())];
            if (slice.range.begin >= range.end)
                return;
            const TimeRange part{std::max(range.begin, slice.range.begin),
                                 std::min(range.end, slice.range.end)};
            if (part.length() > 0)
                visit(slice, part);
            range.begin = part.end;
        }
    }

private:
    const std::vector<DeviceSlice>* m_slices;
    std::vector<Nanos> m_reach; // the latest end so far
};

void addCause(Explanation& out, TimeRange range, std::string_view kind, std::string_view name,
              Evidence evidence) {
    if (range.length() > 0)
        out.causes.push_back({range, std::string(kind), std::string(name), evidence});
}

class GpuExplainer final : public Explainer {
public:
    GpuExplainer(const TracePtr& trace, const Job& job)
        : m_owner(trace), m_trace(*trace), m_index(m_trace, job),
          m_devices(findDevices(m_trace, job)), m_collectives(m_trace, m_devices) {
        for (std::size_t device = 0; device < m_devices.size(); ++device) {
            m_communication.emplace_back(m_devices[device].communication);
            m_transfer.emplace_back(m_devices[device].transfer);
            for (const LaneId lane : m_devices[device].lanes)
                m_deviceOfLane[lane] = device;
        }
        for (LaneId lane = 0; lane < m_trace.lanes.size() && !m_workers; ++lane) {
            if (!m_trace.lanes[lane].waits.empty() && !m_deviceOfLane.contains(lane))
                m_workers = workerExplainer(trace, job);
        }
    }

    [[nodiscard]] Explanation explain(const Stall& stall, Detail detail) const override {
        const auto device = m_deviceOfLane.find(stall.lane);
        if (device == m_deviceOfLane.end())
            return m_workers ? m_workers->explain(stall, detail) : Explanation();
        Explanation out;
        const bool full = detail == Detail::Full;
        if (full)
            out.sentence = fmt::format("{} ran no compute for {}. ", m_devices[device->second].name,
                                       formatDuration(stall.duration));
        const std::string_view kind = m_trace.category(stall.label);
        if (kind == kind::kCommunication)
            explainCommunication(stall, device->second, full, out);
        else if (kind == kind::kTransfer)
            explainTransfer(stall, device->second, full, out);
        else if (const auto launch =
                     kind == kind::kUnknown ? std::nullopt : m_index.launchOf(stall.slice))
            explainLaunch(stall, *launch, full, out);
        else if (full)
            out.sentence += "The trace has no launch for the next kernel, so it cannot say why.";
        return out;
    }

private:
    void blame(Explanation& out, SliceId id) const {
        if (const auto ref = m_index.find(id); ref && out.blamed.size() < kMostBlamed)
            out.blamed.push_back(*ref);
    }

    void explainCommunication(const Stall& stall, std::size_t device, bool full,
                              Explanation& out) const {
        Nanos covered = 0;
        Nanos longest = 0;
        Nanos longestWait = 0;
        DeviceSlice main;
        std::optional<Straggler> worst;
        m_communication[device].cover(
            stall.range(), [&](const DeviceSlice& kernel, TimeRange part) {
                covered += part.length();
                if (part.length() > longest) {
                    longest = part.length();
                    main = kernel;
                }
                if (const auto late = m_collectives.stragglerOf(device, kernel)) {
                    const Nanos joined =
                        std::clamp(kernel.range.begin + late->lateBy, part.begin, part.end);
                    addCause(out, {part.begin, joined}, kind::kStraggler,
                             m_devices[late->device].name, Evidence::Coincident);
                    if (joined - part.begin > longestWait) {
                        longestWait = joined - part.begin;
                        worst = late;
                    }
                    part.begin = joined;
                }
                addCause(out, part, kind::kCommunication, m_trace.name(kernel.label),
                         Evidence::Coincident);
            });
        if (!full || covered == 0)
            return;
        out.sentence += fmt::format("Communication ran for {} of that, mostly {}.",
                                    formatDuration(covered), mention(m_trace, main.label));
        if (worst)
            describeStraggler(*worst, out);
        blame(out, main.id);
    }

    void describeStraggler(const Straggler& late, Explanation& out) const {
        const Device& device = m_devices[late.device];
        out.sentence += fmt::format(" {} appears to have joined {} late: its matching kernel ended "
                                    "at the same time and took only {}.",
                                    device.name, formatDuration(late.lateBy),
                                    formatDuration(late.kernel.range.length()));
        blame(out, late.kernel.id);
        // It may have lost the time a while before the collective.
        const Nanos joined = late.kernel.range.begin;
        const TimeRange before{joined - 2 * std::min(late.lateBy, 100 * kSecond), joined - 1};
        Wait longest;
        for (const LaneId lane : device.lanes) {
            m_trace.lanes[lane].waits.forEach(before, late.lateBy / 2, [&](const Wait& wait, auto) {
                if (wait.duration > longest.duration && wait.end() <= joined)
                    longest = wait;
            });
        }
        if (longest.duration == 0)
            return;
        out.sentence +=
            fmt::format(" Shortly before, it had stalled for {} itself ({}).",
                        formatDuration(longest.duration), mention(m_trace, longest.label));
        blame(out, longest.cause);
    }

    void explainTransfer(const Stall& stall, std::size_t device, bool full,
                         Explanation& out) const {
        std::vector<std::pair<Nanos, DeviceSlice>> copies;
        Nanos covered = 0;
        m_transfer[device].cover(stall.range(), [&](const DeviceSlice& copy, TimeRange part) {
            addCause(out, part, kind::kTransfer, m_trace.name(copy.label), Evidence::Coincident);
            covered += part.length();
            if (full)
                copies.emplace_back(part.length(), copy);
        });
        if (copies.empty())
            return;
        std::stable_sort(copies.begin(), copies.end(),
                         [](const auto& a, const auto& b) { return a.first > b.first; });
        out.sentence +=
            fmt::format("Transfers ran for {} of that, mostly {}.", formatDuration(covered),
                        mention(m_trace, copies[0].second.label));
        for (const auto& copy : copies)
            blame(out, copy.second.id);
    }

    void explainLaunch(const Stall& stall, SliceRef launch, bool full, Explanation& out) const {
        const Slice call = m_trace.slice(launch);
        const TimeRange late{stall.start, std::clamp(call.start, stall.start, stall.end())};
        const std::optional<SliceRef> main = addHostCauses(launch.lane, late, 2, out);
        addCause(out, {late.end, stall.end()}, kind::kQueued, {}, Evidence::Proven);
        if (!full)
            return;
        const std::optional<SliceRef> kernel = m_index.find(stall.slice);
        const std::string next = kernel ? mention(m_trace, m_trace.slice(*kernel).label) : "?";
        if (late.length() == 0) {
            out.sentence += fmt::format("The next kernel, {}, had been launched {} before, so an "
                                        "event, a dependency or the driver held it.",
                                        next, formatDuration(stall.start - call.start));
        } else {
            out.sentence +=
                fmt::format("{} launched the next kernel, {}, {} into the gap",
                            m_trace.lanes[launch.lane].name, next, formatDuration(late.length()));
            out.sentence += main
                                ? describeHost(*main, late, out)
                                : ". No one slice accounts for that time: it was untraced or spent "
                                  "in many small operations.";
        }
        out.blamed.push_back(launch);
    }

    /// Gives `range` to the slice that covers most of it, and what is left on either side in the
    /// same way, `levels` deep. Returns that slice.
    std::optional<SliceRef> addHostCauses(LaneId lane, TimeRange range, int levels,
                                          Explanation& out) const {
        if (range.length() <= 0)
            return {};
        std::optional<SliceRef> ref =
            levels > 0 ? shortestCovering(m_trace.lanes[lane].rows, range) : std::nullopt;
        if (ref)
            ref->lane = lane;
        // A step covers everything, and so tells nothing.
        if (!ref || isStepName(m_trace.name(m_trace.slice(*ref).label))) {
            addCause(out, range, kind::kHost, kUntraced, Evidence::Proven);
            return {};
        }
        const Slice slice = m_trace.slice(*ref);
        const TimeRange part{std::max(range.begin, slice.start), std::min(range.end, slice.end())};
        addHostCauses(lane, {range.begin, part.begin}, levels - 1, out);
        addCause(out, part, kind::kHost, m_trace.name(slice.label), Evidence::Proven);
        addHostCauses(lane, {part.end, range.end}, levels - 1, out);
        return ref;
    }

    [[nodiscard]] std::string describeHost(SliceRef ref, TimeRange late, Explanation& out) const {
        constexpr std::size_t kMostAncestorsNamed = 3;
        const Slice slice = m_trace.slice(ref);
        std::string_view activity;
        std::string ancestors;
        std::size_t depth = 0;
        for (std::optional<SliceRef> at = ref; at; at = m_trace.parent(*at), ++depth) {
            const LabelId label = m_trace.slice(*at).label;
            const StateId id = m_trace.labels[label].state;
            if (id == state::Loading)
                activity = " loading data";
            else if (activity.empty() && id == state::Waiting)
                activity = " synchronising";
            else if (depth == 0 && m_trace.category(label) == "python_function")
                activity = " running Python";
            if (depth > 0 && depth <= kMostAncestorsNamed)
                ancestors += ", inside " + mention(m_trace, label);
            if (out.blamed.size() < kMostBlamed && (depth == 0 || id != state::Span))
                out.blamed.push_back(*at);
        }
        return fmt::format(", after {}{} in {}{}.", formatDuration(slice.range().overlap(late)),
                           activity, mention(m_trace, slice.label), ancestors);
    }

    TracePtr m_owner;
    const Trace& m_trace;
    LaunchIndex m_index;
    std::vector<Device> m_devices;
    Collectives m_collectives;
    std::vector<WorkList> m_communication;
    std::vector<WorkList> m_transfer;
    std::unordered_map<LaneId, std::size_t> m_deviceOfLane;
    std::shared_ptr<const Explainer> m_workers;
};

} // namespace

std::shared_ptr<const Explainer> gpuExplainer(const TracePtr& trace, const Job& job) {
    return std::make_shared<GpuExplainer>(trace, job);
}

} // namespace stallview::chrome
