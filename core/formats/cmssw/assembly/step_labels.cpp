#include "core/formats/cmssw/assembly/step_labels.h"

namespace stallview::cmssw {

std::string_view StepLabels::nameOf(const ModuleTable& modules, const Step& step) {
    switch (step.action) {
    case Action::StreamCount:
    case Action::Span:
        return phaseName(step.phase);
    case Action::Source:
        return step.has(Step::Global) ? "source" : kFindEventName;
    case Action::Read:
        return kDelayedReadName;
    default:
        return modules[step.subject].label;
    }
}

LabelId StepLabels::makeForSlice(TraceBuilder& builder, const ModuleTable& modules,
                                 const Step& step, bool insideModule) {
    const bool inEvent = step.phase == Phase::Event;
    std::string_view category = phaseName(step.phase);
    StateId state = inEvent ? RunningEvent : RunningOther;
    switch (step.action) {
    case Action::Span:
        state = inEvent ? EventSpan : TransitionSpan;
        break;
    case Action::Source:
        state = Reading;
        break;
    case Action::Read:
        state = Reading;
        category = insideModule ? kInnerReadCategory : kReadCategory;
        break;
    case Action::Acquire:
        category = inEvent ? kAcquireCategory : category;
        break;
    case Action::External:
        state = ExternalWork;
        category = kExternalCategory;
        break;
    case Action::Get:
        state = TransitionSpan;
        category = kGetCategory;
        break;
    default:
        break;
    }
    return builder.label(nameOf(modules, step), category, state,
                         step.has(Step::Estimated) ? Label::Estimated : 0);
}

} // namespace stallview::cmssw
