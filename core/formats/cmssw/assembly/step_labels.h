#pragma once

#include "core/formats/cmssw/log/module_table.h"
#include "core/formats/cmssw/vocabulary.h"
#include "core/model/building/trace_builder.h"

namespace stallview::cmssw {

/// The labels of the slices and waits that steps start, made when first needed.
class StepLabels {
public:
    /// `insideModule`: a read that the running module makes itself, on its own thread.
    LabelId ofSlice(TraceBuilder& builder, const ModuleTable& modules, const Step& step,
                    bool insideModule) {
        if (step.phase != Phase::Event || insideModule ||
            (step.action < Action::External &&
             (step.flags & (Step::Global | Step::Estimated)) != 0))
            return makeForSlice(builder, modules, step, insideModule);
        Cache& cache = step.action < Action::External ? m_ofEvents : cacheOf(step);
        LabelId& label = cache.slices[static_cast<std::size_t>(step.action)];
        if (label == kNone)
            label = makeForSlice(builder, modules, step, false);
        return label;
    }

    LabelId ofWait(TraceBuilder& builder, const ModuleTable& modules, const Step& step,
                   WaitKind kind) {
        LabelId& label = cacheOf(step).waits[static_cast<std::size_t>(kind)];
        if (label == kNone)
            label = builder.label(nameOf(modules, step), kindName(kind), RunningEvent);
        return label;
    }

    /// As `grapher` and the timeline call it.
    [[nodiscard]] static std::string_view nameOf(const ModuleTable& modules, const Step& step);

private:
    static constexpr LabelId kNone = UINT32_MAX;

    struct Cache {
        Cache() {
            slices.fill(kNone);
            waits.fill(kNone);
        }
        std::array<LabelId, static_cast<std::size_t>(Action::Get) + 1> slices{};
        std::array<LabelId, kWaitKindNames.size()> waits{};
    };

    Cache& cacheOf(const Step& step) {
        const std::size_t index = step.action == Action::Read ? 0 : step.subject + 1;
        if (index >= m_caches.size())
            m_caches.resize(index + 1);
        return m_caches[index];
    }

    static LabelId makeForSlice(TraceBuilder& builder, const ModuleTable& modules, const Step& step,
                                bool insideModule);

    std::vector<Cache> m_caches; // delayed reads, then each module
    Cache m_ofEvents;            // an event itself, and the source
};

} // namespace stallview::cmssw
