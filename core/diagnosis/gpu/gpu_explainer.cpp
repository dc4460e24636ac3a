#include "core/diagnosis/gpu/gpu_explainer.h"

#include "core/base/totals_by.h"
#include "core/base/units.h"
#include "core/diagnosis/call_stack.h"
#include "core/diagnosis/gpu/gpu_run.h"
#include "core/diagnosis/gpu/numbered_ranges.h"
#include "core/diagnosis/phrases.h"
#include "core/diagnosis/threads/worker_explainer.h"
#include "core/import/producers/short_name.h"
#include "core/model/slice_arguments.h"

#include <fmt/format.h>

namespace stallview {
namespace {

class GpuExplainer final : public Explainer {
public:
    GpuExplainer(const TracePtr& run, const Job& job)
        : m_gpus(run, job), m_trace(*run), m_numbered(*run) {
        const auto hasOtherWaits = [this](const Lane& lane) {
            return !lane.waits.empty() &&
                   (lane.role != LaneRole::Device || m_trace.totals.unfinished > 0);
        };
        if (std::any_of(m_trace.lanes.begin(), m_trace.lanes.end(), hasOtherWaits))
            m_workers = workerExplainer(run, job);
    }

    [[nodiscard]] Explanation explain(const Stall& stall, Detail detail) const override {
        const GpuRun::Device* device = m_gpus.deviceOf(stall.lane);
        if (device == nullptr || m_trace.isUnfinished(stall.label))
            return m_workers ? m_workers->explain(stall, detail) : Explanation();
        std::vector<GapPart> parts;
        m_gpus.attribution(*device).split(stall.range(), parts);
        Explanation out;
        out.causes.reserve(parts.size());
        for (const GapPart& part : parts) {
            out.causes.push_back({part.range, std::string(part.kindName()),
                                  m_numbered.nameFor(part, m_gpus.nameOf(part)), part.evidence,
                                  part.slice});
        }
        if (detail == Detail::Full)
            describe(stall, *device, parts, out);
        return out;
    }

    [[nodiscard]] std::vector<std::pair<std::string, std::string>>
    originOf(SliceRef work) const override {
        const std::optional<SliceRef> launch =
            m_gpus.deviceOf(work.lane) != nullptr &&
                    isDeviceWork(m_trace.row(work).state(work.index))
                ? m_gpus.launches().launchOf(work)
                : std::nullopt;
        if (!launch)
            return {};
        std::vector<std::pair<std::string, std::string>> facts{
            {"Issued by",
             fmt::format("{} on {}", nameAt(*launch), m_trace.lanes[launch->lane].name)}};
        if (const auto op = nearestInRole(m_trace, launch, SliceRole::Operator)) {
            facts.emplace_back("Operator", nameAt(*op));
            SliceArguments arguments(m_trace);
            const std::string shapes =
                operatorFactsIn(nameAt(*op), arguments.json(op->lane, m_trace.slice(*op))).shapes;
            if (!shapes.empty())
                facts.emplace_back("Input shapes", shapes);
        }
        for (const auto& [title, role] : {std::pair("Module", SliceRole::Module),
                                          std::pair("Python line", SliceRole::OwnCode)}) {
            if (const auto ref = nearestInRole(m_trace, launch, role))
                facts.emplace_back(title, shortName(nameAt(*ref)));
        }
        if (const auto step = stepAt(*m_gpus.deviceOf(work.lane), m_trace.slice(*launch).start))
            facts.emplace_back("Step", nameAt(*step));
        return facts;
    }

private:
    [[nodiscard]] std::string_view nameAt(SliceRef ref) const {
        return m_trace.name(m_trace.slice(ref).label);
    }

    /// Backward passes are launched from a thread of their own, so every host thread is asked.
    [[nodiscard]] std::optional<SliceRef> stepAt(const GpuRun::Device& device, Nanos time) const {
        for (const LaneId lane : device.hosts) {
            if (const auto step = nearestInRole(
                    m_trace, deepestCovering(m_trace, lane, {time, time + 1}), SliceRole::Step))
                return step;
        }
        return {};
    }

