#include "core/formats/spinnaker/diagnosis/explainer.h"

#include "core/base/quantile.h"
#include "core/base/totals_by.h"
#include "core/base/units.h"

#include <fmt/format.h>
#include <unordered_map>

namespace stallview::spinnaker {
namespace {

class AlgorithmExplainer final : public Explainer {
public:
    AlgorithmExplainer(TracePtr trace, const Job& job) : m_trace(std::move(trace)) {
        std::unordered_map<StringId, std::vector<Nanos>> durations;
        for (const Lane& lane : m_trace->lanes) {
            job.checkpoint();
            lane.waits.forEach(TimeRange::all(), 0, [&](const Wait& wait, std::size_t) {
                const StringId name = m_trace->labels[wait.label].name;
                durations[name].push_back(wait.duration);
                m_totals.add(name, wait.duration);
            });
        }
        for (auto& [name, uses] : durations)
            m_uses[name] = {uses.size(), quantileOf(uses, 0.5)};
    }

    Explanation explain(const Stall& stall, Detail detail) const override {
        const std::string algorithm(m_trace->name(stall.label));
        const std::string work(m_trace->category(stall.label));
        Explanation explanation;
        explanation.causes.push_back({stall.range(), work, algorithm, Evidence::Proven});
        if (detail == Detail::CausesOnly)
            return explanation;

        std::string& sentence = explanation.sentence;
        sentence = fmt::format("The script was blocked for {} in {} (kind of work: {})",
                               formatDuration(stall.duration), algorithm, work);
        if (const std::optional<SliceRef> timer = m_trace->findSlice(stall.slice, stall.lane)) {
            explanation.blamed.push_back(*timer);
            sentence += shareOfStage(*timer, stall.duration);
            if (m_trace->state(m_trace->slice(*timer).label).name == "failed")
                sentence += ", and it failed";
        }
        sentence += ". " + comparison(stall);
        return explanation;
    }

private:
    [[nodiscard]] std::string shareOfStage(SliceRef timer, Nanos duration) const {
        const std::optional<SliceRef> parent = m_trace->parent(timer);
        if (!parent)
            return {};
        const Slice stage = m_trace->slice(*parent);
        if (stage.duration == 0 || m_trace->isUnfinished(stage.label))
            return {};
        return fmt::format(
            ", which is {} of this {} stretch of {}",
            formatShare(static_cast<double>(duration) / static_cast<double>(stage.duration)),
            formatDuration(stage.duration), m_trace->name(stage.label));
    }

    [[nodiscard]] std::string comparison(const Stall& stall) const {
        const StringId name = m_trace->labels[stall.label].name;
        const auto uses = m_uses.find(name);
        if (uses == m_uses.end() || uses->second.count == 1)
            return "It ran only this once.";
        return fmt::format(
            "Its {} took {} in all, with a median of {}.", formatCount(uses->second.count, "use"),
            formatDuration(m_totals.totalOf(name)), formatDuration(uses->second.median));
    }

    struct Uses {
        std::uint64_t count = 0;
        Nanos median = 0;
    };

    TracePtr m_trace;
    TotalsBy<StringId> m_totals;
    std::unordered_map<StringId, Uses> m_uses;
};

} // namespace

std::shared_ptr<const Explainer> makeExplainer(const TracePtr& trace, const Job& job) {
    return std::make_shared<AlgorithmExplainer>(trace, job);
}

} // namespace stallview::spinnaker