    void describe(const Stall& stall, const GpuRun::Device& device,
                  const std::vector<GapPart>& parts, Explanation& out) const {
        constexpr std::size_t kMostDescribed = 2;
        constexpr std::size_t kMostBlamed = 24;
        TotalsBy<std::pair<GapPart::Kind, std::string_view>, const GapPart*> totals;
        for (const GapPart& part : parts)
            totals.add({part.kind, m_gpus.nameOf(part)}, part.range.length(), &part);
        out.sentence = fmt::format("{} ran no compute for {}.", m_gpus.ranks()[device.rank],
                                   formatDuration(stall.duration));
        const auto blame = [&](std::optional<SliceRef> ref) {
            if (ref && out.blamed.size() < kMostBlamed &&
                std::find(out.blamed.begin(), out.blamed.end(), *ref) == out.blamed.end())
                out.blamed.push_back(*ref);
        };
        bool isExplained = true;
        std::size_t described = 0;

        for (const auto& cause : totals.ranked()) {
            if (described++ < kMostDescribed &&
                (described == 1 || cause.total >= stall.duration / 5)) {
                out.sentence += fmt::format(" For {} {}", formatDuration(cause.total),
                                            clauseOn(*cause.example, device));
            }
            // The little that was traced beside such a part would pass for the stall's cause.
            if (cause.key.first == GapPart::Kind::Untraced && cause.total > stall.duration / 5 * 4)
                isExplained = false;
            // The slice of such a part is the work that waited, which is no cause.
            if (cause.key.first != GapPart::Kind::Held && cause.key.first != GapPart::Kind::Latency)
                blame(m_gpus.launches().find(cause.example->slice));
            else if (described == 1)
                isExplained = false;
        }
        if (const auto kernel = m_gpus.launches().find(stall.slice))
            blame(m_gpus.launches().launchOf(*kernel));
        if (!isExplained)
            out.blamed.clear();
    }

    /// Completes "For 3 ms ...".
    [[nodiscard]] std::string clauseOn(const GapPart& part, const GpuRun::Device& device) const {
        const std::string name = mention(m_gpus.nameOf(part));
        switch (part.kind) {
        case GapPart::Kind::Straggler:
            return fmt::format(
                "it waited in a collective for {}, which {} last.{}", m_gpus.nameOf(part),
                part.evidence == Evidence::Proven ? "joined" : "appears to have joined",
                lateRankBefore(part));
        case GapPart::Kind::Communication:
            return fmt::format("it communicated in {}.", name);
        case GapPart::Kind::Transfer:
            return fmt::format("it copied data in {}.", name);
        case GapPart::Kind::Host:
            return fmt::format("it had no work, while {} was in {}{}.",
                               m_trace.lanes[part.lane].name, name, callersOf(part.slice));
        case GapPart::Kind::Untraced:
            return "it had no work, while the host was in many small operations or in code that is "
                   "not traced.";
        case GapPart::Kind::EventWait:
            return fmt::format("its stream waited for an event in {}.", name);
        case GapPart::Kind::Latency:
            return "the next work was on its way, which is the usual delay after a launch.";
        case GapPart::Kind::Held:
            return "the next work had been launched, and nothing in the trace says what held it." +
                   hostMeanwhile(part, device);
        case GapPart::Kind::Lost:
            return "it may well have been busy: the kernels that were launched then are missing "
                   "from the trace.";
        case GapPart::Kind::NoLaunch:
            break;
        }
        return "the trace cannot say why, since it has no launch for the next work.";
    }

    [[nodiscard]] std::string callersOf(SliceId slice) const {
        constexpr int kMostNamed = 3;
        const auto tells = [](const Label& label) {
            return label.role != SliceRole::FrameworkCode &&
                   (label.role != SliceRole::LibraryCode || label.state == state::Loading);
        };
        std::string callers;
        std::optional<SliceRef> ref = m_gpus.launches().find(slice);
        for (int named = 0; ref && named < kMostNamed; ++named) {
            ref = nearest(m_trace, m_trace.parent(*ref), tells);
            callers += ref ? ", inside " + mention(nameAt(*ref)) : "";
        }
        return callers;
    }

    [[nodiscard]] std::string hostMeanwhile(const GapPart& part,
                                            const GpuRun::Device& device) const {
        for (const LaneId lane : device.hosts) {
            if (const auto ref = deepestCovering(m_trace, lane, part.range))
                return fmt::format(" Meanwhile the host was in {}.", mention(nameAt(*ref)));
        }
        return {};
    }

    /// Says what the late rank lost its time to, if it stalled shortly before it joined.
    [[nodiscard]] std::string lateRankBefore(const GapPart& part) const {
        const Collectives::Membership late = m_gpus.collectives().of(part.slice);
        const Nanos joined = late.call->range.begin;
        const Nanos skew = std::min(late.collective->skew(), 100 * kSecond);
        Wait longest;
        for (const LaneId lane : m_gpus.deviceOf(part.lane)->streams) {
            m_trace.lanes[lane].waits.forEach(
                {joined - 2 * skew, joined - 1}, skew / 2, [&](const Wait& wait, std::size_t) {
                    if (wait.duration > longest.duration &&
                        m_trace.category(wait.label) != part.kindName())
                        longest = wait;
                });
        }
        return longest.duration == 0
                   ? ""
                   : fmt::format(" Shortly before, that rank had stalled for {} itself, in {}.",
                                 formatDuration(longest.duration), mention(m_trace, longest.label));
    }

    GpuRun m_gpus;
    const Trace& m_trace;
    NumberedRanges m_numbered;
    std::shared_ptr<const Explainer> m_workers;
};

} // namespace

std::shared_ptr<const Explainer> gpuExplainer(const TracePtr& run, const Job& job) {
    return std::make_shared<GpuExplainer>(run, job);
}

} // namespace stallview
